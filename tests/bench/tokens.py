"""How much of a side chat's first request a provider would have cached."""

from bench.measure import print_table
from support import Host


def measure(folder):
    rows = []
    with Host(folder / "tokens") as host:
        for name, chars in {"100k": 100_000, "1M": 1_000_000}.items():
            parent, facts = host.filled_session(chars)
            cached, prompt = host.last_prompt(parent), host.last_prompt(host.new_aux(parent, "Q?"))
            _last_answer, *added = prompt.removeprefix(cached).splitlines()
            known = sum(fact in prompt for fact in facts)
            extends = "yes" if prompt.startswith(cached) else "no"
            rows.append(
                [name, extends, f"{known} of {len(facts)}", len("".join(added)) - len("Q?")]
            )
    print_table(["Parent", "Extends its last request", "Planted facts", "Characters added"], rows)
