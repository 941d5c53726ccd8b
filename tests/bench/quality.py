"""Scores packs and briefs on recorded sessions: `python -m bench.quality FOLDER`, from `tests/`.

Each `*.jsonl` file is a session, with one user turn a line:
`{"user": …, "steps": [{"say": …, "calls": [{"tool": …, "path": …, "ok": …}]}]}`.
It is cut after every turn, and each cut is one case.
"""

import json
import sys
from collections import Counter
from itertools import count
from pathlib import Path, PurePosixPath

from bench.measure import print_table

from handoff.config import Config
from handoff.story.brief import build_brief
from handoff.story.log import Log, Outcome, Said, ToolUse, TurnEnd
from handoff.story.pack import build_pack, length
from handoff.story.story import tell


def log_of(turns):
    """The rows that the host would send for these turns."""
    log, seqs = Log(0, [], [], [], [], [], [], [], [], []), count()
    for turn in turns:
        log.said.append(Said(next(seqs), turn["user"]))
        for step in turn["steps"]:
            log.replies = [Said(next(seqs), step["say"][-1000:])]
            for call in step["calls"]:
                seq = next(seqs)
                if call["tool"] in ("edit", "write"):
                    log.writes.append(ToolUse(seq, str(seq)))
                log.outcomes.append(Outcome(seq, str(seq), not call["ok"], call.get("path") or ""))
        log.turn_ends.append(TurnEnd(next(seqs), "completed"))
    return log


def score(turns, totals):
    calls = [call for turn in turns for step in turn["steps"] for call in step["calls"]]
    files = {call["path"] for call in calls if call["tool"] in ("edit", "write") and call["ok"]}
    requests = [turn["user"].strip()[:80] for turn in turns]
    story = tell([log_of(turns)], "/", None)
    texts = {"pack": build_pack(story, "", Config().handoff_max_chars), "brief": build_brief(story)}
    totals.update(cases=1, files=len(files), requests=len(requests))
    for name, text in texts.items():
        totals[name, "files"] += sum(PurePosixPath(path).name in text for path in files)
        totals[name, "paths"] += sum(path in text for path in files)
        totals[name, "requests"] += sum(request in text for request in requests)
        totals[name, "latest"] += requests[-1] in text
        totals[name, "longest"] = max(totals[name, "longest"], length(text))


if __name__ == "__main__":
    totals = Counter()
    for path in sorted(Path(sys.argv[1]).glob("*.jsonl")):
        turns = [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
        for cut in range(1, len(turns) + 1):
            score(turns[:cut], totals)
    measures = {
        "Changed files named": ("files", "files"),
        "… with their path unabridged": ("paths", "files"),
        "Requests whose first 80 characters are kept": ("requests", "requests"),
        "… the latest request": ("latest", "cases"),
    }
    rows = [
        [label, *(f"{totals[name, part] / totals[whole]:.1%}" for name in ("pack", "brief"))]
        for label, (part, whole) in measures.items()
    ]
    rows.append(["Longest", totals["pack", "longest"], totals["brief", "longest"]])
    print_table([f"{totals['cases']} cases", "Pack", "Brief"], rows)
