"""Reads DSH's question cards and plan reviews, where the user speaks through a tool's result."""

from collections.abc import Iterator

import msgspec

from aux_chat.toolkit import decode_json
from handoff.history.entries import Text
from handoff.history.events import Dialog

_APPROVED = "Plan approved"
_REJECTED = "The user chose to keep planning"
_FEEDBACK = "their feedback: "


def parse(text: str) -> Dialog:
    """Returns an empty dialog for anything else, such as the error of a cancelled card."""
    try:
        return decode_json(text, Dialog)
    except msgspec.DecodeError:
        return Dialog()


def questions(seq: int, asked: Dialog) -> Iterator[Text]:
    for question in asked.questions:
        options = (
            f"- {option.label}: {option.description}".removesuffix(": ")
            for option in question.options
        )
        yield Text(seq, "question", "\n".join([question.question, *options]))


def answers(seq: int, asked: Dialog, replied: Dialog) -> Iterator[Text]:
    """Yields each answer with its question. A skipped question has none."""
    wording = {question.id: question.question for question in asked.questions}
    for answer in replied.answers:
        if words := "; ".join(filter(None, [*answer.selected, answer.custom])):
            yield Text(seq, "answer", words, about=wording.get(answer.id, ""))


def plan_review(seq: int, plan: str, result: str, *, failed: bool) -> Iterator[Text]:
    """Yields the plan with its verdict, and any feedback that the user typed."""
    result = result.removeprefix("Error: ")
    if result.startswith(_APPROVED) and not failed:
        yield Text(seq, "plan", plan, about="approved")
    elif result.startswith(_REJECTED):
        yield Text(seq, "plan", plan, about="rejected")
        if feedback := result.partition(_FEEDBACK)[2]:
            yield Text(seq, "message", feedback)
    else:
        yield Text(seq, "plan", plan, about="unreviewed")
