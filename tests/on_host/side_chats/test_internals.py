"""What happens on a host that lacks one of the internals that we use."""

from support import refused

WITHOUT = "ctx.get(service)[Symbol.for('cordis.original')][member] = undefined"


def test_the_bundled_host_lacks_nothing(host):
    assert "the host lacks []" in (host.home / "aux-chat" / "sidecar.log").read_text()


def test_a_host_that_cannot_unarchive_gets_a_visible_chat_and_a_warning(start_host):
    host = start_host()
    parent = host.new_session("Hello.")
    host.js(WITHOUT, service="workspaceRegistry", member="unarchiveSession")
    host.reload()
    aux = host.fork_blank(parent)
    (warning,) = host.init(aux, parent)["warnings"]
    host.ask(aux, "Still answered?")
    assert "lacks unarchive" in warning
    assert "Still answered?" in host.last_prompt(aux)
    assert host.end(aux)["logRemoved"]


def test_a_chat_is_refused_rather_than_given_wider_permissions(start_host):
    host = start_host()
    parent = host.new_session("Hello.")
    host.execute(parent, "/permission read-only")
    aux = host.fork_blank(parent)
    host.js(WITHOUT, service="permissionPresets", member="set")
    with refused("internal", "permissions"):
        host.init(aux, parent)
    assert host.sessions().keys() == {parent}
    assert not host.marker(aux).exists()
