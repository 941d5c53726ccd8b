"""All the timings, on the real host: `python -m bench [PART ...]`, from `tests/`."""

import sys
import tempfile
from pathlib import Path

from bench import calls, footprint, history, interfaces, side_chats, tokens

PARTS = {
    "tokens": tokens,
    "side_chats": side_chats,
    "calls": calls,
    "history": history,
    "footprint": footprint,
    "interfaces": interfaces,
}

for name in sys.argv[1:] or PARTS:
    with tempfile.TemporaryDirectory() as folder:
        PARTS[name].measure(Path(folder))
