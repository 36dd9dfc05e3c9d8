"""Work that a plan need not repeat: some results never change, and others only when a shape does."""

from __future__ import annotations

from collections.abc import Callable
from operator import is_, itemgetter
from typing import Any

import numpy as np

from learnflow.core.executor import Plan, Step
from learnflow.core.graph import Operation
from learnflow.core.tensor import Array
from learnflow.core.tuning.eager import QUIET
from learnflow.core.tuning.rewrites import join_small_updates, pool_before_relu
from learnflow.core.variable import Cell
from learnflow.core.wording.failures import KERNEL_FAILURES, check_shapes

_MEASURING_OPS = ("Shape", "Size", "Rank")
_MOST_ELEMENTS_KEPT = 4096

# Linux's allocator hands freed memory back to the system after each run, and getting it again is slow. Once
# it has freed one large block, it keeps up to twice that much. This block is never written, so it costs nothing.
np.empty(30 * 2**20, np.uint8)


def quick_steps(plan: Plan) -> list[Step]:
    """The steps that every run must take. What the others give is put into `plan.start`, once and for all."""
    settled = {slot for slot, value in enumerate(plan.start) if value is not None}
    steady = set(settled)  # the slots whose arrays depend only on constants and shapes
    changing = []
    for step in plan.steps:
        node, gives_cell = step.node, not plan.cells.isdisjoint(step.outputs)
        if not step.is_read:
            op = node.definition
            is_simple = op.signature.gives_one_tensor and not (op.stateful or gives_cell)
            checks_values = op.strict and not all(x.dtype.is_floating for x in node.inputs)  # such as an axis
            if op.signature.takes_lists and is_simple and not checks_values:
                step.kernel, step.into = _given_its_lists(node), step.outputs[0]
                step.kernel = _checked_once_for_each_shape(node, step.kernel) if op.strict else step.kernel
                step.numpy_dtype = node.outputs[0].dtype.numpy_dtype
            if settled.issuperset(step.inputs) and _never_changes(node, gives_cell) and _settle(step, plan.start):
                settled.update(step.outputs)
                steady.update(() if gives_cell else step.outputs)
                continue
            if node.type == "ReadVariableOp":
                step.kernel, step.numpy_dtype = Cell.read, None
            elif node.type == "ZerosLike" and step.numpy_dtype is not None:  # a loop's gradient has one at each turn
                step.kernel, step.numpy_dtype = _once_for_each_shape(step.kernel, step.numpy_dtype), None
            is_measuring = node.type in _MEASURING_OPS
            is_steady = step.inputs and steady.issuperset(step.inputs) and not gives_cell and _can_remember(node)
            if is_measuring or is_steady:
                once = _once_for_each_shape if is_measuring else _once_for_same_inputs
                step.kernel, step.numpy_dtype = once(step.kernel, step.numpy_dtype), None
                steady.update(step.outputs)
        changing.append(step)
    return join_small_updates(pool_before_relu(plan, changing))


def _given_its_lists(node: Operation) -> Callable[..., Any]:
    """The kernel of an op such as concat, with less around it than `run_kernel` has."""
    kernel, arranged, attrs = node.definition.kernel, itemgetter(*node.layout), node.attrs
    if len(node.layout) == 1:
        return lambda *inputs: kernel([*inputs], **attrs)
    return lambda *inputs: kernel(*arranged([*inputs]), **attrs)


def _checked_once_for_each_shape(node: Operation, kernel: Callable[..., Any]) -> Callable[..., Any]:
    """The shape rule of an op such as einsum costs more than a small product does."""
    last = None

    def checked(*inputs: Array) -> Any:
        nonlocal last
        if (shapes := [x.shape for x in inputs]) != last:
            check_shapes(node, inputs)
            last = shapes
        return kernel(*inputs)

    return checked


def _settle(step: Step, start: list[Any]) -> bool:
    try:
        result = QUIET.copy().run(step.kernel, *[start[slot] for slot in step.inputs])
    except KERNEL_FAILURES:
        return False  # the error belongs to the run
    start[step.into] = result if step.numpy_dtype is None else np.asarray(result, step.numpy_dtype)
    return True


def _never_changes(node: Operation, gives_cell: bool) -> bool:
    """Whether equal inputs give an equal result, and one that is cheap to keep: a variable's cell, or a few numbers."""
    op = node.definition
    if op.stateful:
        return op.type in ("VariableV2", "VarHandleOp")
    return op.type == "NoOp" or (op.signature.gives_one_tensor and (gives_cell or node.outputs[0].known is not None))


def _can_remember(node: Operation) -> bool:
    has_numbers = all(x.dtype.is_integer or x.dtype.is_floating for x in node.outputs)
    return has_numbers and not (node.definition.stateful or node.definition.takes_cells)


def _once_for_each_shape(kernel: Callable[..., Any], numpy_dtype: Any) -> Callable[..., Any]:
    """For an op that looks only at a shape: the very same array comes back for as long as that stays."""
    last: Any = None, None

    def measure(value: Any) -> Any:
        nonlocal last
        shape, result = last
        if value.shape != shape:
            result = np.asarray(kernel(value), numpy_dtype)
            if result.size <= _MOST_ELEMENTS_KEPT:
                last = value.shape, result
        return result

    return measure


def _once_for_same_inputs(kernel: Callable[..., Any], numpy_dtype: Any) -> Callable[..., Any]:
    """For an op on measurements. Arrays never change, so the very same inputs mean the same result."""
    last: Any = (), None

    def remembered(*inputs: Any) -> Any:
        nonlocal last
        last_inputs, result = last
        if result is None or False in map(is_, inputs, last_inputs):
            result = kernel(*inputs) if numpy_dtype is None else np.asarray(kernel(*inputs), numpy_dtype)
            arrays = (*inputs, *result) if numpy_dtype is None else (*inputs, result)
            if all(array.size <= _MOST_ELEMENTS_KEPT for array in arrays):
                last = inputs, result
        return result

    return remembered
