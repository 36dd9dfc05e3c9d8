"""A lesson is thousands of tiny ops, on which dispatch costs more than NumPy does. This is its short cut.

It serves the usual case, a kernel without state on eager tensors, and hands every other to `dispatch`. It is written
with plain loops and few calls, which Python runs quickest.
"""

from __future__ import annotations

import contextvars
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from operator import attrgetter
from time import perf_counter
from typing import Any

import numpy as np
from numpy import ndarray

from learnflow.core.context import context, modes, observers
from learnflow.core.dispatch import dispatch, stored
from learnflow.core.dtypes import DType
from learnflow.core.kinds import TensorLike
from learnflow.core.op import Attrs, Call, OpDef
from learnflow.core.tensor import EagerTensor, Tensor
from learnflow.core.values.arrays import to_array
from learnflow.core.values.convert import as_tensor, convert_input, lay_out, made_eager
from learnflow.core.values.signature import Layout, Types, types_of
from learnflow.core.variable import Variable
from learnflow.core.wording.failures import KERNEL_FAILURES, check_shapes, run_failure

# NumPy keeps its warning switches in a context variable, and a copy of this context is far cheaper than np.errstate.
QUIET = contextvars.Context()
QUIET.run(np.seterr, all="ignore")

_checked: dict[tuple[Hashable, ...], Types] = {}  # by an op and the dtypes that it was given
_ONLY_INT, _ONLY_EAGER, _TWO = {int}, {EagerTensor}, range(2)
_numbers: dict[tuple[object, ...], Tensor] = {}  # plain numbers as tensors, by where they were given
_MOST_NUMBERS = 512
_new = object.__new__
_array_of, _dtype_of = attrgetter("array"), attrgetter("dtype")


def quick_dispatch(op: OpDef, inputs: Sequence[Any], attrs: Attrs, name: str | None) -> Any:
    now = context.__dict__  # one look at the thread's own state, where each attribute would take another
    if now["graph"] is not None or op.keeps_state or not (modes.eager or now["force_eager"]):
        return dispatch(op, inputs, attrs, name)
    signature = op.signature
    layout: Layout = signature.plain_layout
    count = 0 if signature.takes_lists else len(inputs)
    key: tuple[Hashable, ...]
    arrays: Sequence[Any]
    if count == 2:  # most ops, so it is written out
        x, y = inputs
        if type(x) is not EagerTensor or type(y) is not EagerTensor:
            x = x if type(x) is EagerTensor else _beside(op, x, y, 0)
            y = y if type(y) is EagerTensor else _beside(op, y, x, 1)
            inputs = x, y
            if type(x) is not EagerTensor or type(y) is not EagerTensor:  # it belongs to a graph, so the op does too
                return dispatch(op, inputs, attrs, name)
        arrays, key = (x.array, y.array), (op, x.dtype, y.dtype)
    elif count == 1 and type(x := inputs[0]) is EagerTensor:
        arrays, key = (x.array,), (op, x.dtype)
    else:
        inputs, layout = lay_out(op, inputs)
        if not (_ONLY_EAGER.issuperset(map(type, inputs)) or made_eager(op, inputs, layout, _kept_tensor)):
            return dispatch(op, [inputs[place] for place in layout], attrs, name)
        arrays, key = [*map(_array_of, inputs)], (op, *map(_dtype_of, inputs))
    for output_attr in signature.output_attrs:
        key += (attrs.get(output_attr),)
    try:
        dtypes = _checked[key][0]
    except (KeyError, TypeError):  # dtypes that have not been checked yet
        return dispatch(op, [inputs[place] for place in layout], attrs, name)

    tapes, watching = now["tapes"], observers and observers.copy()
    call: Any = Call(op, inputs, layout, attrs, (), name or op.type) if tapes or watching else None
    if watching:
        for watcher in watching:
            watcher.before_op(call, arrays)
        started = perf_counter()
    try:
        if op.strict:
            check_shapes(call or Call(op, inputs, layout, attrs), arrays)
        if attrs or not (0 < count < 3 and op.is_plain):
            arguments = map(arrays.__getitem__, layout) if signature.takes_lists else arrays
            result = (QUIET.copy().run if op.is_plain else _run_in_this_context)(op.kernel, *arguments, **attrs)
        elif count == 2:  # a call with * costs as much as a small kernel
            result = QUIET.copy().run(op.kernel, arrays[0], arrays[-1])
        else:
            result = QUIET.copy().run(op.kernel, arrays[0])
    except KERNEL_FAILURES as error:
        raise run_failure(Call(op, inputs, layout, attrs), arrays, error) from None
    if signature.gives_one_tensor:
        answer: Any = _new(EagerTensor)  # quicker than the constructor
        answer.dtype = dtype = dtypes[0]
        if type(result) is not ndarray or result.dtype is not dtype.numpy_dtype:
            result = stored(result, dtype)
        answer.array = result
        if call is None:
            return answer
        results, call.outputs = [result], [answer]
    else:
        results = [*map(stored, result, dtypes)] if dtypes else []
        outputs = [*map(EagerTensor, results, dtypes)] if dtypes else []
        answer = outputs.copy() if signature.outputs else None
        if call is None:
            return answer
        call.outputs = outputs
    if watching:
        seconds = perf_counter() - started
        for watcher in watching:
            watcher.after_op(call, arrays, results, seconds)
    for tape in tapes:
        tape.record(call)
    return answer


