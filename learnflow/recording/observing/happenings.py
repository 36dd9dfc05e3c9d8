"""What a watcher notes while the program runs. These only point at the engine's own objects, so they are cheap.

A tensor never changes. So a run of a graph is noted as its list of values, and is spelled out op by op only if that
turns out to be needed: for the last step, or to find where a nan began.
"""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from learnflow.core.executor import FREED, Plan
from learnflow.core.graph import Operation
from learnflow.core.observer import Derivation
from learnflow.core.op import Call
from learnflow.core.tensor import Array, Tensor
from learnflow.core.tuning.eager import QUIET
from learnflow.core.variable import Cell
from learnflow.core.wording.source import SourceLine
from learnflow.ops.arrays.indexed_slices import IndexedSlices
from learnflow.ops.arrays.rows import combine_at

if TYPE_CHECKING:
    from learnflow.recording.observing.places import Place
    from learnflow.recording.observing.plan_notes import PlanNotes
    from learnflow.recording.observing.routines import Routine

_serials = itertools.count(1)


class PlanRun:
    """One run of a graph. Its nodes may run again, so a value belongs to a node and a run together."""

    def __init__(self, plan: Plan, notes: PlanNotes, values: list[Any], scope: str, depth: int, place: Place) -> None:
        self.plan, self.notes, self.values, self.scope, self.place = plan, notes, values, scope, place
        self.depth = depth  # how many loops and branches of a graph it is inside
        self.serial, self.time = next(_serials), time.time()
        self.timings: dict[Call, tuple[float, float]] = {}  # the seconds that a node took, and when it ended
        self.written: dict[Operation, tuple[Sequence[Any], Any]] = {}  # a writing node's inputs, and its result
        self.held: dict[Cell, object] = {}  # each variable as the run found it
        self.steps_noted = self.derivations_noted = 0
        self.came_round = False  # it is like the run that made the last update
        self.changes: list[Changed] = []  # only of such a run, which may become the model of a routine
        self.routine: Routine | None = None  # if it runs by one, and so is not watched
        self.has_ended_well = self.has_freed = False  # only for such a run

    def value(self, tensor: object) -> object:
        slot = self.plan.slots.get(id(tensor))
        if slot is None:
            return self.notes.cell_outside(self.plan, tensor)
        if self.values[slot] is FREED:
            self.restore()
        return self.values[slot]

    def steps_done(self) -> int:
        """Of a run that may have failed: how many of its steps are known to have run."""
        for count, step in enumerate(self.plan.steps):
            is_unwritten = step.node.definition.writes and not step.is_read and step.node not in self.written
            if is_unwritten or any(self.values[slot] is None for slot in step.outputs):
                return count
        return len(self.plan.steps)

    def restore(self) -> None:
        """Work the freed values out again. Their kernels have no state, so they give what they gave before."""
        values = self.values
        for step in self.plan.steps if self.has_freed else ():
            if freed := [slot for slot in step.outputs if values[slot] is FREED]:
                result = QUIET.copy().run(step.kernel, *[values[slot] for slot in step.inputs])
                result = result if step.numpy_dtype is None else np.asarray(result, step.numpy_dtype)
                results = result if type(step.into) is slice else [result]
                for slot in freed:
                    values[slot] = results[slot - step.outputs.start]
        self.has_freed = False


def eager_value(tensor: object) -> object:
    return getattr(tensor, "array", None)


class Ran(NamedTuple):
    """An op ran."""

    call: Call
    inputs: Sequence[object]  # arrays and cells
    outputs: Sequence[object]  # for an op that writes, the variable's new value
    seconds: float  # 0 if it was not timed
    time: float
    scope: str  # what stands before the op's name
    line: SourceLine
    phase: str
    gradient_of: Call | None
    device: str
    before: Sequence[object] | None  # for an op that writes: its inputs, with what each cell held
    run: PlanRun | None = None
    depth: int = 0


class Stretch(NamedTuple):
    """Some steps of a plan ran, one after the other."""

    run: PlanRun
    start: int
    stop: int

    def ops(self) -> Iterator[Ran]:
        run, values = self.run, self.run.values
        run.restore()
        for step in run.plan.steps[self.start : self.stop]:
            if step.is_read:
                continue
            node, before = step.node, None
            outputs = [values[slot] for slot in step.outputs]
            if node in run.written:
                before, after = run.written[node]
                outputs = [after]
            outputs = [run.held.get(x, x.value) if type(x) is Cell else x for x in outputs]
            yield Ran(
                node, [values[slot] for slot in step.inputs], outputs, *run.timings.get(node, (0.0, run.time)),
                run.scope, node.line, node.phase, node.gradient_of, node.device, before, run, run.depth,
            )  # fmt: skip


class Derived(NamedTuple):
    """Gradients were worked out."""

    derivation: Derivation
    run: PlanRun | None

    def value(self, tensor: object) -> object:
        """The array or cell of any of its tensors; None if that was not worked out."""
        return self.run.value(tensor) if self.run else eager_value(tensor)

    def dense(self, gradient: Tensor | IndexedSlices | None) -> Array | None:
        return dense(gradient, self.run.value if self.run else eager_value)


def dense(gradient: Tensor | IndexedSlices | None, value: Callable[[object], object]) -> Array | None:
    if not isinstance(gradient, IndexedSlices):
        return _array(value(gradient))
    rows, indices, shape = (_array(value(x)) for x in (gradient.values, gradient.indices, gradient.dense_shape))
    return None if rows is None or indices is None or shape is None else spread(rows, indices, shape.tolist())


def _array(value: object) -> Array | None:
    return value if isinstance(value, np.ndarray) else None


def spread(rows: Array, indices: Array, shape: Sequence[int]) -> Array:
    """A sparse gradient with zeros in the rows that it does not name."""
    whole = np.zeros(shape, rows.dtype)
    combine_at(np.add, whole, indices, rows)
    return whole


@dataclass(slots=True, eq=False)
class Changed:
    """The op just before this trained a variable."""

    call: Call
    cell: Cell
    before: Array
    after: Array
    inputs: Sequence[Any] = ()  # the op's, with what each variable held before
    gradient: Array | None = None
    gradient_kind: str = ""  # see UpdateDetail
    gradient_tensor: Tensor | IndexedSlices | None = None  # what `gradient` was read from


Noted = Ran | Stretch | Derived | Changed
Happening = Ran | Derived | Changed


def spelled_out(noted: Iterable[Noted]) -> list[Happening]:
    return [one for item in noted for one in (item.ops() if isinstance(item, Stretch) else [item])]
