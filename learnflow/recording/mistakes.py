"""Notice the mistakes that raise no error. Each is reported once, with the learner's line."""

from __future__ import annotations

import math
import weakref
from collections import Counter
from collections.abc import Callable, Sequence, Set
from typing import NamedTuple

import numpy as np

from learnflow.core.graph import Graph
from learnflow.core.variable import Cell
from learnflow.core.wording.source import SourceLine
from learnflow.ops.state.variable_nodes import TRAINABLE_VARIABLES
from learnflow.recording.model import Mistake
from learnflow.recording.names import input_labels
from learnflow.recording.observing.happenings import Derived, Happening, Ran
from learnflow.recording.values import is_finite

_BLOW_UP_FACTOR, _RISES_IN_A_ROW = 1000, 3
_STEPS_OF_GROWTH = 4
_STEPS_TO_GET_A_GRADIENT = 50  # two networks may take turns
DATA_SOURCES = ("IteratorGetNext", "QueueDequeueV2", "QueueDequeueManyV2", "QueueDequeueUpToV2")
_LOGIT_LOSSES = ("SoftmaxCrossEntropyWithLogits", "SparseSoftmaxCrossEntropyWithLogits")


class _GraphSize(NamedTuple):
    step: int
    nodes: int
    weights: int


class Detector:
    def __init__(self, report: Callable[[Mistake, Ran | None], None]) -> None:
        self._report = report
        self.mistakes: list[Mistake] = []
        self._reported: set[tuple[str, SourceLine, int]] = set()
        self.has_found_not_finite = False
        self._losses: dict[str, tuple[float, float, int]] = {}  # the first one's size, the last, and the rises in a row
        self._without_gradient: dict[Cell, tuple[int, SourceLine]] = {}
        self._in_use: weakref.WeakSet[Cell] = weakref.WeakSet()
        self._graph_sizes: weakref.WeakKeyDictionary[Graph, _GraphSize] = weakref.WeakKeyDictionary()
        self._growth: Counter[SourceLine] = Counter()

    def _found(
        self, kind: str, step: int, line: SourceLine, message: str, about: int = 0, culprit: Ran | None = None
    ) -> None:
        if (kind, line, about) not in self._reported:
            self._reported.add((kind, line, about))
            self.add(Mistake(kind, message, step, line.filename, line.lineno, line.text), culprit)

    def add(self, mistake: Mistake, culprit: Ran | None = None) -> None:
        self.mistakes.append(mistake)
        self._report(mistake, culprit)

    def look_for_not_finite(self, step: int, happenings: Sequence[Happening], finite: Set[int]) -> None:
        """Find the first op that made a nan or an infinity. An infinity that the program wrote itself is meant.

        `finite` has the ids of arrays that need no look.
        """
        for ran in () if self.has_found_not_finite else happenings:
            if not isinstance(ran, Ran) or not ran.call.inputs or not (made := _not_finite(ran.outputs, finite)):
                continue
            inputs = ran.before or [ran.outputs[0] if type(x) is Cell else x for x in ran.inputs]
            given = _not_finite(inputs, finite)
            if given and made != "nan":
                continue
            shown = "; ".join(
                f"{label} {_brief(x)}" for label, x in zip(input_labels(ran.call)[:6], inputs, strict=False)
            )
            culprit = f"The gradient of {ran.gradient_of.type}" if ran.gradient_of else ran.call.type
            if ran.call.type in DATA_SOURCES:
                message = f"The input pipeline gave {made}, so it is in the data, or comes from a `map` over the data."
            else:
                was_given = "was given nan, so it was in the data or a variable already"
                action = was_given if given == "nan" else f"made the first {made}"
                message = f"{culprit} {action}. Inputs of {ran.call.type}: {shown}."
            self.has_found_not_finite = True
            self._found("not finite", step, ran.line, message, culprit=ran)
            return

    def look_at_ops(self, step: int, happenings: Sequence[Happening]) -> None:
        made_by: dict[int, Ran] = {}
        for happening in happenings:
            if isinstance(happening, Ran):
                made_by.update((id(output), happening) for output in happening.call.outputs)
                if happening.call.type in _LOGIT_LOSSES:
                    self._check_logits(step, happening, made_by)
            elif isinstance(happening, Derived):
                for link in happening.derivation.links:
                    if link.call.definition.elementwise and id(link.call.outputs[0]) in made_by:
                        self._check_broadcast(step, made_by[id(link.call.outputs[0])], made_by)

    def _check_logits(self, step: int, loss: Ran, made_by: dict[int, Ran]) -> None:
        source = made_by.get(id(loss.call.inputs[0]))
        while source and len(source.call.definition.moves) == 1 and source.call.inputs:
            source = made_by.get(id(source.call.inputs[0]))
        if source and source.call.type == "Softmax":
            message = (
                f"This loss applies softmax itself, but it was given the result of the softmax on line "
                f"{source.line.lineno}. "
                "Give it the logits: with softmax twice, training is slow and the loss never gets near 0."
            )
            self._found("double softmax", step, loss.line, message)

    def _check_broadcast(self, step: int, ran: Ran, made_by: dict[int, Ran]) -> None:
        shapes = sorted(given := [tuple[int, ...](getattr(x, "shape", ())) for x in ran.inputs], key=len)
        if len(shapes) == 2 and len(shapes[0]) == 1 and shapes[0][0] > 1 and shapes[1] == (shapes[0][0], 1):
            column = made_by.get(id(ran.call.inputs[given.index(shapes[1])]))
            if column and column.line == ran.line and column.call.type in ("ExpandDims", "StridedSlice"):
                return  # `a[:, tf.newaxis] - b` asks for every pair on purpose
            n = shapes[0][0]
            message = (
                f"{ran.call.type} broadcast the shapes ({n},) and ({n}, 1) to ({n}, {n}) on the way to the loss, "
                f"so every value "
                "is paired with every other. Give both the same shape, with tf.squeeze or tf.reshape."
            )
            self._found("broadcast", step, ran.line, message)

    def note_loss(self, step: int, tag: str, loss: float, line: SourceLine) -> None:
        first, last, rises = self._losses.get(tag, (abs(loss), loss, 0))
        rises = rises + 1 if loss > last else 0
        self._losses[tag] = first or abs(loss), loss, rises
        overflowed = loss == math.inf and math.isfinite(last)
        if first and loss > _BLOW_UP_FACTOR * first and (rises >= _RISES_IN_A_ROW or overflowed):
            message = f"The loss has blown up from {first:.4g} to {loss:.4g}. Try a learning rate ten times smaller."
            self._found("blow-up", step, line, message)

    def note_gradient(self, step: int, cell: Cell, has_gradient: bool, line: SourceLine) -> None:
        if has_gradient:
            self._in_use.add(cell)
        elif cell.trainable and cell not in self._in_use and cell.value is not None and cell.value.dtype.kind == "f":
            self._without_gradient.setdefault(cell, (step, line))

    def note_written(self, cell: Cell) -> None:
        """A variable that the program sets itself, as a target network is, needs no gradient."""
        if self._without_gradient:
            self._without_gradient.pop(cell, None)

    def look_for_missing_gradients(self, step: int | None) -> None:
        """`step` is None at the end of the run."""
        for cell, (since, line) in list(self._without_gradient.items()):
            if cell in self._in_use:
                del self._without_gradient[cell]
            elif step is None or step >= since + _STEPS_TO_GET_A_GRADIENT:
                self._in_use.add(cell)  # so that it is reported once
                made = f", made on line {cell.line.lineno}," if cell.line else ""
                message = (
                    f"The variable {cell.name!r}{made} gets no gradient, so it never learns. "
                    f"The loss does not depend on it, "
                    "or does only outside the tape or through an op such as argmax, a cast to integers or .numpy()."
                )
                self._found("no gradient", since, line, message, id(cell))

    def note_graph(self, step: int, graph: Graph) -> None:
        """`step` is how many training steps are done."""
        before = self._graph_sizes.get(graph)
        if before and 0 < step <= before.step:
            return
        now = self._graph_sizes[graph] = _GraphSize(
            step, len(graph.nodes), len(graph.get_collection(TRAINABLE_VARIABLES))
        )
        if not (before and step) or now.weights > before.weights:  # trying several models in one graph is no mistake
            return
        for line in {node.line for node in graph.nodes[before.nodes :]}:
            self._growth[line] += 1
            if self._growth[line] == _STEPS_OF_GROWTH:
                message = (
                    f"This line adds ops to the graph in the training loop (it has {now.nodes} by now), so each step "
                    "is slower than the last. Build the op once, before the loop, and only run it inside."
                )
                self._found("growing graph", step, line, message)


def _not_finite(values: Sequence[object], finite: Set[int]) -> str:
    found = ""
    for x in values:
        if isinstance(x, np.ndarray) and x.dtype.kind in "fc" and id(x) not in finite and not is_finite(x):
            found = "nan" if np.isnan(x).any() else found or "infinity"
    return found


def _brief(value: object) -> str:
    if not isinstance(value, np.ndarray):
        return "(a handle)"
    if value.size <= 6 or value.dtype.kind not in "fiu":
        return f"= {np.array2string(value.ravel()[:6], precision=4)}" if value.ndim else f"= {value}"
    finite = value[np.isfinite(value)]
    spread = f" from {finite.min():.4g} to {finite.max():.4g}" if finite.size else ""
    return f"of shape {value.shape}{spread}" + f" with {value.size - finite.size} not finite" * (
        finite.size < value.size
    )
