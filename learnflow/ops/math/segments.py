"""Reductions over groups of rows, where each row carries the number of its group."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from learnflow.api.exports import export
from learnflow.core.dispatch import Op
from learnflow.core.dtypes import INDEX, NUMBERS, REALS, DType
from learnflow.core.graphs.scopes import name_scope
from learnflow.core.kinds import IntLike, TensorLike
from learnflow.core.tensor import Array, Tensor
from learnflow.core.values.convert import convert_to_tensor
from learnflow.core.values.shapes import Dims, compatible
from learnflow.ops.arrays import creation, gathering, joining, measuring, memory
from learnflow.ops.arrays.rows import combine_at
from learnflow.ops.math import arithmetic, casting, comparison, functions, reductions
from learnflow.ops.rules import known_int, require_rank


def _limits(numpy_dtype: np.dtype[Any]) -> Any:
    return (np.finfo if numpy_dtype.kind == "f" else np.iinfo)(numpy_dtype)


def _segments_shape(data: Tensor, segment_ids: Tensor, num_segments: Tensor) -> Dims:
    if data.dims is None or segment_ids.dims is None:
        return None
    if not compatible(data.dims[: len(segment_ids.dims)], segment_ids.dims):
        raise ValueError(
            f"Each row needs one segment id, but the data has the shape {data.dims} and the ids {segment_ids.dims}."
        )
    return (known_int(num_segments), *data.dims[len(segment_ids.dims) :])


def _unsorted(kind: str, ufunc: np.ufunc, start: Callable[[Any], Any], accepts: frozenset[DType], meaning: str) -> Op:
    def kernel(data: Array, segment_ids: Array, num_segments: Array) -> Array:
        if data.shape[: segment_ids.ndim] != segment_ids.shape:
            raise ValueError("The shapes differ.")
        shape = (num_segments.item(), *data.shape[segment_ids.ndim :])
        memory.require_room(shape, data.dtype)
        ids, width = segment_ids.reshape(-1), math.prod(shape[1:])
        rows = data.reshape(len(ids), width)
        if ids.size and ids.max() >= shape[0]:
            raise ValueError(f"There is a segment id {ids.max()}, but num_segments is {shape[0]}. Ids count from 0.")
        if ids.size and ids.min() < 0:  # a negative id drops its row
            ids, rows = ids[ids >= 0], rows[ids >= 0]
        output = np.full(shape, start(data.dtype), data.dtype)
        combine_at(ufunc, output, ids, rows)
        return output

    definition = Op(
        f"UnsortedSegment{kind}",
        "data: T, segment_ids: Tindices, num_segments: Tnumsegments -> output: T",
        kernel,
        meaning=meaning,
        shape=_segments_shape,
        T=accepts,
        Tindices=INDEX,
        Tnumsegments=INDEX,
    )
    definition.sources(
        lambda index, segment_ids: {"data": (*np.nonzero(np.atleast_1d(segment_ids == index[0])), *index[1:])}
    )

    def function(data: TensorLike, segment_ids: TensorLike, num_segments: IntLike, name: str | None = None) -> Tensor:
        return definition(data, segment_ids, num_segments, name=name)

    _export(function, f"unsorted_segment_{kind.lower()}", meaning)
    return definition


def _export(function: Callable[..., Tensor], name: str, meaning: str) -> None:
    function.__name__, function.__doc__ = name, meaning
    export(f"math.{name}", v1=name)(function)


UnsortedSegmentSum = _unsorted("Sum", np.add, lambda _: 0, NUMBERS, "Add up the rows that have the same segment id.")
UnsortedSegmentProd = _unsorted(
    "Prod", np.multiply, lambda _: 1, NUMBERS, "Multiply together the rows that have the same segment id."
)
UnsortedSegmentMax = _unsorted(
    "Max", np.maximum, lambda dtype: _limits(dtype).min, REALS, "The largest among the rows with the same segment id."
)
UnsortedSegmentMin = _unsorted(
    "Min", np.minimum, lambda dtype: _limits(dtype).max, REALS, "The smallest among the rows with the same segment id."
)


def _for_each_row(per_segment: Tensor, segment_ids: Tensor) -> Tensor:
    """What belongs to each row's segment, or zeros for a row that was dropped."""
    nothing = creation.zeros_like(reductions.Sum(per_segment, 0, keep_dims=True))
    return gathering.GatherV2(joining.concat([nothing, per_segment], 0), arithmetic.Maximum(segment_ids + 1, 0), 0)


UnsortedSegmentSum.gradient("data")(lambda grad, segment_ids: _for_each_row(grad, segment_ids))


@UnsortedSegmentProd.gradient("data")
def _(grad: Tensor, data: Tensor, segment_ids: Tensor, num_segments: Tensor) -> Tensor:
    # Each element gets the product of the others. Dividing it out of the whole would fail at zeros.
    is_zero = casting.cast(comparison.equal(data, 0), data.dtype)
    zero_count = _for_each_row(UnsortedSegmentSum(is_zero, segment_ids, num_segments), segment_ids)
    whole = _for_each_row(grad * UnsortedSegmentProd(data + is_zero, segment_ids, num_segments), segment_ids)
    return comparison.SelectV2(comparison.equal(zero_count, is_zero), whole / (data + is_zero), 0)


