"""Gathers the entries of a chain that have a chance of a place in a briefing.

The work done follows the budget, not the length of the chain: the older an entry is, the less of
it is looked at.
"""

from collections.abc import Iterator

from handoff.briefing import pieces, tool_lines
from handoff.briefing.pieces import Item
from handoff.briefing.standing import first_request
from handoff.briefing.wording import Wording
from handoff.history.chain import Chain, Placed
from handoff.history.entries import USER_WORDS, ToolUse

_RECENT_BUDGETS = 3
"""Within this many budgets' worth of conversation from the end, an entry is looked at whole."""
_USER_BUDGETS = 3
_OLD_ALLOWANCE = 1500
_LEAST_ALLOWANCE = 150
_LABEL_CHARS = 30
_BUDGET_PER_CALL = 60
_FRESHNESS_FLOOR = 0.2
_LONGEST_AGEING = 3000
"""A long paste or report does not make all that came before it old."""


def gather(chain: Chain, budget: int, words: Wording) -> list[Item]:
    """Returns the items in time order. One with no pieces stands for entries that are left out."""
    items = [*_calls(chain, budget, words), *_conversation(chain, budget, words)]
    items.reverse()
    # A report has the position of the call that it came from, and follows it.
    items.sort(key=lambda item: (item.handle, item.kind is not None))
    age = 0
    for item in reversed(items):
        item.freshness = _FRESHNESS_FLOOR + (1 - _FRESHNESS_FLOOR) * budget / (budget + age)
        if item.kind and item.pieces:
            age += min(len(item.entry.text), _LONGEST_AGEING)
    return items


def _conversation(chain: Chain, budget: int, words: Wording) -> Iterator[Item]:
    """Yields the newest first."""
    approved = (each for each in chain.landmarks("plan") if each.entry.is_approved_plan)
    # These three stand for much else, and are looked at however old they are.
    lasting = {first_request(chain), next(approved, None), next(chain.landmarks("summary"), None)}
    age, user_room, recent = 0, _USER_BUDGETS * budget, _RECENT_BUDGETS * budget
    for placed in chain.conversation(newest_first=True):
        entry = placed.entry
        allowance = budget if age <= recent else int(_OLD_ALLOWANCE * (recent / age) ** 2)
        if placed in lasting:
            allowance = budget
        elif entry.kind in USER_WORDS and user_room > 0:
            allowance = max(allowance, _OLD_ALLOWANCE)
            user_room -= min(len(entry.text), _OLD_ALLOWANCE) + _LABEL_CHARS
        if allowance >= _LEAST_ALLOWANCE:
            yield pieces.of_text(placed, words, allowance)
        else:
            yield Item(placed.handle, entry, "")
        age += min(len(entry.text), _LONGEST_AGEING)


def _calls(chain: Chain, budget: int, words: Wording) -> Iterator[Item]:
    looked_at: set[tuple[str, str]] = set()
    left = budget // _BUDGET_PER_CALL
    for session, entry in chain.background_newest_first():
        # An old to-do list is not repeated: it may have been abandoned.
        if not isinstance(entry, ToolUse) or entry.tool == "todo_write":
            continue
        if (left := left - 1) < 0:
            yield Item(Placed(session, entry).handle, entry, "")
            return
        if entry.tool in tool_lines.LOOKUPS:
            if (entry.tool, entry.subject) in looked_at:
                continue
            looked_at.add((entry.tool, entry.subject))
        yield pieces.of_tool_use(Placed(session, entry), words)
