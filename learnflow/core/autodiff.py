"""The chain rule. One walk, from the loss back to its sources, serves tapes and graphs alike."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from learnflow.core import library, observer
from learnflow.core.context import context, executing_eagerly, observers, using
from learnflow.core.graphs.scopes import name_scope
from learnflow.core.op import Call
from learnflow.core.tensor import Tensor
from learnflow.core.values.convert import convert_to_tensor

Gradient = Any  # a tensor; an IndexedSlices, where it touches only some rows; or None, where there is none


def backward(
    calls: Iterable[Call], targets: Sequence[Tensor], seeds: Sequence[Tensor], sources: Sequence[Tensor],
    stop_at: Iterable[Tensor] = (),
) -> list[Gradient]:  # fmt: skip
    """The gradient of the targets for each source. `calls` come in the order they were made."""
    path, depends = _downstream(calls, sources, set(map(id, stop_at)))
    kept, in_graph, links = set(map(id, sources)), not executing_eagerly(), []
    arrived: dict[int, list[Gradient]] = {}  # for each tensor, by id, a gradient from each of its uses
    for position, target in enumerate(targets):
        if id(target) in depends:
            arrived.setdefault(id(target), []).append(seeds[position])

    with using(context, phase="gradient", differentiating=None):
        for call, wanted in reversed(path):
            context.differentiating, incoming, is_reached = call, [], False
            for output in call.outputs:
                is_reached = is_reached or id(output) in arrived
                incoming.append(_total(arrived, id(output), kept, whole=not call.definition.forwards))
            if is_reached:
                # One link of the chain: the op's rule turns the gradients of its outputs into those of its inputs.
                results = (_rule_in_graph if in_graph else call.definition.input_gradients)(call, incoming, wanted)
                for position, tensor in enumerate(call.inputs):
                    if wanted[position] and results[position] is not None:
                        arrived.setdefault(id(tensor), []).append(results[position])
                if in_graph or observers:
                    links.append(observer.Link(call, incoming, results))
        context.differentiating = None
        gradients = [_total(arrived, id(source), kept, whole=False) for source in sources]
    context.without_gradient = [source for source in sources if id(source) not in arrived]
    if in_graph or observers:
        observer.after_derivation(observer.Derivation(targets, sources, list(gradients), links))
    return gradients


def _total(arrived: dict[int, list[Gradient]], key: int, kept: set[int], whole: bool) -> Gradient:
    """A tensor that was used several times gets the sum. Rules want `whole` tensors, not a few rows of one."""
    parts = arrived.pop(key, None)  # let go of them, so that their memory is freed
    if parts is None:
        return None
    gradient = parts[0] if len(parts) == 1 else library.gradients.add_up(parts)
    if key in kept:
        arrived[key] = [gradient]
    return convert_to_tensor(gradient) if whole and not isinstance(gradient, Tensor) else gradient


def _rule_in_graph(call: Call, incoming: Sequence[Gradient], wanted: Sequence[bool]) -> Sequence[Gradient]:
    """The rule's nodes are named after the op, and each gradient has the shape of its tensor."""
    with name_scope(f"{call.name}_grad"):
        results = call.definition.input_gradients(call, incoming, wanted)
    for position, tensor in enumerate(call.inputs):
        if wanted[position] and isinstance(results[position], Tensor) and tensor.dtype.numpy_dtype is not None:
            results[position].set_shape(tensor.shape)
    return results


def _downstream(
    calls: Iterable[Call], sources: Sequence[Tensor], stops: set[int]
) -> tuple[list[tuple[Call, list[bool]]], set[int]]:
    """The calls whose results change when a source does, each with which of its inputs do; and all such tensors."""
    depends = {id(source) for source in sources if source.dtype.is_differentiable}
    path = []
    for call in calls:
        wanted = []
        for tensor in call.inputs:
            wanted.append(id(tensor) in depends)
        if True in wanted and call.definition.differentiable:
            for output in call.outputs:
                if output.dtype.is_differentiable:
                    depends.add(id(output))
            if not stops or stops.isdisjoint(map(id, call.outputs)):
                path.append((call, wanted))
    return path, depends
