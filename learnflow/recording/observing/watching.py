"""Watch the engine, and say what happened: ops ran, gradients were worked out, variables were trained."""

from __future__ import annotations

import sys
import threading
import weakref
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from time import time
from typing import TYPE_CHECKING, Any

from numpy import ndarray

from learnflow.core.context import context
from learnflow.core.errors import OutOfRangeError
from learnflow.core.executor import Plan
from learnflow.core.graph import Operation
from learnflow.core.graphs.schedule import needed_nodes
from learnflow.core.observer import Derivation, Observer
from learnflow.core.op import Call
from learnflow.core.tensor import Array
from learnflow.core.variable import Cell
from learnflow.core.wording.source import SourceLine
from learnflow.recording.mistakes import DATA_SOURCES
from learnflow.recording.observing import places
from learnflow.recording.observing.happenings import Changed, Derived, PlanRun, Ran, Stretch
from learnflow.recording.observing.plan_notes import PlanNotes
from learnflow.recording.observing.timeline import Timeline

if TYPE_CHECKING:
    from learnflow.formats.summaries import Summary

_PLAIN_ASSIGNMENTS = ("Assign", "AssignVariableOp")
_DISPATCH_FRAMES = 3  # `after_op` and the two calls that lead to it, which tell nothing of where the program is
_new_tuple = tuple.__new__  # a NamedTuple's own constructor takes five times as long


@dataclass(slots=True)
class _State:
    is_watched: bool
    runs: list[PlanRun] = field(default_factory=list)
    open_ops: dict[int, Call] = field(default_factory=dict)  # by how many runs it is in: an op that may run others
    before: Sequence[object] = ()  # the inputs of the op that is writing, with what each cell held
    line_of_walk: SourceLine | None = None
    line_of_update: SourceLine | None = None  # of one by hand, for as long as it goes on with more variables


class _OnThisThread(threading.local):
    def __init__(self, owner: threading.Thread, older: Sequence[threading.Thread]) -> None:
        # The main thread's recorder also watches the threads that start in its block, such as a queue's.
        thread = threading.current_thread()
        self.state = _State(thread is owner or (owner is threading.main_thread() and thread not in older))


def _ran_out_of_data(failed: Operation) -> bool:
    """That is how a 1.x loop ends an epoch. Such a run is no part of any step."""
    return failed.type in DATA_SOURCES and isinstance(sys.exception(), OutOfRangeError)