@UnsortedSegmentMax.gradient("data")
@UnsortedSegmentMin.gradient("data")
def _(grad: Tensor, data: Tensor, segment_ids: Tensor, num_segments: Tensor, output: Tensor) -> Tensor:
    wins = casting.cast(comparison.equal(data, _for_each_row(output, segment_ids)), grad.dtype)
    winners = arithmetic.Maximum(UnsortedSegmentSum(wins, segment_ids, num_segments), 1)
    return wins * _for_each_row(grad / winners, segment_ids)


def _sum_and_count(data: TensorLike, segment_ids: TensorLike, num_segments: IntLike) -> tuple[Tensor, Tensor]:
    data = convert_to_tensor(data)
    counts = UnsortedSegmentSum(creation.ones_like(data), segment_ids, num_segments)
    return UnsortedSegmentSum(data, segment_ids, num_segments), arithmetic.Maximum(counts, 1)


@export("math.unsorted_segment_mean", v1="unsorted_segment_mean")
def unsorted_segment_mean(
    data: TensorLike, segment_ids: TensorLike, num_segments: IntLike, name: str | None = None
) -> Tensor:
    """Average the rows that have the same segment id."""
    with name_scope(name, "UnsortedSegmentMean", [data, segment_ids]):
        return arithmetic.divide(*_sum_and_count(data, segment_ids, num_segments))


@export("math.unsorted_segment_sqrt_n", v1="unsorted_segment_sqrt_n")
def unsorted_segment_sqrt_n(
    data: TensorLike, segment_ids: TensorLike, num_segments: IntLike, name: str | None = None
) -> Tensor:
    """Add up the rows that have the same segment id, and divide by the square root of their number."""
    with name_scope(name, "UnsortedSegmentSqrtN", [data, segment_ids]):
        total, count = _sum_and_count(data, segment_ids, num_segments)
        return total / functions.sqrt(count)


def _sorted(kind: str, reduce: Callable[[Array, Array, Array], Array], meaning: str) -> Op:
    def kernel(data: Array, segment_ids: Array) -> Array:
        if segment_ids.size and (segment_ids[0] < 0 or (np.diff(segment_ids) < 0).any()):
            raise ValueError(f"The segment ids must rise from 0. Else use tf.math.unsorted_segment_{kind.lower()}.")
        ids, starts, counts = np.unique(segment_ids, return_index=True, return_counts=True)
        shape = (int(ids.max(initial=-1)) + 1, *data.shape[1:])
        memory.require_room(shape, data.dtype)
        output = np.full(shape, kind == "Prod", data.dtype)
        output[ids] = reduce(data, starts, counts.reshape(-1, *[1] * (data.ndim - 1)))
        return output

    def shape(data: Tensor, segment_ids: Tensor) -> Dims:
        rows = require_rank(segment_ids, 1, "segment_ids")
        if data.dims is not None and not compatible(data.dims[:1], rows):
            raise ValueError(f"Each row needs one segment id, but the shapes are {data.dims} and {rows}.")
        return None if data.dims is None else (None, *data.dims[1:])

    signature = "data: T, segment_ids: Tindices -> output: T"
    definition = Op(
        f"Segment{kind}", signature, kernel, meaning=meaning, shape=shape, strict=True, T=NUMBERS, Tindices=INDEX
    )
    definition.sources(lambda index, segment_ids: {"data": (np.flatnonzero(segment_ids == index[0]), *index[1:])})

    def function(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
        return definition(data, segment_ids, name=name)

    _export(function, f"segment_{kind.lower()}", meaning)
    return definition


def _like_unsorted(unsorted: Op, verb: str, ufunc: np.ufunc) -> None:
    definition = _sorted(
        unsorted.type.removeprefix("UnsortedSegment"),
        lambda data, starts, counts: ufunc.reduceat(data, starts),
        f"{verb} each run of rows that have the same segment id.",
    )
    rule = unsorted.gradient_rules[0]
    definition.gradient("data")(
        lambda call, grad, output: rule(call, grad=grad, num_segments=measuring.size_along(output, 0))
    )


_like_unsorted(UnsortedSegmentSum, "Add up", np.add)
_like_unsorted(UnsortedSegmentProd, "Multiply together", np.multiply)
_like_unsorted(UnsortedSegmentMax, "The largest in", np.maximum)
_like_unsorted(UnsortedSegmentMin, "The smallest in", np.minimum)
SegmentMean = _sorted(
    "Mean",
    lambda data, starts, counts: np.add.reduceat(data, starts) / counts,
    "Average each run of rows that have the same segment id.",
)


@SegmentMean.gradient("data")
def _(grad: Tensor, data: Tensor, segment_ids: Tensor) -> Tensor:
    counts = _sum_and_count(data, segment_ids, measuring.size_along(grad, 0))[1]
    return _for_each_row(grad / counts, segment_ids)
