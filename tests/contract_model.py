"""Random sequences of calls on a host, checked against a small model of the contract."""

import random
from dataclasses import dataclass, field

from aux_chat.testing import CommandError


@dataclass
class Chat:
    state: str = "blank"
    """`blank`, `open`, `kept` or `gone`."""
    asked: list = field(default_factory=list)
    generation: str = ""
    operations: set = field(default_factory=set)


def outcome(call, *arguments, **payload):
    try:
        return call(*arguments, **payload)
    except CommandError as error:
        return error.code


class Walk:
    def __init__(self, host, seed):
        self.host, self.random = host, random.Random(seed)
        self.parent = host.new_session("The staging port is 7413.")
        self.chats, self.stale = {}, set()

    def step(self):
        moves = {
            self.fork: 3, self.init: 5, self.reclaim: 3, self.prompt: 5, self.end: 3, self.keep: 1,
            self.kill_sidecar: 0.5, self.reload: 0.5, self.restart: 0.5,
        }  # fmt: skip
        (move,) = (
            self.random.choices(list(moves), list(moves.values())) if self.chats else [self.fork]
        )
        aux = self.random.choice(list(self.chats)[-3:]) if self.chats else None
        print(move.__name__, aux, self.chats.get(aux))
        move(aux, self.chats.get(aux))
        alive = {each for each, chat in self.chats.items() if chat.state != "gone"}
        assert self.host.sessions().keys() == {self.parent, *alive}
        assert all(self.chats[each].state == "open" for each in self.host.archived())

    def fork(self, *_):
        aux = self.host.fork_blank(self.parent)
        self.host.flush(aux)
        self.chats[aux] = Chat()

    def init(self, aux, chat):
        answer = outcome(self.host.init, aux, self.parent)
        if chat.state == "blank":
            chat.state, chat.generation = "open", answer["info"]["hostGeneration"]
            assert chat.generation not in self.stale
        else:
            refusals = {
                "open": "already-initialized",
                "kept": "invalid-request",
                "gone": "session-not-created",
            }
            assert answer == refusals[chat.state]

    def reclaim(self, aux, chat):
        answer = outcome(self.host.reclaim, aux, self.parent)
        if chat.state != "open":
            assert answer == "session-not-created"
            return
        generation = answer["info"]["hostGeneration"]
        assert (generation == chat.generation) is (chat.generation not in self.stale)
        chat.generation = generation

    def prompt(self, aux, chat):
        if chat.state in ("open", "kept"):
            chat.asked.append(f"Question {self.random.random()}?")
            self.host.ask(aux, chat.asked[-1])
            prompt = self.host.last_prompt(aux)
            assert prompt.startswith(self.host.last_prompt(self.parent))
            assert all(prompt.count(question) == 1 for question in chat.asked)
            assert ("<side-chat>" in prompt) is (chat.state == "open")

    def end(self, aux, chat):
        operation = self.random.choice("ab")
        known = (
            {"hostGeneration": chat.generation}
            if chat.generation and self.random.random() < 0.7
            else {}
        )
        answer = outcome(self.host.end, aux, operationId=operation, **known)
        if operation in chat.operations:
            assert answer["logRemoved"]
        elif known and chat.generation in self.stale:
            assert answer == "stale-generation"
        elif chat.state == "open":
            assert answer["logRemoved"]
            chat.state = "gone"
            chat.operations.add(operation)
        else:
            assert answer == "not-registered"

    def keep(self, aux, chat):
        answer = outcome(self.host.keep, aux)
        if chat.state == "open" and chat.asked:
            assert answer["ok"]
            chat.state = "kept"
        else:
            assert answer == ("invalid-request" if chat.state == "open" else "not-registered")

    def kill_sidecar(self, *_):
        self.host.kill_sidecar()

    def reload(self, *_):
        self.host.reload()
        self._next_generation()

    def restart(self, *_):
        self.host.restart(crash=self.random.random() < 0.5)
        self._next_generation()
        for chat in self.chats.values():
            chat.state = "gone" if chat.state == "open" else chat.state

    def _next_generation(self):
        for chat in self.chats.values():
            self.stale.add(chat.generation)
            chat.operations.clear()
