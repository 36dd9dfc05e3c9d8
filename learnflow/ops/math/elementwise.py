"""Declare ops that work element by element. Undoing a broadcast in a gradient happens here, and only here."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

from learnflow.core.dispatch import Op
from learnflow.core.dtypes import DType
from learnflow.core.kinds import TensorLike
from learnflow.core.op import OPS, Call
from learnflow.core.tensor import EagerTensor, Tensor
from learnflow.core.values.shapes import Dims
from learnflow.ops.rules import broadcast_inputs


class ElementwiseOp(Op):
    """Its gradient rules are written as for single real numbers."""

    def __init__(
        self, type_name: str, signature: str, kernel: Callable[..., Any], meaning: str = "", **options: Any
    ) -> None:
        super().__init__(
            type_name, signature, kernel, meaning=meaning, shape=broadcast_inputs, elementwise=True, **options
        )

    def input_gradients(self, call: Call, grads: Sequence[Any], wanted: Sequence[bool]) -> Sequence[Any]:
        # For complex numbers, TensorFlow's gradient is grad times the conjugate of the derivative.
        if grads[0].dtype.is_complex and call.inputs[-1].dtype.is_complex:
            results = super().input_gradients(call, [OPS["Conj"](grads[0])], wanted)
            results = [None if result is None else OPS["Conj"](result) for result in results]
        else:
            results = Op.input_gradients(self, call, grads, wanted)  # quicker than by super()
        if len(results) == 1:
            return results
        x, y = call.inputs[0], call.inputs[-1]
        if len(results) == 2 and type(x) is type(y) is EagerTensor:  # the usual case, in which a small op's time counts
            first, second = x.array.shape, y.array.shape
            of_x, of_y = results
            return results if first == second else [
                None if of_x is None else unbroadcast(of_x, x, [second]),
                None if of_y is None else unbroadcast(of_y, y, [first]),
            ]  # fmt: skip
        shapes, summed = [x.dims for x in call.inputs], list(results)
        if shapes.count(shapes[0]) == len(shapes) and shapes[0] is not None and None not in shapes[0]:
            return results
        for position, x in enumerate(call.inputs):
            if summed[position] is not None:
                partners = [shapes[place] for place, other in enumerate(call.inputs) if other is not x]
                summed[position] = unbroadcast(summed[position], x, partners)
        return summed


def unary(type_name: str, kernel: Callable[..., Any], accepts: frozenset[DType], meaning: str) -> Op:
    return ElementwiseOp(type_name, "x: T -> y: T", kernel, meaning, T=accepts)


def binary(type_name: str, kernel: Callable[..., Any], accepts: frozenset[DType], meaning: str) -> Op:
    return ElementwiseOp(type_name, "x: T, y: T -> z: T", kernel, meaning, T=accepts)


def of_one(op: Op, default_name: str | None = None) -> Callable[..., Tensor]:
    """The public function of an op with one input, x."""

    def function(x: TensorLike, name: str | None = None) -> Tensor:
        return op(x, name=name or default_name)

    return _documented(function, op)


def of_two(op: Op, default_name: str | None = None) -> Callable[..., Tensor]:
    """The public function of an op with two inputs, x and y."""

    def function(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
        return op(x, y, name=name or default_name)

    return _documented(function, op)


def _documented(function: Callable[..., Tensor], op: Op) -> Callable[..., Tensor]:
    function.__doc__ = op.meaning
    function.__name__ = function.__qualname__ = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", op.type).lower()
    return function


def unbroadcast(grad: Tensor, x: Tensor, partners: Sequence[Dims]) -> Tensor:
    """An element that was stretched over many places gets the sum of their gradients.

    `partners` are the shapes that x was broadcast against.
    """
    dims = x.dims
    axes = _stretched_axes(dims, partners)
    if dims is None or axes is None:  # only the run can tell
        shape = OPS["Shape"](x)
        return OPS["Reshape"](OPS["Sum"](grad, OPS["BroadcastGradientArgs"](shape, OPS["Shape"](grad))[0]), shape)
    if not axes:
        return grad
    added = max(map(len, partners)) - len(dims)  # type: ignore[arg-type]
    if added <= 0 or len(axes) == added:
        return OPS["Sum"](grad, axes, keep_dims=added <= 0)
    return OPS["Sum"](OPS["Sum"](grad, axes, keep_dims=True), list(range(added)))


def _stretched_axes(dims: Dims, partners: Sequence[Dims]) -> list[int] | None:
    if dims is None or None in partners:
        return None
    if len(partners) == 1 and None not in dims:  # the usual cases: against a scalar, or a bias against a batch
        partner = partners[0] or ()
        added = len(partner) - len(dims)
        if (partner[added:] == dims) if added >= 0 else (dims[-added:] == partner):
            return list(range(added))
    columns = list(zip_longest(*(reversed(shape or ()) for shape in (dims, *partners)), fillvalue=1))[::-1]
    added, axes = len(columns) - len(dims), []
    for axis, (size, *others) in enumerate(columns):
        meets_more = any(other != 1 for other in others)
        if size is None and meets_more:
            return None  # it may turn out to be 1
        if axis < added or (size == 1 and meets_more):
            axes.append(axis)
    return axes
