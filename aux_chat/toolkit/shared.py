"""The constants and translations that Python shares with the JavaScript, which has the files."""

import json
from functools import cache
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).parent.parent / "dsh" / "client"

CONSTANTS: dict[str, Any] = json.loads((_FOLDER / "constants.json").read_bytes())


def translate(key: str, *, chinese: bool = False) -> str:
    return _texts()[key]["zh" if chinese else "en"]


@cache
def _texts() -> dict[str, dict[str, str]]:
    return dict(json.loads((_FOLDER / "texts.json").read_bytes()))
