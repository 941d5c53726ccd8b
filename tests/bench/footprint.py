"""What the plugin costs those who are not using it, and what side chats leave behind."""

import time

import psutil
from bench.measure import Timings, print_table, settle
from support import Host

CYCLES = 200
HOST_TIMERS_SECONDS = 90

_COLLECTED_HEAP = """
process.getBuiltinModule('node:v8').setFlagsFromString('--expose-gc')
process.getBuiltinModule('node:vm').runInNewContext('gc')()
return process.memoryUsage().heapUsed
"""


def measure(folder):
    plain = Host(folder / "plain")
    plain.configure(on=False)
    with Host(folder / "ours") as ours, plain:
        _overhead({"with": ours, "without": plain})
        _cycles(ours)


def _overhead(hosts):
    timings = Timings()
    for _ in range(9):
        for name, host in hosts.items():
            host.stop()
            with timings.of(f"start {name}"):
                host.start()
    for _ in range(10):
        sessions = {name: host.new_session("Hello.") for name, host in hosts.items()}
        for _ in range(20):
            for name, host in hosts.items():
                settle()
                began = time.perf_counter()
                host.prompt(sessions[name], "Go on.")
                time.sleep(0.12)  # Asking whether it is done would slow it down.
                host.wait_until_idle(sessions[name])
                timings.add(name, host.model.requests(sessions[name])[-1].received - began)
    sidecar = hosts["with"].sidecar()
    added = timings.ms("start with") - timings.ms("start without")
    rows = [
        ["Prompt to model request, with ÷ without the plugin", timings.ratio("with", "without")],
        ["Added to the host's start", f"{added:.0f} ms, to {timings.ms('start without'):.0f}"],
        ["Sidecar memory", f"{sidecar.memory_info().rss / 2**20:.0f} MiB"],
        ["Sidecar at rest", f"{sidecar.cpu_percent(interval=20):.2f}% of a core"],
    ]
    print_table(["Ordinary sessions", "Cost"], rows)


def _cycles(host):
    parent, _ = host.filled_session(100_000)
    rows = []
    for done in (0, CYCLES, 2 * CYCLES):
        for _ in range(CYCLES if done else 10):
            host.end(host.new_aux(parent, "Q?"))
            host.model.forget()
        time.sleep(HOST_TIMERS_SECONDS)
        rows.append(
            [
                done,
                host.js("return ctx.get('agents').list().length"),
                len(psutil.Process(host.process.pid).open_files()),
                f"{host.js(_COLLECTED_HEAP) / 2**20:.0f} MiB",
                f"{host.sidecar().memory_info().rss / 2**20:.0f} MiB",
            ]
        )
    print_table(["Cycles", "Live agents", "Open files", "Host's heap", "Sidecar"], rows)