class Watcher(Observer):
    def __init__(self, timeline: Timeline, recorder: AbstractContextManager[object], needs_plain_ops: bool) -> None:
        self._timeline, self.recorder, self.needs_plain_ops = timeline, recorder, needs_plain_ops
        self._owner = threading.current_thread()
        self._here = _OnThisThread(self._owner, threading.enumerate())
        self._notes: weakref.WeakKeyDictionary[Plan, PlanNotes] = weakref.WeakKeyDictionary()

    def leave_this_thread(self) -> None:
        """It has a recorder of its own now."""
        if threading.current_thread() is not self._owner:
            self._here.state.is_watched = False

    def wants_every_op(self) -> bool:
        """Only to time them: the values of a run are all there either way."""
        return self._here.state.is_watched and self._timeline.may_be_kept

    def before_op(self, call: Call, inputs: Sequence[object]) -> None:
        definition = call.definition
        if definition.writes:
            self._here.state.before = [x.value if type(x) is Cell else x for x in inputs]
        elif definition.takes_cells or (definition.stateful and not definition.forwards):
            self._here.state.open_ops[len(self._here.state.runs)] = call  # such as a loop, or an iterator

    def after_op(self, call: Call, inputs: Sequence[object], outputs: Sequence[object], seconds: float) -> None:
        here = self._here.state
        if not here.is_watched:
            return
        runs, timeline = here.runs, self._timeline
        cell = inputs[0] if call.definition.writes and inputs and type(inputs[0]) is Cell else None
        if runs or here.open_ops or type(call) is Operation:
            self._after_op_of_graph(call, inputs, cell, seconds)
            if type(call) is Operation:
                return

        now = context.__dict__  # one look at the thread's own state, where each attribute would take another
        phase, gradient_of = now["phase"], now["differentiating"]
        # Finding the line is the dearest part, and a whole walk back has one, unless the learner wrote a rule.
        if gradient_of is None or gradient_of.definition.joint_gradient_rule:
            line, here.line_of_walk = places.learner_line(), None
            if line is not here.line_of_update:
                here.line_of_update = None
                if timeline.awaits_next_turn and phase == "forward" and not runs:
                    timeline.note_place(places.here(timeline.start, _DISPATCH_FRAMES), call.type == "ReadVariableOp")
        else:
            line = here.line_of_walk = here.line_of_walk or places.learner_line()
        first: object = cell or (outputs[0] if outputs else None)
        if type(first) is Cell:  # a cell will change, so keep what it holds now
            first = first.value
            outputs = [first]
        fields = (
            call, inputs, outputs, seconds, time(), now["name_scope"], line, phase, gradient_of, now["device"],
            here.before if cell else None, None, len(runs),
        )  # fmt: skip
        timeline.add(_new_tuple(Ran, fields), 1, first.nbytes if type(first) is ndarray else 0)
        if cell:
            self._after_write(call, cell, here.before, cell.value, None, phase, line)

    def _after_op_of_graph(self, call: Call, inputs: Sequence[object], cell: Cell | None, seconds: float) -> None:
        """For a graph's node, an op that may run graphs, or an eager op of Python that a graph calls."""
        here = self._here.state
        runs = here.runs
        if here.open_ops and (here.open_ops.get(len(runs)) is call or not runs):
            here.open_ops.pop(len(runs), None)
        if not runs:  # perhaps the recording began inside this run
            return
        if cell and here.before[0] is not None:
            self._note_held(inputs)
        if type(call) is not Operation:
            self._note_steps_before_open_op()
            return
        runs[-1].timings[call] = seconds, time()
        if cell:
            runs[-1].written[call] = here.before, cell.value
            self._after_write(call, cell, here.before, cell.value, runs[-1], call.phase, call.line)

    def _note_held(self, inputs: Sequence[object]) -> None:
        """Each run that is under way found these variables as they were before this write."""
        here = self._here.state
        for run in here.runs:
            for given, held in zip(inputs, here.before, strict=True) if run.notes.variable_slots else ():
                if type(given) is Cell:
                    run.held.setdefault(given, held)

    def _after_write(
        self, call: Call, cell: Cell, inputs: Sequence[Any], after: Array | None, run: PlanRun | None, phase: str,
        line: SourceLine,
    ) -> None:  # fmt: skip
        """In `inputs`, each variable is what it held before."""
        here, timeline, before, kind = self._here.state, self._timeline, inputs[0], call.definition.type
        if not isinstance(before, ndarray) or after is None:
            return
        timeline.detector.note_written(cell)
        # Initializing, restoring, counting and an optimizer's own book-keeping are not training.
        if before.dtype.kind not in "fc" or before.shape != after.shape:
            return
        if not cell.trainable and "Apply" not in kind:
            if kind.startswith("AssignAdd") and phase != "update":
                if run and run.derivations_noted < len(run.notes.derivations):
                    self._note_steps(run, run.notes.positions[call])
                timeline.gradients.note_sum(call, cell, run)
            return
        if kind not in _PLAIN_ASSIGNMENTS or self._is_made_from_itself(call, cell, run):
            if run:
                self._note_steps(run, run.notes.positions[call] + 1)
            place = run.place if run else places.here(timeline.start, _DISPATCH_FRAMES + 1)
            timeline.add_change(Changed(call, cell, before, after, inputs), run, phase, place)
            goes_on = not run and phase != "update" and timeline.gradients.more_will_follow()
            here.line_of_update = line if goes_on else None

    def _is_made_from_itself(self, call: Call, cell: Cell, run: PlanRun | None) -> bool:
        """`w.assign(w - rate * grad)` is training, also by way of NumPy, and `w.assign(saved)` is not."""
        if run is None:
            gradients = self._timeline.gradients
            return gradients.waits(cell) or gradients.origins(None).reads(call.inputs[1], cell)
        known = run.notes.reads_own_variable
        if call not in known:
            known[call] = call.inputs[0].op in needed_nodes([call.inputs[1].op])
        return known[call]

    def on_derivation(self, derivation: Derivation) -> None:
        if self._here.state.is_watched:
            self._here.state.line_of_walk = self._here.state.line_of_update = None
            self._timeline.add_gradients(Derived(derivation, None))

    def on_summary(self, summary: Summary, step: int | None, folder: str | None) -> None:
        if self._here.state.is_watched:
            self._timeline.add_summary(summary, step, folder)

    def _notes_on(self, plan: Plan) -> PlanNotes:
        return self._notes.get(plan) or self._notes.setdefault(plan, PlanNotes(plan))

    def extended(self, plan: Plan) -> Plan:
        return (self._here.state.is_watched and self._notes_on(plan).extended) or plan

    def before_plan(self, plan: Plan, values: list[object]) -> None:
        here, timeline = self._here.state, self._timeline
        if not here.is_watched:
            return
        notes, runs = self._notes_on(plan), here.runs
        if runs:
            self._note_steps_before_open_op()
            scope, place = runs[-1].scope, runs[-1].place
        else:
            scope, place = context.name_scope, places.here(timeline.start, 2)
            if timeline.awaits_next_turn:
                timeline.note_place(place)
        if notes.graph is not None and notes.graph.building_function:
            scope += f"{outer.name.rstrip('/')}/" if (outer := here.open_ops.get(len(runs))) else ""
            scope += "" if notes.is_one_step else f"{getattr(notes.graph, 'name', 'function')}/"
        elif notes.graph is not None:
            scope = ""
            timeline.add_graph(notes.graph)
        runs.append(run := PlanRun(plan, notes, values, scope, len(runs), place))
        run.came_round = not run.depth and timeline.comes_round(run)

    def run_alone(self, plan: Plan) -> Sequence[Array] | None:
        runs = self._here.state.runs
        if not (runs and (run := runs[-1]).plan is plan and run.came_round):
            return None
        routine = run.notes.routine
        if not (routine and self._timeline.may_go_unwatched() and routine.fits(run)):
            return None
        run.routine = routine
        return routine.execute(run)

    def after_plan(self, plan: Plan) -> None:
        runs = self._here.state.runs
        if not (runs and runs[-1].plan is plan):
            return
        self._here.state.open_ops.pop(len(runs), None)  # one that failed
        run = runs.pop()
        notes, values = run.notes, run.values
        if run.routine:
            if self._timeline.repeat(run, run.routine):
                return
            run.restore()  # it failed, or went another way: tell it op by op after all
            for call, (inputs, after) in run.written.items():
                cell = values[plan.steps[notes.positions[call]].inputs[0]]
                self._after_write(call, cell, inputs, after, run, call.phase, call.line)
        for slot in notes.variable_slots:
            if isinstance(cell := values[slot], Cell):
                run.held.setdefault(cell, cell.value)
        if notes.bytes_a_run is None or run.serial % 16 == 0:  # now and then, as a batch may grow
            notes.bytes_a_run = sum(getattr(value, "nbytes", 0) for value in values[len(plan.feeds) :])
        stop = len(plan.steps) if sys.exception() is None else run.steps_done()
        if stop == len(plan.steps) or not _ran_out_of_data(plan.steps[stop].node):
            self._note_steps(run, stop, notes.bytes_a_run)
        else:
            self._timeline.note_end_of_data()
        self._timeline.end_run(run)

    def _note_steps_before_open_op(self) -> None:
        here = self._here.state
        run, call = here.runs[-1], here.open_ops.get(len(here.runs))
        if call and call in run.notes.positions:
            self._note_steps(run, run.notes.positions[call])

    def _note_steps(self, run: PlanRun, stop: int, size: int = 0) -> None:
        """Pass on the steps of a run up to `stop`, with each walk of the chain rule in its place among them."""
        derivations = run.notes.derivations
        while run.derivations_noted < len(derivations) and derivations[run.derivations_noted][0] <= stop:
            end, derivation = derivations[run.derivations_noted]
            run.derivations_noted += 1
            self._note_stretch(run, end, 0)
            self._timeline.add_gradients(Derived(derivation, run))
        self._note_stretch(run, stop, size)

    def _note_stretch(self, run: PlanRun, stop: int, size: int) -> None:
        if stop > run.steps_noted or size:
            start, run.steps_noted = run.steps_noted, max(stop, run.steps_noted)
            self._timeline.add(Stretch(run, start, stop), stop - start, size)
