"""Scores what a successor is told: `python -m bench.quality FOLDER`, from `tests/`.

FOLDER holds recordings (see `recordings.py`), in any subfolder. Beside `NAME.jsonl` there may be a
`NAME.questions.json`: `{"questions": [{"question", "answers"}], "claudeSummary"}`. A text answers a
question if it holds one of its answers, ignoring case and runs of white space.
"""

import json
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import recordings
from bench.measure import print_table
from support import Host

BUDGETS = {"The first request": {}, "With `briefMaxChars: 12000`": {"briefMaxChars": 12_000}}
SUMMARY, QUERY = "The summary that Claude Code wrote", "One recall query, the question itself"


def flat(text):
    return " ".join(text.lower().split())


def is_answered(question, text):
    return any(flat(answer) in flat(text) for answer in question["answers"])


def make_sessions(host, everything, path):
    """Returns the recording as a session: alone, and before and after all the others."""
    own = everything[path]
    others = [turn for other, turns in everything.items() if other != path for turn in turns]
    alone, newest, oldest = host.new_session(), host.new_session("Hi."), host.new_session("Hi.")
    recordings.play(host, alone, own)
    recordings.append(host, newest, others + own)
    recordings.append(host, oldest, own + others)
    host.model.forget()
    return {"Alone": alone, "At the end of all": newest, "At the start of all": oldest}


def measure(folder, scratch):
    everything = {path: recordings.load(path) for path in sorted(folder.rglob("*.jsonl"))}
    labels = {path: path.with_suffix(".questions.json") for path in everything}
    labels = {path: json.loads(each.read_bytes()) for path, each in labels.items() if each.exists()}
    scores = defaultdict(lambda: defaultdict(list))

    def score(row, column, question, text):
        scores[row][column].append((is_answered(question, text), len(text)))

    with Host(scratch) as host:
        sessions = {path: make_sessions(host, everything, path) for path in labels}
        for row, config in BUDGETS.items():
            host.configure({"handoff": config})
            host.restart()
            for path, by_column in sessions.items():
                for column, session in by_column.items():
                    told = "\n".join(host.preview(session))
                    for question in labels[path]["questions"]:
                        score(row, column, question, told)
        for path, by_column in sessions.items():
            for column, session in by_column.items():
                successor = host.hand_off(session)
                for question in labels[path]["questions"]:
                    found = host.recall(successor, query=question["question"])
                    score(QUERY, column, question, found)
            for question in labels[path]["questions"]:
                score(SUMMARY, "Alone", question, labels[path]["claudeSummary"])
    return scores


def cell(results):
    if not results:
        return ""
    answered, sizes = zip(*results, strict=True)
    return f"{sum(answered)} of {len(answered)}, in {statistics.median(sizes):,.0f}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        scores = measure(Path(sys.argv[1]), Path(scratch))
    columns = list(scores[QUERY])
    rows = [[row, *(cell(cells[column]) for column in columns)] for row, cells in scores.items()]
    print_table(["Questions answered, in median characters", *columns], rows)
