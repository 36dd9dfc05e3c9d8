"""The hook through which a recorder watches the engine. With no observer, nothing here runs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from learnflow.core.context import executing_eagerly, observers
from learnflow.core.graph import Graph, get_default_graph
from learnflow.core.op import Call
from learnflow.core.tensor import Tensor
from learnflow.core.values.composite import Composite

if TYPE_CHECKING:
    from tensorboard.compat.proto.summary_pb2 import Summary

    from learnflow.core.executor import Plan, Step


class Link(NamedTuple):
    """One link of the chain: the gradients that came to an op's outputs, and those it gave to its inputs."""

    call: Call
    incoming: Sequence[Any]
    results: Sequence[Any]


@dataclass
class Derivation:
    """One whole walk of the chain rule, as it is shown to a learner."""

    targets: Sequence[Tensor]
    sources: Sequence[Tensor]
    gradients: list[Any]
    links: list[Link]


class Observer:
    """Override what you need, and add the observer to `context.observers`."""

    needs_plain_ops = True  # False allows a library its fused ops, and to trace what it would run eagerly

    def wants_every_op(self) -> bool:
        """Asked before a graph runs. If nobody does, only ops with an effect are announced, which is quicker."""
        return True

    def before_op(self, call: Call, inputs: Sequence[Any]) -> None:
        """A kernel is about to run on these arrays and cells."""

    def after_op(self, call: Call, inputs: Sequence[Any], outputs: Sequence[Any], seconds: float) -> None:
        """The kernel has run."""

    def extended(self, plan: Plan) -> Plan:
        """The plan to run in place of this one. It may do more, such as work out a loss that nobody fetched."""
        return plan

    def before_plan(self, plan: Plan, values: list[Any]) -> None:
        """A graph is about to run. `values[plan.slots[id(tensor)]]` holds each feed now, and each result later."""

    def run_alone(self, plan: Plan) -> Sequence[Any] | None:
        """The only observer may run the graph itself, on those values, and give its results."""
        return None

    def after_plan(self, plan: Plan) -> None:
        """The graph has run, or has failed."""

    def on_derivation(self, derivation: Derivation) -> None:
        """Gradients have been worked out eagerly. A graph keeps its own in `graph.derivations`."""

    def on_summary(self, summary: Summary, step: int | None, folder: str | None) -> None:
        """The program wrote a Summary message, to a writer of its own for `folder` if it has one."""


# Those who were told that an op began, and when it did. The same ones are told of its end.
Watch = tuple[list[Observer], float]


def wants_plain_ops() -> bool:
    return any(observer.needs_plain_ops for observer in observers)


def before_op(call: Call, inputs: Sequence[Any]) -> Watch:
    watching = observers.copy()
    for observer in watching:
        observer.before_op(call, inputs)
    return watching, perf_counter()


def after_op(watch: Watch, call: Call, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
    seconds = perf_counter() - watch[1]
    for observer in watch[0]:
        observer.after_op(call, inputs, outputs, seconds)


def after_derivation(derivation: Derivation) -> None:
    if executing_eagerly():
        for observer in observers:
            observer.on_derivation(derivation)
    else:  # its values come later, at each run of the graph
        get_default_graph().derivations.append(derivation)


def copy_derivations(graph: Graph, copies: Mapping[int, Tensor]) -> None:
    """A function's ops were copied into the graph that is being built, so its walks of the chain rule go there too."""

    def copy(value: Any) -> Any:
        if isinstance(value, Composite):
            parts = [*map(copy, value.components)]
            return None if any(part is None for part in parts) else value.with_components(parts)
        return copies.get(id(value))

    for old in graph.derivations:
        targets, sources, gradients = ([*map(copy, values)] for values in (old.targets, old.sources, old.gradients))
        links = [
            Link(output.op, [*map(copy, link.incoming)], [*map(copy, link.results)])
            for link in old.links
            if (output := copy(link.call.outputs[0])) is not None
        ]
        if all(source is not None for source in sources):
            targets = targets if all(target is not None for target in targets) else []
            after_derivation(Derivation(targets, [*map(get_default_graph().capture, sources)], gradients, links))


def watched_step(step: Step) -> Step:
    node, kernel, numpy_dtype, gives_list = step.node, step.kernel, step.numpy_dtype, type(step.into) is slice

    def watched(*inputs: Any) -> Any:
        watch = before_op(node, inputs)
        result: Any = kernel(*inputs) if numpy_dtype is None else np.asarray(kernel(*inputs), numpy_dtype)
        after_op(watch, node, inputs, result if gives_list else [result])
        return result

    return step if step.is_read else replace(step, kernel=watched, numpy_dtype=None)


def watched_steps(plan: Plan) -> tuple[list[Step], list[Step]]:
    """The steps twice over: so that only the ops with an effect are announced, and so that all are."""
    brief, full = [], [*map(watched_step, plan.steps)]
    for plain, watched in zip(plan.steps, full, strict=True):
        op = plain.node.definition
        if not plain.outputs or any(plan.start[slot] is None for slot in plain.outputs):  # or it is known already
            brief.append(watched if op.takes_cells or (op.stateful and not op.forwards) else plain)
    return brief, full


def run_watched(plan: Plan, feed_values: Sequence[Any]) -> Sequence[Any]:
    watching, every_op = observers.copy(), False
    for observer in watching:
        plan, every_op = observer.extended(plan), every_op or observer.wants_every_op()
    values = [*feed_values, *plan.start[len(feed_values) :]]
    for observer in watching:
        observer.before_plan(plan, values)
    try:
        if len(watching) == 1 and (results := watching[0].run_alone(plan)) is not None:
            return results
        return plan.execute(plan.watched_programs[every_op], values)
    finally:
        for observer in watching:
            observer.after_plan(plan)
