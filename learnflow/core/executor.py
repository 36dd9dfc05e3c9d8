"""Run a graph: turn its nodes, once, into a flat list of kernels over numbered slots."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from operator import itemgetter
from typing import Any

import numpy as np

from learnflow.core import observer
from learnflow.core.context import observers, tuned
from learnflow.core.dispatch import run_kernel
from learnflow.core.graph import Operation
from learnflow.core.tensor import SymbolicTensor
from learnflow.core.variable import Cell
from learnflow.core.wording.failures import KERNEL_FAILURES, run_failure

# What each stateful node remembers between runs: a variable's cell, a random stream, a queue.
States = dict[Operation, dict[str, Any]]
# For each step: its kernel, what picks its inputs, where its result goes and as which dtype, and the slots to free.
Program = list[tuple[Callable[..., Any], Callable[..., Any], int | slice, Any, list[int], "Step"]]
FREED = object()  # in a slot after its last use; None is in one that has had no value yet


@dataclass(slots=True)
class Step:
    node: Operation
    kernel: Callable[..., Any]
    inputs: Sequence[int]
    outputs: range
    into: int | slice  # the outputs again: one slot for one array, or a stretch for a list
    numpy_dtype: np.dtype[Any] | None = None  # None where the result is stored as it is
    is_read: bool = False  # not the node's own work: it reads a 1.x variable for the node


class Plan:
    """Runs `nodes` in the order given. It takes one value for each feed and gives one for each fetch."""

    runs = 0
    written_out: Callable[[Sequence[Any]], Sequence[Any]] | None = None  # by tuning, once the plan has run often

    def __init__(
        self, nodes: Sequence[Operation], feeds: Sequence[SymbolicTensor], fetches: Sequence[SymbolicTensor],
        states: States,
    ) -> None:  # fmt: skip
        self.nodes, self.feeds, self.fetches, self.states = nodes, feeds, fetches, states
        self.slots = {id(tensor): slot for slot, tensor in enumerate(feeds)}
        self.start: list[Any] = [None] * len(feeds)  # the slots as each run finds them, with constants filled in
        # The slots that hold a 1.x variable's cell. It is read when an op uses it, not before.
        self.cells = {slot for slot, tensor in enumerate(feeds) if tensor.dtype.is_ref}
        self.steps: list[Step] = []
        for node in nodes:
            self._add(node)
        self.results = [self._value_slot(tensor, tensor.op) for tensor in fetches]
        self._take_results = _taker(self.results)
        self.program = self._with_last_uses(tuned.steps(self) if tuned.steps else self.steps)

    def run(self, feed_values: Sequence[Any]) -> Sequence[Any]:
        """Call this with NumPy's warnings off: `with np.errstate(all="ignore")`."""
        if observers:
            return observer.run_watched(self, feed_values)
        if self.written_out or (tuned.write_out and tuned.write_out(self)):
            return self.written_out(feed_values)  # type: ignore[misc]
        values = self.start.copy()
        values[: len(feed_values)] = feed_values
        return self.execute(self.program, values)

    def execute(self, program: Program, values: list[Any]) -> Sequence[Any]:
        asarray = np.asarray
        try:
            for kernel, take, into, numpy_dtype, dead, step in program:  # noqa: B007
                result = kernel(*take(values))
                values[into] = result if numpy_dtype is None else asarray(result, numpy_dtype)
                for slot in dead:
                    values[slot] = FREED
        except KERNEL_FAILURES as error:
            raise (error if step.is_read else run_failure(step.node, take(values), error)) from None
        return self._take_results(values)

    @cached_property
    def watched_programs(self) -> tuple[Program, Program]:
        """While somebody watches, no value is freed, so that they can look at any of them after the run."""
        brief, full = observer.watched_steps(self)
        return _program(brief), _program(full)

    def _add(self, node: Operation) -> None:
        op, inputs = node.definition, [self.slots[id(x)] for x in node.inputs]
        if not (op.forwards or self.cells.isdisjoint(inputs)):
            assigned = [node.layout[i] for i, parameter in enumerate(op.signature.inputs) if parameter.is_ref]
            for position, x in enumerate(node.inputs):
                if not (position in assigned or (op.takes_cells and x.dtype.is_ref)):
                    inputs[position] = self._value_slot(x, node)
        outputs = self._new_slots(len(node.outputs))
        for slot, tensor in enumerate(node.outputs, outputs.start):
            self.slots.setdefault(id(tensor), slot)  # a feed wins over the node's own result
            if tensor.dtype.is_ref or (op.forwards and inputs[0] in self.cells):
                self.cells.add(slot)
        if op.type == "Const":
            self.start[outputs[0]] = node.attrs["value"]
            return

        attrs = {**node.attrs, "state": self.states.setdefault(node, {"node": node})} if op.keeps_state else node.attrs
        if "unread" in op.attr_names:  # a loop need not keep values for a gradient that this run does not take
            attrs = {**attrs, "unread": [i for i, x in enumerate(node.outputs) if id(x) not in self._read]}
        if op.signature.gives_one_tensor and not (op.strict or op.signature.takes_lists):  # the kernel fits as it is
            numpy_dtype = None if outputs[0] in self.cells else node.outputs[0].dtype.numpy_dtype
            kernel = partial(op.kernel, **attrs) if attrs else op.kernel
            self.steps.append(Step(node, kernel, inputs, outputs, outputs[0], numpy_dtype))
        else:
            kernel = partial(run_kernel, node, attrs, [x.dtype for x in node.outputs])
            self.steps.append(Step(node, kernel, inputs, outputs, slice(outputs.start, outputs.stop)))

    def _value_slot(self, tensor: SymbolicTensor, reader: Operation) -> int:
        slot = self.slots[id(tensor)]
        if slot not in self.cells:
            return slot
        value = self._new_slots(1)
        self.steps.append(Step(reader, Cell.read, [slot], value, value[0], is_read=True))
        return value[0]

    def _new_slots(self, count: int) -> range:
        self.start += [None] * count
        return range(len(self.start) - count, len(self.start))

    @cached_property
    def _read(self) -> set[int]:
        return {id(x) for node in self.nodes for x in node.inputs} | set(map(id, self.fetches))

    def _with_last_uses(self, steps: Sequence[Step]) -> Program:
        """Free each value after its last use, so that a run holds little more than it needs."""
        program = _program(steps)
        dead_after = {slot: dead for _, _, _, _, dead, step in program for slot in (*step.inputs, *step.outputs)}
        for slot in dead_after.keys() - self.results:
            if self.start[slot] is None:
                dead_after[slot].append(slot)
        return program


def _program(steps: Sequence[Step]) -> Program:
    return [(s.kernel, _taker(s.inputs), s.into, s.numpy_dtype, [], s) for s in steps]


def _taker(slots: Sequence[int]) -> Callable[[list[Any]], Sequence[Any]]:
    """The function that picks these slots out of the values, always as a sequence."""
    if len(slots) > 1:
        return itemgetter(*slots)
    return itemgetter(slice(slots[0], slots[0] + 1) if slots else slice(0))
