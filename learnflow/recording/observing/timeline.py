"""Cut what happens into training steps, and hand each one to the logbook.

That a step is over is only certain at the first update of the next, so happenings wait here and are given their step
in hindsight. A timer writes them out if the program goes idle.
"""

from __future__ import annotations

import gc
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from learnflow.core.browser import IN_BROWSER
from learnflow.core.graph import Graph
from learnflow.core.tensor import SymbolicTensor, Tensor
from learnflow.core.variable import Cell
from learnflow.core.wording.source import SourceLine, learner_line
from learnflow.formats import timers
from learnflow.formats.events import FLUSH_SECONDS, after
from learnflow.recording.diagnosis.doctor import Doctor
from learnflow.recording.logbook import Logbook
from learnflow.recording.mistakes import Detector
from learnflow.recording.observing import places, routines
from learnflow.recording.observing.applied import Made
from learnflow.recording.observing.gradients import Gradients
from learnflow.recording.observing.happenings import Changed, Derived, Noted, PlanRun, Ran, spelled_out
from learnflow.recording.observing.places import Place, Spot
from learnflow.recording.observing.plan_notes import PlanNotes
from learnflow.recording.observing.repeats import FEW_OPS
from learnflow.recording.observing.routines import Routine
from learnflow.recording.observing.tallies import Tally
from learnflow.recording.observing.turns import Turns

if TYPE_CHECKING:
    from learnflow.formats.summaries import Summary

# Waiting happenings keep their arrays alive, so there is a limit to them.
_MOST_WAITING_OPS, _MOST_WAITING_BYTES = 30_000, 1 << 28
_IDLE_SECONDS = 0.4
_AS_USUAL = nullcontext()
_RECENT = 200  # ops, which are remembered after a writing-out, as an update may yet be made from them


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A kept step's rows are thousands of small objects, which the collector would look through for nothing."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


