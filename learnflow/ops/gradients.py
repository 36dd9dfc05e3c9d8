"""What tapes and tf.gradients share around the backward walk: its first gradients, its sums and its zeros."""

from __future__ import annotations

import enum
from collections.abc import Container, Sequence
from functools import cache
from typing import Any

from learnflow.api.exports import export
from learnflow.core.autodiff import Gradient, backward
from learnflow.core.context import context, executing_eagerly, using
from learnflow.core.dtypes import int64
from learnflow.core.graph import Graph, graph_of
from learnflow.core.graphs.schedule import needed_nodes
from learnflow.core.graphs.scopes import name_scope
from learnflow.core.graphs.subgraph import is_open
from learnflow.core.kinds import TensorLike, TensorList
from learnflow.core.op import Call
from learnflow.core.tape import source_tensor
from learnflow.core.tensor import Operand, SymbolicTensor, Tensor
from learnflow.core.values.convert import convert_to_tensor
from learnflow.ops.arrays import creation, indexed_slices, joining
from learnflow.ops.math import arithmetic, casting


@export("UnconnectedGradients")
class UnconnectedGradients(enum.Enum):
    """What to give for a source that the target does not depend on."""

    NONE = "none"
    ZERO = "zero"


Unconnected = UnconnectedGradients | str


@cache
def _wants_zeros(unconnected: Unconnected) -> bool:
    return UnconnectedGradients(unconnected) is UnconnectedGradients.ZERO


def add_up(parts: list[Any]) -> Any:
    """The sum of the gradients from each use of a tensor. It stays sparse if they all are."""
    if not all(isinstance(part, indexed_slices.IndexedSlices) for part in parts):
        return arithmetic.AddN([convert_to_tensor(part) for part in parts])
    indices = [part.indices for part in parts]
    if len({index.dtype for index in indices}) > 1:
        indices = [casting.cast(index, int64) for index in indices]
    values = joining.concat([part.values for part in parts], 0)
    return indexed_slices.IndexedSlices(values, joining.concat(indices, 0), parts[0].dense_shape)


def _seed(target: Tensor, weight: TensorLike | None) -> Tensor:
    return creation.ones_like(target) if weight is None else convert_to_tensor(weight, target.dtype)


def _home_of(targets: Sequence[Tensor]) -> Graph | None:
    """Where the targets were worked out. A branch or a function may ask for the gradient of a loss from outside it."""
    here = context.graph
    if here is None or not here.building_function:
        return here
    homes = {x.graph if isinstance(x, SymbolicTensor) else None for x in targets}
    return homes.pop() if len(homes) == 1 and is_open(targets[0], here) else here


def _source_tensors(sources: Sequence[Operand], targets: Sequence[Tensor]) -> list[Tensor]:
    if context.graph is None:
        return [*map(source_tensor, sources)]
    with using(context, graph=_home_of(targets)):
        return [*map(source_tensor, sources)]


def derive(
    calls: Sequence[Call], targets: Sequence[Tensor], weights: Sequence[TensorLike | None] | None,
    sources: Sequence[Operand], unconnected: Unconnected, stops: Sequence[Operand] = (),
    only: Container[int] | None = None,
) -> list[Gradient]:  # fmt: skip
    """Walk back from the targets, starting from ones or `weights`. `only` has the sources that count, by id."""
    weights = [None] * len(targets) if weights is None else weights
    if len(weights) != len(targets):
        raise ValueError(f"Give one starting gradient for each of the {len(targets)} targets, not {len(weights)}.")
    with using(context, phase="gradient"):
        seeds = [*map(_seed, targets, weights)]
    tensors, wants_zeros = _source_tensors(sources, targets), _wants_zeros(unconnected)
    results = backward(calls, targets, seeds, tensors, map(source_tensor, stops))
    for position, result in enumerate(results):
        if result is None or (only is not None and id(tensors[position]) not in only):
            results[position] = creation.zeros_like(sources[position]) if wants_zeros else None
    return results


def _as_list(value: object) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple)) else [value]


@export("gradients")
def gradients(
    ys: TensorLike | TensorList, xs: Operand | Sequence[Operand],
    grad_ys: TensorLike | Sequence[TensorLike | None] | None = None, name: str = "gradients",
    colocate_gradients_with_ops: bool = False, gate_gradients: bool = False, aggregation_method: object = None,
    stop_gradients: Operand | Sequence[Operand] | None = None,
    unconnected_gradients: Unconnected = UnconnectedGradients.NONE,
) -> list[Any]:  # fmt: skip
    """Add the ops that give the gradient of the sum of `ys` for each of `xs`.

    The arguments about placing, gating and aggregating are hints, and change no result.

    Args:
        ys: The tensor to differentiate, such as a loss, or a list of them.
        xs: The tensor or variable to differentiate by, or a list of them.

    >>> with tf.Graph().as_default(), tf.compat.v1.Session() as sess:
    ...     x = tf.constant(3.0)
    ...     (slope,) = tf.gradients(x * x, [x])
    ...     print(sess.run(slope))
    6.0
    """
    ys = _as_list(ys)
    if executing_eagerly():
        raise RuntimeError("tf.gradients works on a graph, but eager execution is on. Use tf.GradientTape.")
    with name_scope(name, "gradients", ys):
        graph = graph_of(ys)
        targets = [graph.capture(convert_to_tensor(y)) for y in ys]
        weights = None if grad_ys is None else _as_list(grad_ys)
        calls = needed_nodes(target.op for target in targets)
        stops = [] if stop_gradients is None else _as_list(stop_gradients)
        return derive(calls, targets, weights, _as_list(xs), unconnected_gradients, stops)
