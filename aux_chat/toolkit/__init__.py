"""Plain helpers that the project's own packages share. They are no part of the public API."""

from aux_chat.toolkit.concurrency import Locks, together
from aux_chat.toolkit.files import remove_file, remove_temporary_files, write_atomically
from aux_chat.toolkit.shared import CONSTANTS, translate
from aux_chat.toolkit.text import defuse, is_chinese, shorten
from aux_chat.toolkit.unicode import decode_json

__all__ = [
    "CONSTANTS",
    "Locks",
    "decode_json",
    "defuse",
    "is_chinese",
    "remove_file",
    "remove_temporary_files",
    "shorten",
    "together",
    "translate",
    "write_atomically",
]
