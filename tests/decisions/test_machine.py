"""The transition table's promises, over random histories of one source session."""

from itertools import count

import msgspec
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from aux_chat import Model, Permissions, Session, Settings
from aux_chat.host.records import StepMark
from handoff import admission, machine
from handoff.admission import Request
from handoff.machine import Effect
from handoff.record import Handoff, Plan, State, fingerprint, timestamp

MINUTE = 60_000
SETTINGS = Settings(
    model=Model("p", "m"), permissions=Permissions("x"), plan_mode=False, directory="/"
)
ACTIVE = (State.WAITING, State.SWITCHING)
FINAL = (State.DONE, State.CANCELLED, State.EXPIRED)


class World(RuleBasedStateMachine):
    """Plays the user, the host and the runner. Effects are put off, so events come between."""

    def __init__(self):
        super().__init__()
        self.now, self.turn, self.numbers = 10**12, 1, count()
        self.journal, self.effects = {}, []
        self.wanted = set()
        """The handoffs that someone has asked for, and has had no reason to give up since."""
        self.unaccounted = {}
        """When each task was typed that has been neither delivered nor given back."""
        self.delivered = {}
        self.goal_runs_in = {"source"}
        self.goal_was_stopped = False

    @property
    def source(self):
        flags = dict.fromkeys(("subagent", "running", "queued", "blank", "archived"), False)
        last_step = StepMark(self.turn, 0)
        return Session("source", "/", live=True, settings=SETTINGS, last_step=last_step, **flags)

    def having(self, *states):
        return [each for each in self.journal.values() if each.state in states]

    def apply(self, handoff, event):
        before = self.journal.get(handoff.successor_id, handoff)
        after, effects = machine.transition(before, event)
        assert after.state is before.state or before.state not in FINAL
        # All that a restart knows is what the journal has stored.
        stored = msgspec.json.decode(msgspec.json.encode(after), type=Handoff)
        self.journal[after.successor_id] = stored
        for effect in effects:
            if effect is Effect.PAUSE_GOAL:
                self.goal_runs_in.discard("source")
            elif effect is Effect.RESUME_GOAL:
                self.goal_runs_in.add("source")
            elif effect in (Effect.CHECK, Effect.PLAN, Effect.DELIVER):
                self.effects.append((effect, after.successor_id))
        return stored

    @precondition(lambda self: not self.having(State.SWITCHING))
    @rule(trigger=st.sampled_from(["person", "person", "threshold", "hand"]), typed=st.booleans())
    def request(self, trigger, typed):
        task = f"Task {next(self.numbers)}." if typed and trigger == "person" else ""
        own, at = list(self.journal.values()), timestamp(self.now)
        handoff = admission.existing(Request(trigger, task, may_fork=True), self.source, own)
        if handoff and handoff.state is State.DONE:
            assert not task
            return
        if handoff and handoff.state in (State.HELD, State.FAILED):
            assert (trigger, handoff.turn) == ("person", self.turn), "a stale task is revived"
        new_id = f"successor-{next(self.numbers)}"
        handoff = handoff or Handoff(
            successor_id=new_id, source_id="source", trigger=trigger, at=at
        )
        self.wanted.add(handoff.successor_id)
        self.unaccounted |= {task: self.now} if task else {}
        armed = "source" in self.goal_runs_in
        asked = self.apply(handoff, machine.Requested(trigger, task, at, 0, armed))
        for earlier in admission.superseded(asked, own):
            self.apply(earlier, machine.Cancelled())

    @precondition(lambda self: self.effects)
    @rule(outcome=st.sampled_from(["works", "works", "works", "blocked", "fails"]))
    def perform(self, outcome):
        effect, successor_id = self.effects.pop(0)
        handoff = self.journal[successor_id]
        if outcome == "fails":
            self.wanted.discard(successor_id)
            event = machine.Failed("out of order")
        elif effect is Effect.DELIVER:
            event = self.deliver(handoff)
        elif outcome == "blocked":
            event = machine.Blocked("turn", self.turn)
        elif effect is Effect.CHECK:
            event = machine.Ready(self.turn)
        else:
            plan = Plan(pack=handoff.task, title="", fingerprint=fingerprint(self.source))
            event = machine.Planned(plan, timestamp(self.now), handoff.task)
        self.apply(handoff, event)

    def deliver(self, handoff):
        if handoff.state is State.SWITCHING:
            self.delivered[handoff.successor_id] = handoff.plan.pack
            self.account_for(handoff.plan.pack)
            if handoff.goal_was_armed:
                self.goal_runs_in.add(handoff.successor_id)
        return machine.Delivered()

    def account_for(self, tasks):
        for task in tasks.split("\n\n"):
            self.unaccounted.pop(task, None)

    @rule()
    def work_on(self):
        self.turn += 1

    @rule()
    def stop(self):
        for handoff in self.having(State.WAITING):
            self.wanted.discard(handoff.successor_id)
            self.goal_was_stopped = True
            self.apply(handoff, machine.Interrupted("stop", self.turn))

    @rule()
    def cancel(self):
        for handoff in self.having(*ACTIVE, State.HELD, State.FAILED)[-1:]:
            if self.apply(handoff, machine.Cancelled()).state is State.CANCELLED:
                self.wanted.discard(handoff.successor_id)
                self.account_for(handoff.task)

    @rule()
    def compact(self):
        for handoff in self.having(State.WAITING):
            if handoff.trigger != "person":
                self.wanted.discard(handoff.successor_id)
            self.apply(handoff, machine.Obsolete())

    @rule(minutes=st.sampled_from([0, 2, 8 * 24 * 60]))
    def tick(self, minutes):
        self.now += minutes * MINUTE
        for handoff in list(self.journal.values()):
            self.apply(handoff, machine.Tick(self.now))

    @rule(minutes=st.sampled_from([0, 11]), dry_run=st.booleans())
    def crash(self, minutes, dry_run):
        self.now += minutes * MINUTE
        self.effects.clear()
        for handoff in self.having(State.WAITING):
            if minutes > 10 or (dry_run and handoff.trigger != "person"):
                self.wanted.discard(handoff.successor_id)
        for handoff in list(self.journal.values()):
            after = self.apply(handoff, machine.Restarted(self.now, True, dry_run, self.turn))
            self.goal_was_stopped |= handoff.state is State.WAITING and after.reason == "restart"
        assert {each.successor_id for each in self.having(*ACTIVE)} == {
            successor_id for _, successor_id in self.effects
        }, "whatever was under way is taken up again"

    @invariant()
    def no_task_is_lost(self):
        on_offer = self.having(*ACTIVE, State.HELD, State.FAILED)
        for task, typed_at in self.unaccounted.items():
            is_kept = any(machine.has_task(each.task, task) for each in on_offer)
            assert is_kept or self.now - typed_at > machine.OFFERED_MS

    @invariant()
    def nothing_unwanted_is_under_way(self):
        assert {each.successor_id for each in self.having(*ACTIVE)} <= self.wanted

    @invariant()
    def one_handoff_is_under_way_at_most(self):
        assert len(self.having(*ACTIVE)) <= 1

    @invariant()
    def each_finished_handoff_has_its_successor(self):
        assert {each.successor_id for each in self.having(State.DONE)} == self.delivered.keys()

    @invariant()
    def the_goal_runs_in_exactly_one_place(self):
        may_rest = self.having(*ACTIVE) or self.goal_was_stopped
        assert len(self.goal_runs_in) in ((0, 1) if may_rest else (1,))


TestMachine = World.TestCase
TestMachine.settings = settings(max_examples=3 * settings().max_examples, stateful_step_count=40)
