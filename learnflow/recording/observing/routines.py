"""A training loop runs one graph over and over, and each run is one step. What the next will do is known by then.

So unless its step is to be kept or diagnosed, it runs as if nobody watched: no op is announced, working values are
freed, and its updates are read off the variables. Should its ops be wanted after all, because it made a nan or was the
last, the freed values are worked out again from the feeds, the variables as they were read, and the random draws.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from learnflow.core.executor import FREED, Plan, Program, Step
from learnflow.core.graph import Operation
from learnflow.core.observer import Derivation
from learnflow.core.op import OpDef
from learnflow.core.tensor import Array, Tensor
from learnflow.core.variable import Cell
from learnflow.ops.arrays.indexed_slices import IndexedSlices
from learnflow.recording.observing.gradients import Loss, dense_gradient, total_of
from learnflow.recording.observing.happenings import Changed, Derived, Noted, PlanRun, Stretch, dense
from learnflow.recording.observing.plan_notes import VARIABLE_NODES, tensors_in

_CHECKS = ("Assert", "CheckNumerics")


class _Update(NamedTuple):
    node: Operation
    cell: Cell
    gradient: Tensor | IndexedSlices | None
    gradient_kind: str


class _Leg(NamedTuple):
    """A stretch of the plan's program, and the writes that it ends with: several if tuning has joined them."""

    program: Program
    writes: list[Step]


def learn(run: PlanRun, losses: list[list[Loss]]) -> bool:
    """This watched run was one whole step. Give its plan a routine, if it can have one."""
    notes, steps = run.notes, run.plan.steps
    if notes.routine and notes.routine.fits(run):
        return True
    if not notes.may_have_routine or any(x is None for x in run.values):
        return False
    if any(_writes(step) and step.node not in run.written for step in steps):  # it failed, so it is no model
        return False
    notes.may_have_routine = (
        all(_runs_no_other_op(step.node.definition) for step in steps)
        and all(_has_its_gradient_at_hand(run, changed) for changed in run.changes)
        and all(_writes_each_once(run, leg) for leg in _legs(run.plan))
    )
    notes.routine = Routine(run, losses) if notes.may_have_routine else None
    return notes.may_have_routine


def _writes(step: Step) -> bool:
    return step.node.definition.writes and step.kernel is not Cell.read


def _runs_no_other_op(op: OpDef) -> bool:
    """Nor does it write a summary. A loop, an iterator or the learner's Python must be watched as it goes."""
    return not op.takes_cells and (op.is_plain or "seed" in op.attr_names or op.type in (*VARIABLE_NODES, *_CHECKS))


def _has_its_gradient_at_hand(run: PlanRun, changed: Changed) -> bool:
    """Not so where it came from another run, or lies in a 1.x variable that will change."""
    values = [*map(run.value, tensors_in([changed.gradient_tensor]))]
    return changed.gradient is None or (bool(values) and all(isinstance(x, np.ndarray) for x in values))


def _writes_each_once(run: PlanRun, leg: _Leg) -> bool:
    cells = [x for step in leg.writes for slot in step.inputs if type(x := run.values[slot]) is Cell]
    return len(set(cells)) == len(cells)


def _legs(plan: Plan) -> list[_Leg]:
    legs, last_of = [_Leg([], [])], dict[Operation, _Leg]()
    for instruction in plan.program:
        legs[-1].program.append(instruction)
        if _writes(step := instruction[-1]):
            last_of[step.node] = legs[-1]
            legs.append(_Leg([], []))
    leg = legs[0]
    for step in filter(_writes, plan.steps):
        leg = last_of.get(step.node, leg)
        leg.writes.append(step)
    return legs


class Routine:
    """Like a plan's notes, it holds no reference to the plan, nor to any array of the run that it was learnt from."""

    def __init__(self, model: PlanRun, losses: list[list[Loss]]) -> None:
        plan, notes = model.plan, model.notes
        self._losses = losses
        cells = {slot: value for slot, value in enumerate(model.values) if type(value) is Cell}
        self._variables = set(cells.values())
        self._fed_cells = [(slot, cell) for slot, cell in cells.items() if slot < len(plan.feeds)]

        # The walks of the chain rule and the updates, each with how many of the plan's steps have run by then.
        self._events: list[tuple[int, Derivation | _Update]] = [*notes.derivations]
        for one in model.changes:
            at = notes.positions[one.call]
            self._events.append(
                (at + 1, _Update(plan.steps[at].node, one.cell, one.gradient_tensor, one.gradient_kind))
            )
        self._events.sort(key=lambda event: event[0])

        targets = [target for _, derivation in notes.derivations for target in derivation.targets]
        needed = {plan.slots.get(id(x)) for x in tensors_in(targets + [one.gradient_tensor for one in model.changes])}
        needed.update(slot for step in filter(_writes, plan.steps) for slot in step.inputs)
        self._spare: set[int] = set()
        for step in reversed(plan.steps):
            if not step.node.definition.stateful and cells.keys().isdisjoint(step.inputs):
                self._spare.update(slot for slot in step.outputs if slot not in needed)
                if step.node.definition.forwards and step.outputs[0] in needed:  # one array must not come back as two
                    needed.add(step.inputs[0])
        self._legs = _legs(plan)
        for program, _ in self._legs:
            program[:] = [(*x[:4], [slot for slot in x[4] if slot in self._spare], x[5]) for x in program]

    def fits(self, run: PlanRun) -> bool:
        """A function may be given other variables."""
        return all(run.values[slot] is cell for slot, cell in self._fed_cells)

    def execute(self, run: PlanRun) -> Sequence[Array]:
        values, run.has_freed = run.values, True
        with Cell.lock:  # so that no other thread's update is taken for this run's
            run.held = {cell: cell.value for cell in self._variables}
            latest = run.held.copy()
            try:
                for program, writes in self._legs:
                    results = run.plan.execute(program, values)
                    for step in writes:
                        inputs = [values[slot] for slot in step.inputs]
                        after = inputs[0].value
                        for position, given in enumerate(inputs):
                            if type(given) is Cell:
                                inputs[position], latest[given] = latest[given], given.value
                        run.written[step.node] = inputs, after
            except BaseException:  # tuning may have had other values in the spare slots for a while
                values[:] = [FREED if slot in self._spare and x is not None else x for slot, x in enumerate(values)]
                raise
        run.has_ended_well = True
        return results

    def notes_of(self, run: PlanRun) -> list[Noted] | None:
        """What a watcher would have noted. None if the run has departed from the routine."""
        if not run.has_ended_well:
            return None
        noted, start = list[Noted](), 0
        for stop, event in self._events:
            if stop > start:
                noted.append(Stretch(run, start, stop))
                start = stop
            if not isinstance(event, _Update):
                noted.append(Derived(event, run))
                continue
            node, cell, gradient, kind = event
            inputs, after = run.written[node]
            if inputs[0] is None or inputs[0].shape != after.shape:
                return None
            noted.append(changed := Changed(node, cell, inputs[0], after, inputs, None, kind))
            if kind == "presumed":
                changed.gradient = dense(gradient, run.value)
            elif kind:
                changed.gradient = dense_gradient(run.value(gradient), changed)
        noted.append(Stretch(run, start, len(run.plan.steps)))
        return noted

    def losses_of(self, run: PlanRun) -> Iterator[list[Loss]]:
        for losses in self._losses:
            yield [Loss(total_of([*map(run.value, loss.targets)]), *loss[1:]) for loss in losses]
