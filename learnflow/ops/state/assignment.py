"""The ops that hold, read and change a variable.

TensorFlow has two kinds of variable, and so two of each op: one takes a 1.x reference and passes
it on, the other takes a handle and gives nothing. Both are a `Cell` here, and share one kernel.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from learnflow.core.dispatch import Op, op
from learnflow.core.dtypes import INDEX, NUMBERS, DType, resource
from learnflow.core.op import Call
from learnflow.core.tensor import Array, Tensor
from learnflow.core.values.shapes import Dims, TensorShape, compatible
from learnflow.core.variable import Cell
from learnflow.ops.arrays import slicing
from learnflow.ops.arrays.rows import combine_at
from learnflow.ops.rules import scalar_shape


def _cell(*, state: dict[str, Any], dtype: DType, shape: TensorShape, shared_name: str = "") -> Cell:
    """A variable: a value that lasts from one run to the next, and that training changes."""
    if "cell" not in state:
        node = state["node"]
        state["cell"] = Cell(node.name, line=node.line)
        state["cell"].trainable = getattr(getattr(node.outputs[0], "variable", None), "trainable", False)
    return state["cell"]


VariableV2 = Op("VariableV2", "-> ref: Ref(dtype)", _cell, shape=lambda shape: shape.sizes)
VarHandleOp = Op("VarHandleOp", "-> resource: resource", _cell, shape=scalar_shape)


@op("ReadVariableOp", "resource: resource -> value: dtype", stateful=True, forwards=True)
def ReadVariableOp(resource: Cell, *, dtype: DType) -> Array:
    """Take the value that a variable has now."""
    return resource.read()


ReadVariableOp.gradient("resource")(lambda grad: grad)


def _has_value(cell: Cell) -> bool:
    """Whether a variable has been given its first value."""
    return cell.value is not None


IsVariableInitialized = Op(
    "IsVariableInitialized", "ref: Ref(dtype) -> is_initialized: bool", _has_value, shape=scalar_shape, stateful=True
)
VarIsInitializedOp = Op(
    "VarIsInitializedOp", "resource: resource -> is_initialized: bool", _has_value, shape=scalar_shape, stateful=True
)


def variable_dims(variable: Tensor) -> Dims:
    """For a shape rule: the shape of the variable behind a reference. A handle does not tell it."""
    return None if variable.dtype is resource else variable.dims


def _locked(kernel: Callable[..., Cell]) -> Callable[..., Cell]:
    """Every update is whole, as with use_locking=True: no other thread writes between its read and its store."""

    @functools.wraps(kernel)
    def locked(*inputs: object, **attrs: object) -> Cell:
        with Cell.lock:
            return kernel(*inputs, **attrs)

    return locked


def update_ops(
    reference_type: str | None,
    resource_type: str,
    inputs: str,
    kernel: Callable[..., Cell],
    *,
    resource_inputs: str = "",
    output: str = "output_ref",
    **options: Any,
) -> tuple[Op, ...]:
    """Declare both forms of an op that changes variables. The kernel takes their cells and returns the first."""
    kernel = _locked(kernel)
    resource_inputs = resource_inputs or re.sub(r"Ref\(T\)", "resource", inputs)
    resource_options = {
        ("dtype" if name == "T" and ": dtype" in resource_inputs else name): x for name, x in options.items()
    }
    for_handles = Op(resource_type, f"{resource_inputs} ->", kernel, writes=True, **resource_options)
    if reference_type is None:
        return (for_handles,)
    return Op(reference_type, f"{inputs} -> {output}: Ref(T)", kernel, writes=True, **options), for_handles


def _shapes_differ(old: Dims, new: Dims) -> ValueError:
    return ValueError(
        f"The variable has the shape {old}, but the value has the shape {new}. A variable keeps its shape."
    )


def _assigned_shape(call: Call) -> Dims:
    old, new = variable_dims(call.inputs[0]), call.inputs[1].dims
    if not call.attrs.get("validate_shape", True):
        return new
    if not compatible(old, new):
        raise _shapes_differ(old, new)
    return new if old is None else old


def _assign(cell: Cell, value: Array, *, validate_shape: bool = True) -> Cell:
    """Give a variable a new value."""
    if validate_shape and cell.value is not None and cell.value.shape != value.shape:
        raise _shapes_differ(cell.value.shape, value.shape)
    with Cell.lock:
        cell.value = value
    return cell


def _replace(cell: Cell, value: Array) -> Cell:
    """Give a variable a new value."""
    return _assign(cell, value, validate_shape=False)


def _combining(combine: Callable[[Array, Array], Array], meaning: str) -> Callable[[Cell, Array], Cell]:
    def kernel(cell: Cell, value: Array) -> Cell:
        old = cell.read()
        if old.shape != value.shape:
            raise _shapes_differ(old.shape, value.shape)
        cell.value = np.asarray(combine(old, value))
        return cell

    kernel.__doc__ = meaning
    return kernel


def _whole_value_ops(type_name: str, kernel: Callable[..., Cell], **allowed: Any) -> tuple[Op, ...]:
    inputs, resource_inputs = "ref: Ref(T), value: T", "resource: resource, value: dtype"
    return update_ops(
        type_name,
        f"{type_name}VariableOp",
        inputs,
        kernel,
        resource_inputs=resource_inputs,
        shape=_assigned_shape,
        **allowed,
    )


ASSIGN = (
    Op("Assign", "ref: Ref(T), value: T -> output_ref: Ref(T)", _assign, shape=_assigned_shape, writes=True),
    # This form has no attribute for checking the shape in 1.15, so Variable.assign does that.
    Op("AssignVariableOp", "resource: resource, value: dtype ->", _replace, writes=True),
)
ASSIGN_ADD = _whole_value_ops("AssignAdd", _combining(np.add, "Add a value to a variable."), T=NUMBERS)
ASSIGN_SUB = _whole_value_ops("AssignSub", _combining(np.subtract, "Subtract a value from a variable."), T=NUMBERS)


def _like_variable(call: Call) -> Dims:
    return variable_dims(call.inputs[0])


def _assign_slice(
    cell: Cell, begin: Array, end: Array, strides: Array, value: Array, *, begin_mask: int = 0, end_mask: int = 0,
    ellipsis_mask: int = 0, new_axis_mask: int = 0, shrink_axis_mask: int = 0,
) -> Cell:  # fmt: skip
    """Give a slice of a variable a new value."""
    masks = begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask
    changed = cell.read().copy()
    changed[slicing.python_index(begin.tolist(), end.tolist(), strides.tolist(), masks)] = value
    cell.value = changed
    return cell


ASSIGN_SLICE = update_ops(
    "StridedSliceAssign",
    "ResourceStridedSliceAssign",
    "ref: Ref(T), begin: Index, end: Index, strides: Index, value: T",
    _assign_slice,
    shape=_like_variable,
    Index=INDEX,
)


def check_rows(whole: Array, indices: Array, updates: Array) -> None:
    if indices.size and not 0 <= indices.min() <= indices.max() < len(whole):
        raise IndexError(
            f"The variable has {len(whole)} rows, but the indices run from {indices.min()} to {indices.max()}."
        )
    if updates.ndim and updates.shape != indices.shape + whole.shape[1:]:
        raise ValueError(
            f"One row is needed for each index: the shape {indices.shape + whole.shape[1:]}, not {updates.shape}."
        )


def _scatter_ops(action: str, write: Callable[[Array, Array, Array], None], meaning: str) -> tuple[Op, ...]:
    def kernel(cell: Cell, indices: Array, updates: Array) -> Cell:
        changed = cell.read().copy()
        check_rows(changed, indices, updates)
        write(changed, indices, updates)
        cell.value = changed
        return cell

    return update_ops(
        f"Scatter{action}",
        f"ResourceScatter{action}",
        "ref: Ref(T), indices: Tindices, updates: T",
        kernel,
        resource_inputs="resource: resource, indices: Tindices, updates: dtype",
        meaning=meaning,
        shape=_like_variable,
        Tindices=INDEX,
    )


def _divide_at(whole: Array, indices: Array, updates: Array) -> None:
    (np.floor_divide if whole.dtype.kind in "iu" else np.divide).at(whole, indices, updates)


SCATTER_UPDATE = _scatter_ops("Update", np.ndarray.__setitem__, "Replace some rows of a variable.")
SCATTER_ADD = _scatter_ops(
    "Add", functools.partial(combine_at, np.add), "Add to some rows of a variable; a row named twice gets both."
)
SCATTER_SUB = _scatter_ops(
    "Sub",
    functools.partial(combine_at, np.subtract),
    "Subtract from some rows of a variable; a row named twice loses both.",
)
SCATTER_MUL = _scatter_ops("Mul", np.multiply.at, "Multiply some rows of a variable.")
SCATTER_DIV = _scatter_ops("Div", _divide_at, "Divide some rows of a variable.")
SCATTER_MIN = _scatter_ops("Min", np.minimum.at, "Lower some rows of a variable to the given values.")
SCATTER_MAX = _scatter_ops("Max", np.maximum.at, "Raise some rows of a variable to the given values.")


def _scatter_nd_ops(action: str, write: Callable[[Array, Any, Array], None], meaning: str) -> tuple[Op, ...]:
    def kernel(cell: Cell, indices: Array, updates: Array) -> Cell:
        changed = cell.read().copy()
        depth = indices.shape[-1]
        if depth > changed.ndim or np.any((indices < 0) | (indices >= changed.shape[:depth])):
            raise IndexError(f"Some of the indices lie outside the variable, which has the shape {changed.shape}.")
        if updates.shape != (wanted := indices.shape[:-1] + changed.shape[depth:]):
            raise ValueError(f"One value is needed for each index: the shape {wanted}, not {updates.shape}.")
        write(changed, tuple(np.moveaxis(indices, -1, 0)), updates)
        cell.value = changed
        return cell

    types, inputs = (f"ScatterNd{action}", f"ResourceScatterNd{action}"), "ref: Ref(T), indices: Tindices, updates: T"
    return update_ops(*types, inputs, kernel, meaning=meaning, shape=_like_variable, Tindices=INDEX)


SCATTER_ND_UPDATE = _scatter_nd_ops("Update", np.ndarray.__setitem__, "Replace some elements of a variable.")
SCATTER_ND_ADD = _scatter_nd_ops("Add", np.add.at, "Add to some elements of a variable.")
SCATTER_ND_SUB = _scatter_nd_ops("Sub", np.subtract.at, "Subtract from some elements of a variable.")
