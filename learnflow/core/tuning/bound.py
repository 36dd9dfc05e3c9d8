"""On small arrays a kernel spends most of its time on its settings. In a graph they are known, so that is done once.

Each binder gets a node and the arrays of its constant inputs, and gives a function of the other inputs, or None.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter

import numpy as np

from learnflow.core.executor import Step
from learnflow.core.graph import Operation
from learnflow.core.tensor import Array
from learnflow.core.tuning.large_arrays import LARGE
from learnflow.core.tuning.products import dot
from learnflow.core.values.shapes import element_count

Kernel = Callable[..., object]


def _product(node: Operation) -> Kernel | None:
    if any(x.ndim != 2 for x in node.inputs):
        return None
    match node.argument("transpose_a"), node.argument("transpose_b"):
        case False, False:
            return dot
        case False, True:
            return lambda a, b: dot(a, b.T)
        case True, False:
            return lambda a, b: dot(a.T, b)
    return None


def _total(node: Operation, axes: Array) -> Kernel | None:
    along, keeps = tuple(axes.ravel().tolist()), node.argument("keep_dims")
    if not (along and node.inputs[0].dims):
        return None
    total = partial(np.add.reduce, axis=along[0] if len(along) == 1 else along, keepdims=keeps)
    if node.type == "Sum":
        return total
    count = (element_count(node.inputs[0].dims) or 0) // (element_count(node.outputs[0].dims) or 1)
    return lambda x: total(x) / count


def _bias(node: Operation) -> Kernel | None:
    if node.argument("data_format") != "NHWC" or node.inputs[0].ndim != 2:
        return None
    return np.add if node.type == "BiasAdd" else np.add.reduce


def _relu(node: Operation) -> Kernel:
    zero = np.zeros((), node.outputs[0].dtype.numpy_dtype)  # NumPy would make this of a 0 at every call
    if node.type == "Relu":
        return lambda x: np.maximum(x, zero)
    return lambda grad, x: grad * np.greater(x, zero)


def _part(node: Operation, *bounds: Array) -> Kernel | None:
    class Asked:
        def __getitem__(self, index: object) -> object:
            return index

    return itemgetter(node.definition.kernel(Asked(), *bounds, **node.attrs))


def _squashing(node: Operation) -> Kernel:
    """The plain kernels' arithmetic, in the same order, but in place and with a 1 that need not be converted."""
    one = np.ones((), node.outputs[0].dtype.numpy_dtype)

    def sigmoid(x: Array) -> Array:
        y = np.negative(x)
        return np.divide(one, np.add(np.exp(y, y), one, y), y)

    def through_sigmoid(y: Array, dy: Array) -> Array:
        result = dy * y
        return np.multiply(result, np.subtract(one, y), result)

    def through_tanh(y: Array, dy: Array) -> Array:
        slope = y * y
        return dy * np.subtract(one, slope, slope)

    return sigmoid if node.type == "Sigmoid" else through_sigmoid if node.type == "SigmoidGrad" else through_tanh


def _repeated_bias(node: Operation) -> Kernel:
    """In a loop the same bias comes at every turn. NumPy adds it three times as quickly once it has the full shape."""
    plain = partial(node.definition.kernel, **node.attrs)
    last: tuple[Array | None, Array | None] = None, None

    def add(value: Array, bias: Array) -> Array:
        nonlocal last
        seen, spread = last
        if bias is not seen or value.size >= LARGE:
            last = bias, None
            return plain(value, bias)
        if spread is None or spread.shape != value.shape:
            last = bias, (spread := plain(np.full(value.shape, -0.0, value.dtype), bias))  # -0.0 + x is x to the bit
        return value + spread

    return add


def _sum_of_two(node: Operation) -> Kernel | None:
    plain = node.definition.kernel
    return (lambda x, y: x + y if x.shape == y.shape else plain([x, y])) if len(node.inputs) == 2 else None


# These serve floats of any size, as where the batch size is None. All their inputs may change.
_BINDERS_FOR_ANY_SIZE: dict[str, Callable[[Operation], Kernel | None]] = {
    "Sigmoid": _squashing,
    "SigmoidGrad": _squashing,
    "TanhGrad": _squashing,
    "BiasAdd": _repeated_bias,
    "AddN": _sum_of_two,
}
# These serve small floats. Beside each is how many of the inputs, from the first, may change from run to run.
_BINDERS: dict[str, tuple[int, Callable[..., Kernel | None]]] = {
    "MatMul": (2, _product),
    "Sum": (1, _total),
    "Mean": (1, _total),
    "BiasAdd": (2, _bias),
    "BiasAddGrad": (1, _bias),
    "Relu": (1, _relu),
    "ReluGrad": (2, _relu),
    "StridedSlice": (1, _part),
}


def bound_kernel(step: Step, constants: Sequence[Array | None]) -> tuple[Kernel, int] | None:
    """A quicker kernel for this step, with how many of the step's inputs it takes. `constants` has a value a slot."""
    node = step.node
    if step.is_read or step.numpy_dtype is None or step.numpy_dtype.char not in "fd":
        return None
    if node.type in _BINDERS:
        changing, binder = _BINDERS[node.type]
        settings = [constants[slot] for slot in step.inputs[changing:]]
        are_small = all(0 < (element_count(x.dims) or 0) < LARGE for x in (*node.inputs[:changing], *node.outputs))
        if are_small and all(x is not None for x in settings) and (kernel := binder(node, *settings)):
            return kernel, changing
    if node.type in _BINDERS_FOR_ANY_SIZE and all(x.dims for x in node.inputs):  # NumPy cannot write into a scalar
        kernel = _BINDERS_FOR_ANY_SIZE[node.type](node)
        return (kernel, len(step.inputs)) if kernel else None
    return None
