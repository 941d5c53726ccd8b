"""The optional summary by a model. Anything doubtful is refused: the pack stands without it."""

import re

from aux_chat import Answer, Host, HostError
from handoff.config import Config
from handoff.story.pack import SUMMARY_CHARS

_MAX_TOKENS = 8000
"""Reasoning counts too, and its effort stays as it is for the sake of the cache."""

_PROMPT = (
    "This session is being handed off to a new one that cannot see it. Call no tool. In the user's "
    f"language and at most {SUMMARY_CHARS} characters, write three lines that begin with `State:`, "
    "`Decided:` and `Open:`. Give what a transcript would not show at a glance: what works, what "
    "was chosen and why, what is unresolved. Do not say that the user approved anything."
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


async def summarise(host: Host, session_id: str, config: Config) -> tuple[str, list[str]]:
    """The summary, or else a warning that says why there is none."""
    try:
        answer = await host.ask_model(
            session_id,
            _PROMPT,
            max_tokens=_MAX_TOKENS,
            timeout_ms=config.summary_timeout_ms,
            model=config.summary_model,
        )
    except HostError:
        answer = Answer("", "error")
    if fault := fault_of(answer):
        return "", [f"The pack was made from the log alone, with no summary: {fault}."]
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
