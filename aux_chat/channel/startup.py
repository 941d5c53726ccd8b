"""A sidecar's first steps: load and start the plugins, and tell the adapter what they declare."""

import sys
from datetime import datetime

from aux_chat.channel import config, hooks, report
from aux_chat.channel.loading import Loader
from aux_chat.channel.problems import problems
from aux_chat.channel.registry import Registry
from aux_chat.channel.watchdog import Watchdog
from aux_chat.host import running
from aux_chat.host.port import Host
from aux_chat.host.records import Boot

_BLOCKER = "blocker"
_START_SECONDS = 8


async def start(loader: Loader, registry: Registry, host: Host, boot: Boot) -> None:
    started = datetime.now().isoformat(sep=" ", timespec="seconds")

    def save_report() -> None:
        current = report.Report(
            started=started,
            host_version=boot.version,
            host_command=boot.command,
            python=sys.executable,
            log_file=str(host.log_file),
            missing=sorted(host.missing),
            loaded=registry.loaded,
            config={name: each.value for name, each in registry.sections.items() if each.value},
            problems=list(problems.found),
        )
        report.save(host.home, current)

    problems.on_new = save_report
    running.remove_stale(host.home)
    watchdog = Watchdog(loader.plugins)
    watchdog.start(lambda name, now: host.stash(_BLOCKER, name, "yes" if now else None))
    await loader.load(host, boot.config, boot.stash.get(_BLOCKER, {}))
    await hooks.broadcast(registry.listeners("start"), _START_SECONDS)
    save_report()


def manifest(registry: Registry) -> dict[str, object]:
    endpoints, unknown = registry.endpoints.values(), config.unknown_keys(registry.sections)
    events = {event_type for _, event_type in registry.watches}
    if registry.listeners("turn_end"):
        events.add("turn/end")
    return {
        **{
            f"{kind}s": [each.declaration() for each in endpoints if each.kind == kind]
            for kind in ("command", "route", "tool")
        },
        "events": sorted(events),
        "keywords": {word: line for word, (_, line) in registry.keywords.items()},
        "allSteps": bool(registry.listeners_about(None, "pre_step")),
        "cause": next(iter(registry.describe_failures()), None),
        "notices": [
            *registry.describe_failures(),
            *(config.describe_unknown(keys, nearest) for _, keys, nearest in unknown),
        ],
    }
