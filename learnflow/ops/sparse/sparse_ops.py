"""tf.sparse. Only two ops know about sparse tensors; the rest is gathering and summing on their parts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from learnflow.api.arguments import with_old_names
from learnflow.api.exports import export
from learnflow.api.overloads import overload
from learnflow.core import dtypes
from learnflow.core.dispatch import op
from learnflow.core.errors import InvalidArgumentError
from learnflow.core.kinds import Axes, DTypeLike, FloatLike, IntLike, ShapeLike, TensorLike
from learnflow.core.tensor import Array, Tensor
from learnflow.core.values import nest
from learnflow.core.values.convert import convert_to_tensor
from learnflow.core.values.shapes import compatible
from learnflow.ops.arrays import creation, gathering, joining, measuring, reshaping, scattering, selecting
from learnflow.ops.arrays.memory import require_room
from learnflow.ops.math import (
    arithmetic,
    casting,
    comparison,
    complex_numbers,
    functions,
    reductions,
    segments,
    sorting,
)
from learnflow.ops.rules import checked_axis, dims_from_tensor, require_rank
from learnflow.ops.sparse.sparse_tensor import SparseTensor, SparseTensorValue

int64 = dtypes.int64


@op(
    "SparseToDense",
    "sparse_indices: Tindices, output_shape: Tindices, sparse_values: T, default_value: T -> dense: T",
    shape=lambda output_shape: dims_from_tensor(output_shape),
    moves="sparse_values default_value",
    Tindices=dtypes.INDEX,
)
def SparseToDense(
    sparse_indices: Array,
    output_shape: Array,
    sparse_values: Array,
    default_value: Array,
    *,
    validate_indices: bool = True,
) -> Array:
    """Put each value at its place, and the default everywhere else."""
    shape = output_shape.tolist()
    places = sparse_indices if sparse_indices.ndim == 2 else sparse_indices.reshape(-1, 1)
    if places.shape[1] != len(shape) or sparse_values.shape not in ((), (len(places),)):
        raise ValueError(f"Each value needs one row of {len(shape)} coordinates in the indices.")
    if (outside := ((places < 0) | (places >= output_shape)).any(axis=1)).any():
        raise ValueError(f"The index {places[outside][0].tolist()} is outside the shape {shape}.")
    require_room(shape, sparse_values.dtype)
    positions = np.ravel_multi_index(tuple(places.T), shape)
    if validate_indices and (late := np.diff(positions) <= 0).any():
        raise ValueError(
            f"The index {places[1:][late][0].tolist()} is repeated or out of order. Sort them with tf.sparse.reorder."
        )
    dense = np.full(shape, default_value, sparse_values.dtype)
    dense.reshape(-1)[positions] = sparse_values
    return dense


@SparseToDense.gradient("sparse_values")
def _(grad: Tensor, sparse_indices: Tensor, output_shape: Tensor, sparse_values: Tensor) -> Tensor:
    picked = gathering.gather_nd(grad, reshaping.reshape(sparse_indices, [-1, measuring.size(output_shape)]))
    return reductions.reduce_sum(picked) if sparse_values.dims == () else picked


@SparseToDense.gradient("default_value")
def _(grad: Tensor, sparse_indices: Tensor, output_shape: Tensor) -> Tensor:
    picked = gathering.gather_nd(grad, reshaping.reshape(sparse_indices, [-1, measuring.size(output_shape)]))
    return reductions.reduce_sum(grad) - reductions.reduce_sum(picked)


@op(
    "SparseReorder",
    "input_indices: int64, input_values: T, input_shape: int64 -> output_indices: int64, output_values: T",
)
def SparseReorder(input_indices: Array, input_values: Array, input_shape: Array) -> tuple[Array, Array]:
    """Sort the values of a sparse tensor into reading order."""
    order = np.lexsort(input_indices.T[::-1])
    return input_indices[order], input_values[order]


SparseReorder.shape(lambda input_indices, input_values: [input_indices.dims, input_values.dims])


@SparseReorder.gradient("input_values")
def _(grads: Sequence[Tensor], input_indices: Tensor, input_values: Tensor, input_shape: Tensor) -> Tensor:
    order = SparseReorder(input_indices, creation.range(measuring.size(input_values)), input_shape)[1]
    return gathering.gather(grads[1], reshaping.invert_permutation(order))


def _sparse(value: Any) -> SparseTensor:
    if not isinstance(value, (SparseTensor, SparseTensorValue)):
        raise TypeError(f"This takes a SparseTensor, not a {type(value).__name__}. Make one with tf.sparse.from_dense.")
    return value if isinstance(value, SparseTensor) else SparseTensor(*value)


def _zero(dtype: dtypes.DType) -> Any:
    return b"" if dtype is dtypes.string else np.zeros((), dtype.numpy_dtype)


def _axis(x: SparseTensor, axis: int) -> int:
    if x.shape.rank is None:
        raise ValueError("This needs a sparse tensor whose rank is known. Give its placeholder a shape.")
    return checked_axis(axis, x.shape.rank, x.shape.sizes)


@export(v1="sparse_to_dense")
def sparse_to_dense(
    sparse_indices: TensorLike,
    output_shape: ShapeLike,
    sparse_values: TensorLike,
    default_value: TensorLike = 0,
    validate_indices: bool = True,
    name: str | None = None,
) -> Tensor:
    """A tensor with `sparse_values` at `sparse_indices`."""
    return SparseToDense(
        sparse_indices, output_shape, sparse_values, default_value, validate_indices=validate_indices, name=name
    )


@export("sparse.to_dense", v1="sparse_tensor_to_dense")
def to_dense(
    sp_input: SparseTensor | SparseTensorValue,
    default_value: TensorLike | None = None,
    validate_indices: bool = True,
    name: str | None = None,
) -> Tensor:
    """The plain tensor, with `default_value`, or 0, in the gaps."""
    x = _sparse(sp_input)
    default = _zero(x.dtype) if default_value is None else default_value
    dense = sparse_to_dense(x.indices, x.dense_shape, x.values, default, validate_indices, name)
    dense.set_shape(x.shape)
    return dense


@export("sparse.from_dense")
def from_dense(tensor: TensorLike, name: str | None = None) -> SparseTensor:
    """The elements that are not 0."""
    dense = convert_to_tensor(tensor)
    places = selecting.where(comparison.not_equal(dense, _zero(dense.dtype)))
    return SparseTensor(places, gathering.gather_nd(dense, places, name=name), measuring.shape(dense, out_type=int64))


def with_no_gaps(dense: Tensor) -> SparseTensor:
    """Every element, the zeros too."""
    everywhere = selecting.where(creation.ones_like(dense, dtypes.bool_))
    return SparseTensor(everywhere, reshaping.reshape(dense, [-1]), measuring.shape(dense, out_type=int64))


@export("sparse.reorder", v1="sparse_reorder")
def reorder(sp_input: SparseTensor | SparseTensorValue, name: str | None = None) -> SparseTensor:
    """The same tensor with its values in reading order, as most sparse ops need."""
    x = _sparse(sp_input)
    return x.with_components([*SparseReorder(*x.components, name=name), x.dense_shape])


@export("sparse.retain", v1="sparse_retain")
def retain(sp_input: SparseTensor | SparseTensorValue, to_retain: TensorLike) -> SparseTensor:
    """Only the values for which `to_retain` is true."""
    x = _sparse(sp_input)
    return x.with_components(
        [*(selecting.boolean_mask(part, to_retain) for part in (x.indices, x.values)), x.dense_shape]
    )


def _steps(shape: Tensor) -> Tensor:
    """How many places in reading order one step along each axis is."""
    axes = creation.range(measuring.size(shape))
    return reductions.reduce_prod(selecting.where(axes[:, None] < axes, shape, creation.ones_like(shape)), axis=1)


def _positions(indices: Tensor, shape: Tensor) -> Tensor:
    return reductions.reduce_sum(indices * _steps(shape), axis=1)


def _indices(positions: Tensor, shape: Tensor) -> Tensor:
    return positions[:, None] // _steps(shape) % shape


def _merged(indices: Tensor, values: Tensor, shape: Tensor, combine: Callable[..., Tensor]) -> SparseTensor:
    """A sparse tensor in which the values that share an index are combined."""
    positions, slots = sorting.unique(_positions(indices, shape))
    return reorder(SparseTensor(_indices(positions, shape), combine(values, slots, measuring.size(positions)), shape))


def _aligned(a: SparseTensor, b: SparseTensor) -> tuple[SparseTensor, Tensor]:
    """`a` with a 0 wherever only `b` has a value, and the values of `b` at the same places."""
    if not a.shape.is_compatible_with(b.shape):
        raise ValueError(f"The sparse tensors must have one shape, but they have {a.shape} and {b.shape}.")
    indices = joining.concat([a.indices, b.indices], 0)
    first, second = (
        _merged(indices, joining.concat(parts, 0), a.dense_shape, segments.UnsortedSegmentSum)
        for parts in ([a.values, creation.zeros_like(b.values)], [creation.zeros_like(a.values), b.values])
    )
    return first, second.values


@export(v2="sparse.add")
def add(
    a: SparseTensor | SparseTensorValue | TensorLike,
    b: SparseTensor | SparseTensorValue | TensorLike,
    threshold: FloatLike = 0,
) -> SparseTensor | Tensor:
    """The sum: sparse if both are, and then without the values that are smaller in size than `threshold`."""
    if not isinstance(a, (SparseTensor, SparseTensorValue)):
        a, b = b, a
    if not isinstance(b, (SparseTensor, SparseTensorValue)):
        x = _sparse(a)
        dense, b = scattering.scatter_nd(x.indices, x.values, x.dense_shape), convert_to_tensor(b, x.dtype)
        if not compatible(dense.dims, b.dims):
            raise InvalidArgumentError(f"sparse.add does not broadcast, but the shapes are {dense.dims} and {b.dims}.")
        return dense + b
    first, others = _aligned(_sparse(a), _sparse(b))
    total = first.with_values(first.values + others)
    return retain(total, functions.abs(total.values) >= threshold)


export(v1="sparse_add sparse.add")(with_old_names(add, thresh="threshold"))


def _offer_pairwise(choose: Callable[..., Tensor], word: str) -> None:
    def pairwise(
        sp_a: SparseTensor | SparseTensorValue, sp_b: SparseTensor | SparseTensorValue, name: str | None = None
    ) -> SparseTensor:
        first, others = _aligned(_sparse(sp_a), _sparse(sp_b))
        return first.with_values(choose(first.values, others, name))

    export(f"sparse.{word}", v1=f"sparse_{word}")(pairwise)


def _offer_reduction(combine: Callable[..., Tensor], word: str) -> None:
    def reduce(
        sp_input: SparseTensor | SparseTensorValue,
        axis: Axes | None = None,
        keepdims: bool | None = None,
        output_is_sparse: bool = False,
        name: str | None = None,
    ) -> SparseTensor | Tensor:
        x = _sparse(sp_input)
        axes = creation.range(rank := measuring.size(x.dense_shape))
        if isinstance(axis, float):
            raise TypeError(f"An axis is a whole number, not {axis}.")
        gone = axes if axis is None else reshaping.reshape(casting.cast(axis, dtypes.int32), [-1])
        for listed in () if x.shape.rank is None or gone.known is None else gone.known:
            _axis(x, listed)
        stays = reductions.reduce_all(comparison.not_equal(axes[:, None], gone % rank), axis=1)
        kept = casting.cast(stays, int64)
        result = _merged(x.indices * kept, x.values, x.dense_shape * kept + (1 - kept), combine)
        shape = result.dense_shape if keepdims else selecting.boolean_mask(result.dense_shape, stays)
        if output_is_sparse:
            return reshape(result, shape, name)
        reduced = reshaping.reshape(to_dense(result), shape, name)
        if x.shape.rank is not None and stays.known is not None:
            sizes = [
                size if stay else 1
                for size, stay in zip(x.shape.sizes or (), stays.known, strict=True)
                if stay or keepdims
            ]
            reduced.set_shape(sizes)
        return reduced

    old = with_old_names(reduce, keep_dims="keepdims", reduction_axes="axis")
    export(v2=f"sparse.reduce_{word}")(reduce)
    export(v1=f"sparse_reduce_{word} sparse.reduce_{word}")(old)
    export(v1=f"sparse_reduce_{word}_sparse sparse.reduce_{word}_sparse")(partial(old, output_is_sparse=True))


_offer_pairwise(arithmetic.maximum, "maximum")
_offer_pairwise(arithmetic.minimum, "minimum")
_offer_reduction(segments.UnsortedSegmentSum, "sum")
_offer_reduction(segments.UnsortedSegmentMax, "max")


@export("sparse.softmax", v1="sparse_softmax")
def softmax(sp_input: SparseTensor | SparseTensorValue, name: str | None = None) -> SparseTensor:
    """The softmax of the values in each row. The gaps take no part."""
    x = reorder(sp_input)
    rows, slots = sorting.unique(_positions(x.indices[:, :-1], x.dense_shape[:-1]))
    count = measuring.size(rows)
    powers = functions.exp(x.values - gathering.gather(segments.UnsortedSegmentMax(x.values, slots, count), slots))
    return x.with_values(
        arithmetic.divide(powers, gathering.gather(segments.UnsortedSegmentSum(powers, slots, count), slots), name)
    )


@export("sparse.sparse_dense_matmul", v1="sparse_tensor_dense_matmul sparse.matmul")
def sparse_dense_matmul(
    sp_a: SparseTensor | SparseTensorValue,
    b: SparseTensor | SparseTensorValue | TensorLike,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    name: str | None = None,
) -> Tensor:
    """The product of a sparse matrix and a plain one: each value scales a row of `b`."""
    a = _sparse(sp_a)
    b = convert_to_tensor(b, a.dtype)
    b = reshaping.transpose(b, conjugate=True) if adjoint_b else b
    outer, inner = (1, 0) if adjoint_a else (0, 1)
    a_dims, b_dims = a.shape.with_rank(2).as_list(), require_rank(b, 2, "b")
    if not compatible((a_dims[inner],), b_dims[:1]):
        raise ValueError(
            f"A sparse {a.shape} cannot multiply {b_dims}: the inner sizes {a_dims[inner]} and {b_dims[0]} differ."
        )
    values = complex_numbers.conj(a.values) if adjoint_a and a.dtype.is_complex else a.values
    b = reshaping.reshape(b, measuring.shape_of(b))  # so that its gradient is one tensor, and not gather's rows
    scaled = values[:, None] * gathering.gather(b, a.indices[:, inner])
    product = segments.UnsortedSegmentSum(scaled, a.indices[:, outer], a.dense_shape[outer], name=name)
    product.set_shape([a_dims[outer], b_dims[1]])
    return product


@export("sparse.reshape", v1="sparse_reshape")
def reshape(sp_input: SparseTensor | SparseTensorValue, shape: ShapeLike, name: str | None = None) -> SparseTensor:
    """The same values in the same reading order, in a new shape. One size may be -1."""
    x, sizes = _sparse(sp_input), casting.cast(shape, int64)
    rest = reductions.reduce_prod(x.dense_shape) // functions.abs(reductions.reduce_prod(sizes))
    sizes = selecting.where(sizes < 0, rest, sizes, name)
    result = SparseTensor(_indices(_positions(x.indices, x.dense_shape), sizes), x.values, sizes)
    if len({x.shape.num_elements(), result.shape.num_elements()} - {None}) > 1:
        raise ValueError(f"A sparse tensor of shape {x.shape} cannot take the shape {shape}.")
    return result


@export("sparse.transpose", v1="sparse_transpose")
def transpose(
    sp_input: SparseTensor | SparseTensorValue, perm: Axes | None = None, name: str | None = None
) -> SparseTensor:
    """The axes in the order `perm`, by default reversed."""
    x = _sparse(sp_input)
    perm = creation.range(measuring.size(x.dense_shape) - 1, -1, -1) if perm is None else perm
    return reorder(
        SparseTensor(gathering.gather(x.indices, perm, axis=1), x.values, gathering.gather(x.dense_shape, perm)), name
    )


@export("sparse.slice", v1="sparse_slice")
def sparse_slice(
    sp_input: SparseTensor | SparseTensorValue, start: ShapeLike, size: ShapeLike, name: str | None = None
) -> SparseTensor:
    """The block of this size from `start` on."""
    x, first = _sparse(sp_input), casting.cast(start, int64)
    shape = arithmetic.maximum(arithmetic.minimum(casting.cast(size, int64), x.dense_shape - first), 0, name)
    moved = SparseTensor(x.indices - first, x.values, shape)
    return retain(moved, reductions.reduce_all((moved.indices >= 0) & (moved.indices < shape), axis=1))


@export(v2="sparse.concat")
def concat(
    axis: int, sp_inputs: Sequence[Any], expand_nonconcat_dims: bool = False, name: str | None = None
) -> SparseTensor:
    """Sparse tensors joined along an axis."""
    parts = list(map(_sparse, sp_inputs))
    axis = _axis(parts[0], axis)
    if (
        not expand_nonconcat_dims
        and len(
            {(*x.shape[:axis].as_list(), *x.shape[axis + 1 :].as_list()) for x in parts if x.shape.is_fully_defined()}
        )
        > 1
    ):
        raise ValueError(f"Apart from axis {axis}, the shapes must be equal: {', '.join(str(x.shape) for x in parts)}.")
    along = np.eye(len(parts[0].shape), dtype=np.int64)[axis]
    offset, indices = creation.zeros_like(along), []
    for part in parts:
        indices.append(part.indices + offset)
        offset += part.dense_shape * along
    shape = arithmetic.maximum(offset, reductions.reduce_max([x.dense_shape for x in parts], axis=0))
    return reorder(SparseTensor(joining.concat(indices, 0), joining.concat([x.values for x in parts], 0), shape), name)


export(v1="sparse_concat sparse.concat")(
    with_old_names(concat, concat_dim="axis", expand_nonconcat_dim="expand_nonconcat_dims")
)


@export("sparse.eye")
def eye(
    num_rows: IntLike, num_columns: IntLike | None = None, dtype: DTypeLike = dtypes.float32, name: str | None = None
) -> SparseTensor:
    """Ones on the diagonal."""
    shape = casting.cast([num_rows, num_rows if num_columns is None else num_columns], int64)
    diagonal = creation.range(reductions.reduce_min(shape))
    return SparseTensor(joining.stack([diagonal, diagonal], 1), creation.ones_like(diagonal, dtype, name), shape)


@export(v2="sparse.map_values")
def map_values(op: Callable[..., Tensor], *args: object, **kwargs: object) -> SparseTensor:
    """`op` on the values of sparse tensors that have the same indices."""
    model = next(x for x in (*args, *kwargs.values()) if isinstance(x, SparseTensor))
    args, kwargs = nest.map_structure(lambda x: x.values if isinstance(x, SparseTensor) else x, (args, kwargs))
    return model.with_values(op(*args, **kwargs))


# These leave 0 as it is, so the gaps stay gaps.
overload(SparseTensor, "abs cast identity math.erf negative sign sqrt square tanh")(map_values)
