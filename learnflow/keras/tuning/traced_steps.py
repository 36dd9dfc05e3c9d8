"""A step of fit, evaluate or predict that keeps coming up is traced once, and from then on run as a plan.

The first steps on each shape of batch run eagerly. They make the weights, explain a learner's slips, and show whether
the step leaves Python's values as it found them. A step that does not, or that cannot be traced, stays eager.
"""

from __future__ import annotations

import random
import re
from collections import Counter
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from learnflow.control.function import functions_run_eagerly
from learnflow.control.tracing import Trace
from learnflow.core.context import context
from learnflow.core.graph import Operation
from learnflow.core.kinds import Structure
from learnflow.core.tensor import EagerTensor, Tensor
from learnflow.core.tuning.eager import QUIET
from learnflow.core.values import nest
from learnflow.keras import tuning
from learnflow.keras.conventions import name_counts
from learnflow.keras.tuning.python_state import CannotBeWatched, PythonState

if TYPE_CHECKING:
    from learnflow.keras.training.loops import Trainer

_EAGER_STEPS = 3  # tracing costs about as much as this many
_MOST_TRACES = 16
_LONGEST_REST = 1000


class StepTrace(Trace):
    """It is never shown or saved as a program, so it may hold ops that TensorFlow lacks."""

    stands_for_eager_step = True  # a recorder takes a run of it for one step, and gives its ops no scope of their own

    def add_batch(self, batch: Structure) -> Structure:
        """Its placeholders, under the names that the learner knows from `fit`."""
        if type(batch) is tuple and len(batch) <= 3:
            return tuple(map(self._add_part, batch, ("x", "y", "sample_weight")))
        return self._add_part(batch, "x")

    def _add_part(self, part: Structure, name: str) -> Structure:
        if type(part) is not dict:
            return self.add_inputs(part, name)
        names = {key: re.sub(r"\W", "_", f"{name}_{key}", flags=re.ASCII) for key in part}
        inputs = {key: self.add_inputs(part[key], names[key]) for key in sorted(part)}  # in the order of its leaves
        return {key: inputs[key] for key in part}


class _Planned:
    """One step, for batches of one shape."""

    def __init__(self, model: Trainer, step: Callable[[Structure], Structure], batch: Structure) -> None:
        graph, layers = StepTrace(step.__name__, converts=False), model.all_layers()
        before = [layer._added_losses for layer in layers]
        try:
            with graph.as_default():
                self.answer = step(graph.add_batch(batch))
            # `model.losses` is to hold the last batch's numbers, as after an eager step.
            self.added = [
                (x, x._added_losses[1]) for x, old in zip(layers, before, strict=True) if x._added_losses is not old
            ]
        finally:
            for layer, losses in zip(layers, before, strict=True):
                layer._added_losses = losses
        self.added = [(layer, losses) for layer, losses in self.added if losses]
        graph.set_outputs([self.answer, [losses for _, losses in self.added]])
        if graph.new_variables or any(map(_differs_in_a_graph, graph.nodes)):
            raise CannotBeWatched
        if not all(isinstance(leaf, Tensor) for leaf in nest.flatten(self.answer)):
            raise CannotBeWatched
        forward = [x for node in graph.nodes if node.phase == "forward" for x in node.outputs]
        self.has_open_shapes = not all(x.shape.is_fully_defined() for x in forward)
        self.plan, self.dtypes = graph.plan({}), [x.dtype for x in graph.outputs]
        self.captured = [x.array for x in graph.captured if isinstance(x, EagerTensor)]

    def run(self, leaves: list[EagerTensor]) -> Structure:
        arrays = QUIET.copy().run(self.plan.run, [x.array for x in leaves] + self.captured)
        results = map(EagerTensor, arrays, self.dtypes)
        answer = nest.rebuild(self.answer, results)
        for layer, losses in self.added:
            layer._added_losses = None, nest.rebuild(losses, results)
        return answer


def _differs_in_a_graph(node: Operation) -> bool:
    """A seeded random op draws other numbers in a graph, and a branch or a loop may hold one."""
    return node.definition.keeps_state and (node.attrs.get("seed"), node.attrs.get("seed2")) != (0, 0)


def _outline(batch: Structure) -> Hashable:
    if type(batch) is EagerTensor:
        return batch.dtype, batch.array.shape
    if isinstance(batch, dict):
        return tuple(batch), *map(_outline, batch.values())
    if isinstance(batch, (list, tuple)):
        return type(batch), *map(_outline, batch)
    raise CannotBeWatched


class TracedSteps:
    """The plans of one model."""

    def __init__(self) -> None:
        self.plans: dict[Hashable, _Planned | None] = {}  # None for a step that has to stay eager
        self._state: PythonState | None = None
        self._times_seen: Counter[Hashable] = Counter()
        self._rest, self._next_rest = 1, 1  # steps until the model is looked at again

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A copy of a model starts without plans."""
        return TracedSteps, ()

    def run(self, model: Trainer, kind: str, batch: Structure) -> Structure:
        step = getattr(model, f"{kind}_step")
        if model.run_eagerly or context.tapes or functions_run_eagerly() or not tuning.is_wanted():
            return step(batch)
        try:
            key = kind, _outline(batch)
        except CannotBeWatched:
            return step(batch)
        if not self._is_settled(model):
            return step(batch)
        if key not in self.plans and len(self.plans) < _MOST_TRACES:
            self._times_seen[key] += 1
            if self._times_seen[key] >= _EAGER_STEPS:
                self.plans[key] = self._traced(model, step, batch)
        if planned := self.plans.get(key):
            return planned.run(nest.flatten(batch))
        answer = step(batch)
        # By the next step it may be too late to tell, as a callback may empty the list that this one has added to.
        if key not in self.plans and self._state and not self._state.is_unchanged():
            self._forget()
        return answer

    def _is_settled(self, model: Trainer) -> bool:
        """Whether the Python values are as they were. A model that keeps changing is looked at less and less often."""
        if self._state is not None and self._state.is_unchanged():
            self._next_rest = 1 if self.plans else self._next_rest
            return True
        if self._state is not None:
            self._forget()
        if self._rest:
            self._rest -= 1
            return False
        try:
            self._state = PythonState(model)
        except CannotBeWatched:
            self._forget()
        return self._state is not None

    def _forget(self) -> None:
        self.plans, self._state, self._times_seen = {}, None, Counter()
        self._rest, self._next_rest = self._next_rest - 1, min(2 * self._next_rest, _LONGEST_REST)

    def _traced(self, model: Trainer, step: Callable[[Structure], Structure], batch: Structure) -> _Planned | None:
        """None if the step cannot be traced. It then runs eagerly, where a real fault shows as it always did."""
        if any(layer.dynamic for layer in model.all_layers()):
            return None
        names, seeds = name_counts().copy(), random.getstate()
        try:
            planned = _Planned(model, step, batch)
        except Exception:
            planned = None
        if planned and planned.has_open_shapes and self._state and self._state.reads_shapes:
            planned = None  # the learner's code may have seen None, where an eager step shows it a size
        if (names, seeds) != (name_counts(), random.getstate()):  # the step makes new layers
            random.setstate(seeds)
            name_counts().clear()
            name_counts().update(names)
            return None
        return planned
