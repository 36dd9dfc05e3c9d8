"""Putting tensors together and taking them apart: stack, unstack, concat and split."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import accumulate, pairwise
from numbers import Integral
from typing import Any

import numpy as np

from learnflow.api.exports import export
from learnflow.core.dispatch import op
from learnflow.core.dtypes import INDEX
from learnflow.core.graphs.folding import known_ints
from learnflow.core.kinds import Axis, ShapeLike, TensorLike, TensorList
from learnflow.core.tensor import Array, Operand, Tensor
from learnflow.core.values.arrays import to_array
from learnflow.core.values.convert import convert_to_tensor
from learnflow.core.values.shapes import Dimension, Dims, compatible, merge_dims
from learnflow.ops.arrays import basic, creation, measuring
from learnflow.ops.rules import checked_axis, known_int, require_rank, unknown_sizes


def _with_size(dims: tuple[int | None, ...], axis: int, size: int | None) -> tuple[int | None, ...]:
    return (*dims[:axis], size, *dims[axis + 1 :])


def _how_to_join(values: list[Tensor]) -> str:
    """Advice for tensors that differ along exactly one axis."""
    shapes = [value.dims for value in values if value.dims is not None]
    if len(set(map(len, shapes))) > 1:
        return "\nThey do not even have the same number of axes."
    axes = [axis for axis, sizes in enumerate(zip(*shapes, strict=True)) if len({*sizes} - {None}) > 1]
    return f"\nThey can be joined end to end: tf.concat(values, axis={axes[0]})." if len(axes) == 1 else ""


@op("Pack", "values: N*T -> output: T", moves="values")
def Pack(values: list[Array], *, axis: int = 0) -> Array:
    """Stack tensors of one shape along a new axis."""
    if axis == 0 and values[0].dtype != object:
        return np.array(values)  # the same result as np.stack, and several times quicker for small tensors
    return np.stack(values, axis)


@Pack.shape
def _(values: list[Tensor], axis: int) -> Dims:
    dims: Dims = None
    for value in values:
        if not compatible(dims, value.dims):
            raise ValueError(
                f"Stacked tensors must all have one shape, but {dims} meets {value.dims}.{_how_to_join(values)}"
            )
        dims = merge_dims(dims, value.dims)
    if dims is None:
        return None
    axis = checked_axis(axis, len(dims) + 1, dims)
    return (*dims[:axis], len(values), *dims[axis:])


Pack.gradient("values")(lambda grad, values, axis: Unpack(grad, num=len(values), axis=axis))


@export("stack", "parallel_stack")
def stack(values: TensorList | TensorLike, axis: int = 0, name: str | None = "stack") -> Tensor:
    """Join tensors of one shape along a new axis: n tensors of shape (a, b) give (n, a, b) for axis 0.

    Args:
        values: A list of tensors, all of one shape and dtype.
        axis: Where the new axis goes.

    >>> print(tf.stack([[1, 2, 3], [4, 5, 6]], axis=1).numpy())
    [[1 4]
     [2 5]
     [3 6]]
    """
    if axis == 0 and not (isinstance(values, (list, tuple)) and values and isinstance(values[0], Tensor)):
        return convert_to_tensor(values, name=name)
    values = list(values)  # type: ignore[arg-type]
    if (rank := getattr(values[0], "ndim", None)) is not None and axis:
        checked_axis(axis, rank + 1)
    return Pack(values, axis=int(axis), name=name)


@op("Unpack", "value: T -> output: num*T", moves="value")
def Unpack(value: Array, *, num: int, axis: int = 0) -> list[Array]:
    """Cut a tensor into its slices along one axis, which disappears."""
    if value.shape[axis] != num:
        raise ValueError("The number of slices differs.")
    rows = np.moveaxis(value, axis, 0) if axis else value
    return [rows[i, ...] for i in range(num)]


@Unpack.shape
def _(value: Tensor, num: int, axis: int) -> Dims:
    if value.dims is None:
        return None
    axis = checked_axis(axis, len(value.dims), value.dims)
    if value.dims[axis] not in (num, None):
        raise ValueError(f"Axis {axis} of the shape {value.dims} has {value.dims[axis]} slices, not {num}.")
    return (*value.dims[:axis], *value.dims[axis + 1 :])


Unpack.gradient("value")(lambda grads, output, axis: Pack(creation.zeros_where_none(grads, output), axis=axis))


@export("unstack")
def unstack(value: TensorLike, num: int | None = None, axis: int = 0, name: str | None = "unstack") -> list[Tensor]:
    """The list of slices along `axis`. It undoes `stack`.

    Args:
        value: The tensor to take apart.
        num: The number of slices, if the shape does not tell it.
        axis: The axis that disappears.

    >>> top, bottom = tf.unstack([[1, 2], [3, 4]])
    >>> print(bottom.numpy())
    [3 4]
    """
    value = convert_to_tensor(value)
    if num is None and value.dims is not None:
        num = value.dims[checked_axis(axis, len(value.dims), value.dims)]
    if num is None:
        raise ValueError(
            f"The size of axis {axis} in the shape {value.shape} is not known. Say how many slices with num=."
        )
    return Unpack(value, num=int(num), axis=int(axis), name=name)


@op("ConcatV2", "values: N*T, axis: Tidx -> output: T", moves="values", Tidx=INDEX)
def ConcatV2(values: list[Array], axis: Array) -> Array:
    """Join tensors end to end along an axis that they already have."""
    return np.concatenate(values, axis.item())


@ConcatV2.shape
def _(values: list[Tensor], axis: Tensor) -> Dims:
    shapes, along = [value.dims for value in values if value.dims is not None], known_int(axis)
    if not shapes or along is None:
        return unknown_sizes(shapes[0] if shapes else None)
    if () in shapes:
        raise ValueError("A scalar has no axis to be joined along." + "\nUse tf.stack(values)." * (not any(shapes)))
    along = checked_axis(along, len(shapes[0]), shapes[0])
    others = [_with_size(dims, along, None) if len(dims) == len(shapes[0]) else dims for dims in shapes]
    for dims, rest in zip(shapes, others, strict=True):
        if not compatible(others[0], rest):
            raise ValueError(
                f"To be joined along axis {along}, the shapes {shapes[0]} and {dims} must agree on every other axis."
                + _how_to_join(values)
            )
    sizes: list[Any] = [dims[along] for dims in shapes]
    total = None if None in sizes or len(shapes) < len(values) else sum(sizes)
    return _with_size(reduce(merge_dims, others), along, total)  # type: ignore[arg-type]


@ConcatV2.gradient("values")
def _(grad: Tensor, values: list[Tensor], axis: Tensor) -> list[Tensor]:
    along = known_int(axis)
    sizes = [measuring.Shape(x)[axis] if along is None else measuring.size_along(x, along) for x in values]
    return SplitV(grad, sizes, axis if along is None else along, num_split=len(values))


@export("concat")
def concat(values: TensorList | TensorLike, axis: Axis, name: str | None = "concat") -> Tensor:
    """Join tensors end to end along an axis that they have: (a, b) and (c, b) give (a + c, b) for axis 0.

    Args:
        values: A list of tensors whose shapes differ at most along `axis`.
        axis: The axis that grows.

    >>> print(tf.concat([[1, 2], [3, 4, 5]], axis=0).numpy())
    [1 2 3 4 5]
    """
    if isinstance(values, Integral):
        raise ValueError("The tensors come first: tf.concat([a, b], axis). Before TensorFlow 1.0 the axis did.")
    if not isinstance(values, (list, tuple)):
        values = [values]
    if len(values) != 1:
        return ConcatV2(values, axis, name=name)
    # No op will look at the axis, which in tf.concat(a, b) is the second tensor.
    dims, dtype = (axis.dims, axis.dtype) if isinstance(axis, Operand) else (np.shape(axis), to_array(axis)[1])
    if dims or not dtype.is_integer:
        error = TypeError if isinstance(axis, float) else ValueError
        raise error("The axis of tf.concat is one whole number.")
    return basic.identity(values[0], name)


@lru_cache(maxsize=256)
def _places_of_parts(dims: tuple[int, ...], axis: int, sizes: int | tuple[int, ...]) -> list[tuple[slice, ...]]:
    """`sizes` may be a number of equal parts. It is remembered, as a recurrent cell cuts alike at every time step."""
    axis = checked_axis(axis, len(dims), dims)
    known: list[Any] = _equal_sizes(dims, axis, sizes) if isinstance(sizes, int) else _listed_sizes(dims, axis, sizes)
    return [(*[slice(None)] * axis, slice(*ends)) for ends in pairwise(accumulate(known, initial=0))]


def _equal_sizes(dims: tuple[int | None, ...], axis: int, count: int) -> list[int | None]:
    size = dims[axis]
    if count < 1 or (size or 0) % count:
        raise ValueError(
            f"Axis {axis} of the shape {dims} has size {size}, which does not divide into {count} equal parts.\n"
            "Parts of unequal size are asked for with a list of sizes."
        )
    return [None if size is None else size // count] * count


def _listed_sizes(dims: tuple[int | None, ...], axis: int, sizes: Sequence[int | None]) -> list[int | None]:
    size, rest = dims[axis], None
    if size is not None and None not in sizes:
        rest = size - sum(part for part in sizes if part is not None and part != -1)
        if rest < 0 or sizes.count(-1) > 1 or (rest and -1 not in sizes) or any((part or 0) < -1 for part in sizes):
            raise ValueError(
                f"The sizes {list(sizes)} must add up to {size}, the size of axis {axis} in the shape {dims}.\n"
                "One of them may be -1, which means 'the rest'."
            )
    return [rest if part == -1 else part for part in sizes]


@op("Split", "split_dim: int32, value: T -> output: num_split*T", moves="value")
def Split(split_dim: Array, value: Array, *, num_split: int) -> list[Array]:
    """Cut a tensor into equal parts along one axis, which stays."""
    return [value[place] for place in _places_of_parts(value.shape, split_dim.item(), int(num_split))]


@op("SplitV", "value: T, size_splits: Tlen, split_dim: int32 -> output: num_split*T", moves="value", Tlen=INDEX)
def SplitV(value: Array, size_splits: Array, split_dim: Array, *, num_split: int) -> list[Array]:
    """Cut a tensor into parts of the given sizes along one axis, which stays."""
    if size_splits.shape != (num_split,):
        raise ValueError(f"{num_split} sizes are needed, one for each part.")
    return [value[place] for place in _places_of_parts(value.shape, split_dim.item(), tuple(size_splits.tolist()))]


def _part_shapes(
    value: Tensor, split_dim: Tensor, num_split: int, listed: Sequence[int | None] | None
) -> Dims | list[Dims]:
    dims, axis = value.dims, known_int(split_dim)
    if dims is None or axis is None:
        return unknown_sizes(dims)
    axis = checked_axis(axis, len(dims), dims)
    sizes = _equal_sizes(dims, axis, num_split) if listed is None else _listed_sizes(dims, axis, listed)
    return [_with_size(dims, axis, size) for size in sizes]


@SplitV.shape
def _(value: Tensor, size_splits: Tensor, split_dim: Tensor, num_split: int) -> Dims | list[Dims]:
    if require_rank(size_splits, 1, "size_splits")[0] not in (num_split, None):
        raise ValueError(f"{num_split} sizes are needed, one for each part.")
    return _part_shapes(value, split_dim, num_split, known_ints(size_splits) or [None] * num_split)


Split.shape(lambda value, split_dim, num_split: _part_shapes(value, split_dim, num_split, None))
for _split in (Split, SplitV):
    _split.gradient("value")(
        lambda grads, output, split_dim: concat(creation.zeros_where_none(grads, output), split_dim)
    )


@export("split")
def split(
    value: TensorLike, num_or_size_splits: ShapeLike, axis: Axis = 0, num: int | None = None, name: str | None = "split"
) -> list[Tensor]:
    """Cut a tensor along `axis` into a number of equal parts, or into parts of the listed sizes. It undoes `concat`.

    Args:
        value: The tensor to cut.
        num_or_size_splits: The number of equal parts, or a list with the size of each.
        axis: The axis to cut along.

    >>> left, right = tf.split([1, 2, 3, 4], 2)
    >>> print(right.numpy())
    [3 4]
    """
    if isinstance(num_or_size_splits, (Integral, Dimension)):
        return Split(axis, value, num_split=int(num_or_size_splits), name=name)
    sizes = convert_to_tensor(num_or_size_splits)
    if sizes.dims == ():
        raise ValueError("The number of parts must be a Python int. A tensor is read as a list of sizes.")
    num = num or (sizes.dims[0] if sizes.dims else None)
    if num is None:
        raise ValueError("The number of sizes is not known. Say how many parts there are with num=.")
    return SplitV(value, sizes, axis, num_split=num, name=name)