def _run_in_this_context(kernel: Callable[..., object], /, *arguments: object, **attrs: object) -> Any:
    """For a kernel that prints or calls the learner's code: a notebook finds the cell to print under in the context."""
    with np.errstate(all="ignore"):
        return kernel(*arguments, **attrs)


def remembered_types(call: Call) -> Types:
    signature = call.definition.signature
    key = (call.definition, *map(_dtype_of, call.inputs), *map(call.attrs.get, signature.output_attrs))
    # With two lists, the same dtypes in a row could be divided between them in another way.
    if len(key) >= 16 or list in map(type, key) or signature.list_count > 1:
        return types_of(call)
    return _checked.get(key) or _checked.setdefault(key, types_of(call))


def _beside(op: OpDef, value: Any, other: object, position: int) -> Tensor:
    """One of two inputs as a tensor. What `convert_input` makes of a few plain numbers is remembered."""
    kind = type(value)
    key: tuple[object, ...]
    if kind is Variable and not op.signature.inputs[position].is_ref:
        return value.__tf_tensor__()
    if type(other) is not EagerTensor:
        return _converted(op, value, other, position, _kept_tensor)
    if kind is int or (kind is float and value):  # 0.0 and -0.0 would share a key
        key = op, kind, value, other.dtype, position
    elif (kind is list or kind is tuple) and len(value) < 9 and _ONLY_INT.issuperset(map(type, value)):
        key = op, tuple, tuple(value), other.dtype, position
    else:
        return _converted(op, value, other, position, _kept_tensor)
    if (tensor := _numbers.get(key)) is None:
        if len(_numbers) >= _MOST_NUMBERS:
            _numbers.clear()
        tensor = _numbers[key] = _converted(op, value, other, position, as_tensor)
    return tensor


def _converted(op: OpDef, value: object, other: object, position: int, convert: Callable[..., Tensor]) -> Tensor:
    return convert_input(op, [other, value] if position else [value, other], _TWO, position, convert)


def _kept_tensor(value: Any, dtype: DType | None, name: str) -> Tensor:
    """Like `as_tensor`, but a few plain numbers are converted once."""
    kind = type(value)
    if kind is int or (kind is float and value):  # 0.0 and -0.0 would share a key
        return _literal(value, dtype)
    if (kind is list or kind is tuple) and len(value) < 9 and _ONLY_INT.issuperset(map(type, value)):
        return _literal(tuple(value), dtype)
    return as_tensor(value, dtype)


@lru_cache(maxsize=_MOST_NUMBERS, typed=True)
def _literal(value: TensorLike, dtype: DType | None) -> Tensor:
    return EagerTensor(*to_array(value, dtype))
