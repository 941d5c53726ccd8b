"""A model's optional notes. Anything doubtful is refused: the briefing stands without them."""

import re

from aux_chat import Answer, Host, HostError
from handoff.config import Config

_SHARE_OF_BUDGET = 4
_LEAST_CHARS = 500
_REASONING_TOKENS = 8000
"""Reasoning counts too, and its effort stays as it is for the sake of the cache."""

_PROMPT = (
    "This session is being handed off to a new one, which will get only excerpts of it. Call no "
    "tool. In the user's language and at most {chars} characters, write three sections that begin "
    "with `State:`, `Decided:` and `Open:`. Give what excerpts would not show: what works, what "
    "was tried and failed, what was chosen and why, what is unresolved. Use exact names and "
    "paths. Do not say that the user approved anything."
)

_LABELLED_LINE = re.compile(r"^\s*(?:[-#【]|\W{0,2}\w[\w ]{0,20}\W{0,2}[:：])", re.MULTILINE)
_MARKUP = re.compile(
    r"<\W*(?:think|tool|function|invoke|DSML)|\"(?:arguments|tool_calls?)\"\s*:", re.IGNORECASE
)
_MUSING = re.compile(
    r"\W*(?:(?:okay|ok|hmm|alright|wait|let me|let's|i need|we need|the user (?:wants|asks|is))\b"
    r"|好的|嗯|让我|我需要|用户(?:想|要|让))",
    re.IGNORECASE,
)
_UNFINISHED = {
    "timeout": "the model took too long",
    "max-tokens": "it was cut off",
    "tool-calls": "the model called a tool instead",
}


async def ask_for_notes(
    host: Host, session_id: str, config: Config, budget: int
) -> tuple[str, list[str]]:
    """Returns notes for a briefing of `budget` characters, or a warning that says why not."""
    chars = max(budget // _SHARE_OF_BUDGET, _LEAST_CHARS)
    try:
        answer = await host.ask_model(
            session_id,
            _PROMPT.format(chars=chars),
            max_tokens=_REASONING_TOKENS + chars // 2,
            timeout_ms=config.summary_timeout_ms,
            model=config.summary_model,
        )
    except HostError:
        answer = Answer("", "error")
    if fault := fault_of(answer):
        return "", [f"The handoff was made from the log alone, with no summary: {fault}."]
    return answer.text.strip(), []


def fault_of(answer: Answer) -> str | None:
    if answer.finish != "stop":
        return _UNFINISHED.get(answer.finish, "the request failed")
    if _MARKUP.search(answer.text):
        return "it holds a tool call or reasoning markup"
    if _MUSING.match(answer.text):
        return "it is the model thinking aloud"
    if len(_LABELLED_LINE.findall(answer.text)) < 2:
        return "it is not in the form that was asked for"
    return None