class Timeline:
    def __init__(self, logbook: Logbook, announce: Callable[[], None], start: Spot) -> None:
        self._logbook, self._announce, self.start = logbook, announce, start
        self.detector = Detector(logbook.write_mistake)
        self._doctor = Doctor(logbook, self.detector.add)
        self.gradients = Gradients(self._maker)
        self._turns, self._tally = Turns(start), Tally(logbook, self.detector)
        self._lock = threading.RLock()
        self._timer_is_set, self._ticks, self._closed = False, 0, False
        self._last_seen = 0, 0, time.monotonic()  # the step and the load that the timer saw, and since when

        self._step = 0
        self.may_be_kept = True  # whether the ops that run now may be those of a step that is kept
        self._waiting: list[Noted] = []
        self._load = 0.0  # 1 is as much as may wait
        self._makers: dict[int, Ran] = {}  # of eager tensors, by their ids; filled only when asked
        self._indexed = 0

        # What follows a step's last update, such as an evaluation, is part of it until the loop comes round.
        self._settled = 0  # so many of the waiting are this step's for certain
        self._turn_at: int | None = None  # where the loop seems to have come round
        self._turn_place: Place = []
        self.awaits_next_turn = False  # until the model is used in that turn, the loop may yet be left
        self._places_further_on: list[tuple[int, Place]] = []  # in case the next step comes with no way back
        self._derived_before_turn: set[Cell] = set()  # with a gradient since the last update, but before `_turn_at`
        self._has_new_gradients = False
        self._last_run = 0  # the run of a graph that made the last update
        self._last_notes: PlanNotes | None = None  # on its plan
        self._is_one_run = False  # that run has made all of this step's updates, and no others
        self._is_routine = False  # and it came right after another run of its plan, from the same place

    def add(self, noted: Noted, ops: int, size: int) -> None:
        """This is called for every eager op, so it does as little as it can."""
        self._waiting.append(noted)
        self._load = load = self._load + ops / _MOST_WAITING_OPS + size / _MOST_WAITING_BYTES
        if load > 1:
            self.write_out()
        elif not self._timer_is_set:
            self._set_timer()
        elif IN_BROWSER:
            timers.run_due()

    def note_place(self, place: Place, reads_a_variable: bool = False) -> None:
        """Where the next op comes from. It is only told while `awaits_next_turn`."""
        if not (last := self._turns.last_place):
            return
        if not places.is_further_on(last, place):
            if self._turn_at is None:
                self._turn_at, self._turn_place = len(self._waiting), place
        elif self._turn_at is not None and places.has_left_the_loop(last, self._turn_place, place):
            self._turn_at = None  # it only looked for another batch
        if self._turn_at is not None:
            self.awaits_next_turn = not reads_a_variable
        elif not self._has_new_gradients:
            self._places_further_on.append((len(self._waiting), place))

    def note_end_of_data(self) -> None:
        """A run that finds no data begins no turn."""
        if self.awaits_next_turn:
            self._turn_at = None

    def comes_round(self, run: PlanRun) -> bool:
        """Whether this run is like the one that made the last update, with no gradients taken since."""
        is_alike = run.notes is self._last_notes and run.place == self._turns.last_place
        return is_alike and self._turn_at is not None and not self._has_new_gradients

    def may_go_unwatched(self) -> bool:
        """For a run that comes round: whether it will be the next step, and one that nobody looks at."""
        return self._is_routine and not (self._logbook.keeps(self._step + 1) or self._doctor.looks_at_next_walk)

    def end_run(self, run: PlanRun) -> None:
        with self._lock:
            if run.serial == self._last_run:
                self._settled = len(self._waiting)
                losses = [*self._tally.losses.values()]
                self._is_routine = run.came_round and self._is_one_run and routines.learn(run, losses)

    def repeat(self, run: PlanRun, routine: Routine) -> bool:
        """Take a run that went by its routine as the next step. False if something has come between."""
        with self._lock:
            noted = routine.notes_of(run) if self._is_routine and self.comes_round(run) else None
            if noted is None:
                return False
            self._end_step(self._turn_at or 0)
            self._turns.repeat()
            for losses in routine.losses_of(run):
                self._tally.note_losses(self._step, losses)
            for one in noted:
                if type(one) is Changed:
                    self._tally.note_change(one)
                elif type(one) is Derived and (latest := self._doctor.latest) and latest.derivation is one.derivation:
                    self._doctor.latest = one
            self._waiting += noted[:-1]
            self._after_update(run, len(self._waiting) + 1)
            self.add(noted[-1], len(run.plan.steps), run.notes.bytes_a_run or 0)
            return True

    def _maker(self, tensor: Tensor) -> Made | None:
        for ran in self._waiting[-2:-1]:  # most often it is the op just before the update
            if type(ran) is Ran and ran.call.outputs and ran.call.outputs[0] is tensor:
                return ran.call, ran.phase
        for ran in self._waiting[self._indexed :]:
            if type(ran) is Ran:
                for output in ran.call.outputs:
                    self._makers[id(output)] = ran
        self._indexed = len(self._waiting)
        found = self._makers.get(id(tensor))
        return (found.call, found.phase) if found else None

    def add_gradients(self, derived: Derived) -> None:
        with self._lock:
            targets, links = derived.derivation.targets, derived.derivation.links
            line = self._line_of(targets[0] if targets else None)
            asked = self.gradients.take(derived, line)
            for cell, has_gradient in asked:
                self.detector.note_gradient(self._step + bool(self._tally.changes), cell, has_gradient, line)
            self._has_new_gradients |= bool(asked)
            self.awaits_next_turn &= self._turn_at is None
            tail = self._waiting[self._settled : self._turn_at] if self._turn_at else ()
            # A loop may end with the forward pass for its next turn.
            if self._turn_at is None or (links and any(type(x) is Ran and x.call is links[-1].call for x in tail)):
                self._derived_before_turn.update(cell for cell, _ in asked)
            self._waiting.append(derived)
            self._doctor.latest = derived if asked else self._doctor.latest

    def _line_of(self, tensor: Tensor | None) -> SourceLine:
        """The line that worked out a loss."""
        if isinstance(tensor, SymbolicTensor):
            return tensor.op.line
        for ran in reversed(self._waiting):
            if type(ran) is Ran and ran.phase == "forward" and ran.call.outputs and ran.call.outputs[0] is tensor:
                return ran.line
        return learner_line()

    def add_change(self, changed: Changed, run: PlanRun | None, phase: str, place: Place) -> None:
        with self._lock:
            losses = self.gradients.explain(changed, run, phase)
            is_same_run, last_place = run is not None and run.serial == self._last_run, self._turns.last_place or []
            if self._turns.begins_a_step(changed, place, self._has_new_gradients, run):
                self._end_step(self._end_of_turn(last_place, place))
                self._is_one_run = not is_same_run
            elif not is_same_run:
                self._is_one_run = False
            if losses:
                self._tally.note_losses(self._step, losses)
            self._tally.note_change(changed)
            self._waiting.append(changed)
            self._after_update(run, len(self._waiting))
            self._is_routine = False
            if run and run.came_round:
                run.changes.append(changed)

    def _after_update(self, run: PlanRun | None, settled: int) -> None:
        self._settled, self._turn_at, self.awaits_next_turn, self._has_new_gradients = settled, None, True, False
        self._last_run, self._last_notes = (run.serial, run.notes) if run else (0, None)
        self._places_further_on.clear()
        self._derived_before_turn.clear()

    def _end_of_turn(self, last: Place, following: Place) -> int:
        """Now that the next step has made an update: how many of the waiting belong to this one."""
        if self._turn_at is not None:
            return self._end_of_update() if self._derived_before_turn else self._turn_at
        past = (at for at, place in self._places_further_on if places.is_past(last, place, following))
        return next(past, self._end_of_update())

    def _end_of_update(self) -> int:
        """An optimizer's counters come after its last variable, and are still part of the step."""
        count, waiting = self._settled, self._waiting
        while count < len(waiting) - 1 and getattr(waiting[count], "phase", "") == "update":
            count += 1
        return count

    def _pass_on(self, step: int, count: int, look_closely: bool) -> None:
        noted, share = self._waiting[:count], count / max(len(self._waiting), 1)
        del self._waiting[:count]
        load, self._load = self._load * share, self._load * (1 - share)
        self._settled = self._indexed = 0
        self._places_further_on.clear()
        self._makers.clear()
        self._doctor.take(step, noted)
        is_kept, looks_for_nan = self._logbook.keeps(step), not self.detector.has_found_not_finite
        if noted and (is_kept or (look_closely and looks_for_nan)):
            happenings = spelled_out(noted)
            # A mistake decides what is kept and folded, so it is looked for first, unless all is kept anyway.
            is_all_kept = is_kept and len(happenings) <= FEW_OPS
            finite = self._logbook.take(step, happenings, load) if is_all_kept else set()
            self.detector.look_for_not_finite(step, happenings, finite)
            self.detector.look_at_ops(step, happenings)
            if not is_all_kept:
                self._logbook.take(step, happenings, load)
        elif noted:
            self._logbook.take(step, noted, load)

    def _end_step(self, count: int) -> None:
        self._tally.write(self._step)
        with _without_collecting() if self.may_be_kept else _AS_USUAL:
            self._pass_on(self._step, count, self._tally.is_suspect)
            self.detector.look_for_missing_gradients(self._step)
            self._logbook.end_step(self._step, is_last=False)
        self._step += 1
        self.may_be_kept = self._logbook.keeps(self._step) or self._logbook.keeps(self._step + 1)
        self._tally.begin_step()

    def write_out(self) -> None:
        """Write what waits, though it is not yet certain where this step ends."""
        with self._lock:
            self._tally.write(self._step)
            recent = [ran for ran in self._waiting[-_RECENT:] if type(ran) is Ran]
            if not self._derived_before_turn.isdisjoint(self._tally.changes):
                self._turn_at, self.awaits_next_turn = self._end_of_update(), False
            self._pass_on(self._step, len(self._waiting) if self._turn_at is None else self._turn_at, True)
            if self._turn_at is not None:
                self._turn_at, self.awaits_next_turn = 0, False
                self._pass_on(self._step + 1, len(self._waiting), True)
            self._makers = {id(output): ran for ran in recent for output in ran.call.outputs}
            self._logbook.flush()

    def catch_up(self) -> None:
        """Before the run is read. From a timer this may come in the middle of a step, so then ops wait."""
        with self._lock:
            if self._closed:
                return
            now, state = time.monotonic(), (self._step, len(self._waiting))
            if state != self._last_seen[:2]:
                self._last_seen = *state, now
            is_the_program = threading.current_thread() is self._logbook.thread and not timers.is_interrupting()
            if is_the_program or now - self._last_seen[2] > _IDLE_SECONDS:
                if self._waiting or self._tally.unwritten:
                    self.write_out()
            elif self._turn_at is not None:
                self._tally.write(self._step)
            self._logbook.flush()

    def _set_timer(self) -> None:
        self._timer_is_set = True
        after(FLUSH_SECONDS / 2, self._tick)

    def _tick(self) -> None:
        if self._closed:
            return
        self.catch_up()
        self._ticks += 1
        if self._ticks % 4 == 1 or not self._waiting:
            self._announce()
        self._timer_is_set = False
        if self._waiting:
            self._set_timer()

    def add_summary(self, summary: Summary, step: int | None, folder: str | None) -> None:
        with self._lock:
            self._logbook.write_summary(summary, self._step if step is None else step, folder)
            self._doctor.take_summary(summary, self._step, folder)
        if not self._timer_is_set:
            self._set_timer()

    def add_graph(self, graph: Graph) -> None:
        with self._lock:
            self._logbook.session_graph = graph
            self.detector.note_graph(self._step + bool(self._tally.changes), graph)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            try:
                tail = self._waiting[self._turn_at :] if self._turn_at else ()
                if tail and all(type(x) is Ran and not x.call.definition.forwards for x in tail):
                    self._turn_at = None  # it reads no variable: only the test that ended a `while`
                self.write_out()
                self.detector.look_for_missing_gradients(None)
                self._doctor.close()
                for step in (self._step, self._step + 1):
                    self._logbook.end_step(step, is_last=True)
                self._logbook.write_graph()
            finally:
                self._waiting, self._makers, self._last_notes = [], {}, None
                self._tally.begin_step()
                self.gradients.clear()
                self._logbook.close()
        self._announce()
