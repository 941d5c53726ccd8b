"""A hand-kept file as lines, and the only two things that may be done to it."""

import re
from dataclasses import dataclass, field

FENCE = re.compile(r"\s*+(?:`{3,}+[^`]*|~{3}.*)")


class DocumentError(Exception):
    """Nothing more is written. The message names the file and, where there is one, the line."""


@dataclass
class Document:
    """Collects edits by the numbers of the original lines, which stay as they are."""

    name: str
    lines: list[str]
    warnings: list[str] = field(default_factory=list)
    _replaced: dict[int, list[str]] = field(default_factory=dict)
    _inserted: dict[int, list[str]] = field(default_factory=dict)

    @classmethod
    def decode(cls, name: str, data: bytes) -> "Document":
        try:
            lines = re.split("\r\n|\r|\n", data.decode("utf-8-sig"))
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise DocumentError(f"{name}:{line}: not UTF-8; save the file as UTF-8") from None
        return cls(name, lines[:-1] if lines[-1] == "" else lines)

    @property
    def changed(self) -> bool:
        return bool(self._replaced or self._inserted)

    def encode(self) -> bytes:
        lines = []
        for index, line in enumerate(self.lines):
            lines += [*self._inserted.get(index, []), *self._replaced.get(index, [line])]
        lines += self._inserted.get(len(self.lines), [])
        return "".join(f"{line}\r\n" for line in lines).encode()

    def replace(self, index: int, *lines: str) -> None:
        self._replaced[index] = list(lines)

    def insert(self, before: int, *lines: str) -> None:
        self._inserted.setdefault(before, []).extend(lines)

    def insert_block(self, before: int, lines: list[str]) -> None:
        """With a blank line on each side that has text."""
        above = [""] if before > 0 and self.lines[before - 1].strip() else []
        self.insert(before, *above, *lines, *([""] if before < len(self.lines) else []))

    def find(self, text: str) -> int | None:
        return next((index for index, line in enumerate(self.lines) if line.strip() == text), None)

    def locate(self, name: str, pattern: str, end: int) -> tuple[int, re.Match[str]] | None:
        """The one line above `end` that holds a field. A missing field is not added."""
        matches = (re.fullmatch(pattern, line, re.IGNORECASE) for line in self.lines[:end])
        found = [(index, match) for index, match in enumerate(matches) if match]
        if len(found) > 1:
            raise self.error(found[1][0], f"{name} is given again, after line {found[0][0] + 1}")
        if not found:
            self.warnings.append(f"{self.name} has no {name} that can be updated.")
        return found[0] if found else None

    def set_value(self, located: tuple[int, re.Match[str]], value: object) -> None:
        """Changes what the pattern's group `value` matched, and nothing around it."""
        index, match = located
        start, end = match.span("value")
        self.replace(index, f"{match.string[:start]}{value}{match.string[end:]}")

    def error(self, index: int, reason: str) -> DocumentError:
        return DocumentError(f"{self.name}:{index + 1}: {reason}")
