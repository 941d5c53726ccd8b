"""Decides which handoff a request belongs to: a new one, or one that the source already has."""

from collections.abc import Sequence
from dataclasses import dataclass

from aux_chat import Session
from handoff.machine import has_task
from handoff.record import Handoff, State, Trigger, fingerprint, turn_of


@dataclass(frozen=True)
class Request:
    trigger: Trigger
    task: str = ""
    may_fork: bool = False
    """Whether a new task for a session that was just handed off gets a successor of its own."""


def existing(request: Request, source: Session, own: Sequence[Handoff]) -> Handoff | None:
    """Returns the handoff that the request joins, revives or repeats. `own` is oldest first."""
    for handoff in own:
        if handoff.state in (State.WAITING, State.SWITCHING):
            return handoff
    done = [each for each in own if each.state is State.DONE]
    if done and request.trigger == "threshold":
        return done[-1]  # A session is handed off automatically only once.
    for handoff in reversed(successors_since_last_turn(source, own)):
        if not request.may_fork or has_task(handoff.task, request.task):
            return handoff
    # Once the user has worked on, an old task is not ordered unless they give it again.
    stopped = (each for each in reversed(own) if each.turn == turn_of(source))
    for handoff in stopped if request.trigger == "person" else ():
        is_retry = handoff.state is State.FAILED and request.task in ("", handoff.task)
        if is_retry or handoff.state is State.HELD:
            return handoff
    return None


def successors_since_last_turn(source: Session, own: Sequence[Handoff]) -> list[Handoff]:
    return [
        each
        for each in own
        if each.state is State.DONE
        and not source.running
        and each.plan
        and each.plan.fingerprint == fingerprint(source)
    ]


def superseded(asked: Handoff, own: Sequence[Handoff]) -> list[Handoff]:
    """Returns the held and failed handoffs that have nothing to add to the one just asked for."""
    return [
        each
        for each in own
        if each.state in (State.HELD, State.FAILED)
        and each.successor_id != asked.successor_id
        and has_task(asked.task, each.task)
    ]
