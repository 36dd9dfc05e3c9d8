"""Gather a network's scores on data that it does not train on, and tell whether it overfits.

The scores come from `fit`, from a program's summaries, or from the loss being worked out with no gradient after it.
"""

from __future__ import annotations

import re
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import PurePath
from typing import TYPE_CHECKING

import numpy as np

from learnflow.core.op import Call
from learnflow.core.tensor import Array, SymbolicTensor, Tensor
from learnflow.core.variable import Cell
from learnflow.core.wording.source import SourceLine, learner_line
from learnflow.formats.tensor_proto import proto_to_array
from learnflow.recording.diagnosis.networks import Network
from learnflow.recording.diagnosis.rules import Finding, curve
from learnflow.recording.model import Evidence
from learnflow.recording.observing.happenings import Derived, Noted, PlanRun, Ran, Stretch, eager_value
from learnflow.recording.observing.plan_notes import PlanNotes

if TYPE_CHECKING:
    from learnflow.formats.summaries import Summary

_HELD_OUT = {"val", "valid", "validation", "test", "testing", "dev", "eval", "holdout"}
_SCORES = {"loss": "loss", "cost": "loss", "xent": "loss", "acc": "accuracy", "accuracy": "accuracy"}
_ERRORS = ("SquaredDifference", "Square", "Abs", "Pow")
_FEWEST_SCORES = 5
_FEWEST_STEPS = 30  # before an evaluation that the program has not named is taken for validation
_STEPS_TO_SETTLE = 600  # until then, batch normalisation's moving averages lag, and validation looks bad for that
_MOST_POINTS = 200
_EARLY_STOPPING = "tf.keras.callbacks.EarlyStopping(patience=2, restore_best_weights=True)"

Scores = list[tuple[int, float]]  # each with its step


@lru_cache(1024)
def _meaning(tag: str, folder: str | None) -> tuple[str, bool] | None:
    """Which score a summary is, and whether of held-out data. Only plain names are trusted: not "kl_loss"."""
    words = set(re.findall("[a-z]+", tag.lower()))
    scores = {_SCORES[word] for word in words & _SCORES.keys()}
    plain = {"epoch", "train", "training", "sparse", "categorical", "binary", "total", "mean", "avg"}
    if len(scores) != 1 or words - _SCORES.keys() - _HELD_OUT - plain:
        return None
    if not words & {"train", "training"} and folder is not None:
        words |= set(re.findall("[a-z]+", PurePath(folder).name.lower())[-1:])
    return scores.pop(), bool(words & _HELD_OUT)


class Validation:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._logged: dict[tuple[str, bool], dict[tuple[str, str | None], Scores]] = defaultdict(dict)
        self._evaluated: defaultdict[int, list[float]] = defaultdict(list)  # by step
        self._losses_in: weakref.WeakKeyDictionary[PlanNotes, list[Tensor]] = weakref.WeakKeyDictionary()
        self._line: SourceLine | None = None

    def note_summary(self, summary: Summary, step: int, folder: str | None) -> None:
        for value in summary.value:
            if not (meaning := _meaning(value.tag, folder)):
                continue
            if value.HasField("simple_value"):
                number = value.simple_value
            elif value.metadata.plugin_data.plugin_name == "scalars":
                number = float(proto_to_array(value.tensor, 1).item())
            else:
                continue
            self._logged[meaning].setdefault((value.tag, folder), []).append((step, number))
            self._line = self._line or (learner_line() if meaning[1] else None)

    def note_ops(self, step: int, means: Sequence[Ran], runs: Sequence[PlanRun], noted: Sequence[Noted]) -> None:
        """Look for the loss among the means that ran eagerly, and in the graphs that took no gradient."""
        if means:
            makers = {id(x.call.outputs[0]): x.call for x in noted if type(x) is Ran and x.call.outputs}
            walked = {id(link.call) for x in noted if type(x) is Derived for link in x.derivation.links}
            for ran in means:
                if id(ran.call) not in walked and self._is_loss(ran.call, lambda x: makers.get(id(x)), eager_value):
                    self._take(step, ran.outputs[0], ran.line)
        for run in runs:
            if run.notes not in self._losses_in:
                nodes = [node for node in run.plan.nodes if node.type == "Mean"]
                self._losses_in[run.notes] = [x.outputs[0] for x in nodes if self._is_loss(x, _node_of, run.value)]
            for loss in self._losses_in[run.notes]:
                self._take(step, run.value(loss), _node_of(loss).line)  # type: ignore[union-attr]

    def _take(self, step: int, loss: object, line: SourceLine) -> None:
        if isinstance(loss, np.ndarray) and not loss.ndim:
            self._evaluated[step].append(float(loss))
            self._line = self._line or line

    def _is_loss(self, mean: Call, maker: Callable[[Tensor], Call | None], value: Callable[[Tensor], object]) -> bool:
        """Whether the same ops lead from it to the same last layer as from the loss that is trained on."""
        call: Call | None = mean
        for kind, at in self._network.way_to_loss:
            if call is None or call.type != kind or at >= len(call.inputs):
                return False
            tensor = call.inputs[at]
            call = maker(tensor)
        while not isinstance(value(tensor), Cell) and call is not None and call.inputs:
            call = maker(tensor := call.inputs[0])
        return value(tensor) is self._network.last_cell()

    def _longest(self, score: str, is_held_out: bool) -> Scores:
        return max(self._logged[score, is_held_out].values(), key=len, default=[])

    def _held_out_losses(self) -> list[Scores]:
        """A step with two or three evaluations has one for each set of data. With more, they are batches of one."""
        if logged := self._longest("loss", True):
            return [logged]
        series: defaultdict[tuple[int, int], Scores] = defaultdict(list)
        for step, losses in self._evaluated.items() if len(set(self._network.steps)) >= _FEWEST_STEPS else ():
            for at, loss in enumerate(losses if len(losses) <= 3 else [sum(losses) / len(losses)]):
                series[len(losses), at].append((step, loss))
        return [scores for scores in series.values() if len(scores) >= _FEWEST_SCORES]

    def overfitting(self) -> Iterator[Finding]:
        network = self._network
        if not (network.layers and self._line) or (network.normalises and len(network.losses) < _STEPS_TO_SETTLE):
            return
        trained, held = (self._longest("accuracy", is_held_out) for is_held_out in (False, True))
        accuracies = None
        if len(held) >= _FEWEST_SCORES and trained:
            accuracies = np.array([_between(trained, held), [value for _, value in held]])
            accuracies /= 100 if accuracies.max() > 1 else 1
            gaps = (accuracies[0] - accuracies[1])[-3:]
            # A model that gets no held-out example right was shown other classes, which is another mistake.
            if not gaps.min() >= 0.12 or accuracies[1, -3:].max() < 0.05:
                return
        is_far_apart = accuracies is not None and gaps.min() >= 0.25 and accuracies[0, -3:].min() >= 0.9
        candidates = self._held_out_losses()
        for scores in candidates:
            logged = self._longest("loss", False)
            training = logged if len(logged) == len(scores) else list(zip(network.steps, network.losses, strict=True))
            losses = np.array([_between(training, scores), [value for _, value in scores]])
            if len(scores) >= _FEWEST_SCORES and self._has_turned(losses, accuracies is not None, is_far_apart):
                yield self._finding(scores, losses, accuracies)
                return
        if not candidates and accuracies is not None and is_far_apart:
            still_improves = accuracies[1, -3:].mean() > accuracies[1, : -len(held) // 3].max() + 0.02
            if not still_improves:
                yield self._finding(held, None, accuracies)

    def _has_turned(self, losses: Array, accuracy_is_worse: bool, is_far_apart: bool) -> bool:
        """The held-out loss has left its low for good, while the training loss went on falling."""
        if not np.isfinite(losses).all() or losses.min() < 0:
            return False
        training, held = losses
        span = max(3, len(held) // 5)
        smooth = np.convolve(held[:-1], np.ones(reach := max(1, len(held) // 20)) / reach, "valid")
        best, now, lowest = int(smooth.argmin()), held[-span:].min(), smooth.min()
        if now < 2 * training[-span:].mean() or best >= len(held) - span:
            return False
        if is_far_apart:
            return bool(now >= 1.03 * lowest)
        if training[-span:].mean() > 0.8 * training[best : best + reach].mean():
            return False
        # A classifier that is sure of itself pays dearly for one odd example, so there the loss alone says little.
        is_error = any(kind in _ERRORS for kind, _ in self._network.way_to_loss)
        least_rise = (0.1 if accuracy_is_worse else 0.05 if is_error else 0.4) * self._network.losses[0]
        return bool(now >= (1.25 if accuracy_is_worse else 1.5) * lowest and now - lowest >= least_rise)

    def _finding(self, scores: Scores, losses: Array | None, accuracies: Array | None) -> Finding:
        assert self._line
        is_fit = ("epoch/val_loss", None) in self._logged["loss", True] and scores is self._longest("loss", True)
        is_named = losses is None or bool(self._longest("loss", True))
        held_out = "validation" if is_named else "evaluation"
        largest = max(self._network.layers.values(), key=lambda layer: layer.weights)
        steps, facts, numbers = np.array([step for step, _ in scores]), [], {}
        shown = accuracies if losses is None else losses
        assert shown is not None
        best = int(shown[1].argmax() if losses is None else shown[1].argmin())
        if losses is not None:
            numbers = {"loss": losses[0, -1], "val_loss": losses[1, -1], "lowest val_loss": losses[1, best]}
            facts.append(
                f"The {held_out} loss was lowest, {losses[1, best]:.3g}, at step {steps[best]} and has risen to "
                f"{losses[1, -1]:.3g}, while the training loss fell to {losses[0, -1]:.3g}."
            )
        if accuracies is not None:
            numbers |= {"accuracy": accuracies[0, -1], "val_accuracy": accuracies[1, -1]}
            facts.append(
                f"The accuracy is {accuracies[0, -1]:.0%} in training and {accuracies[1, -1]:.0%} in validation."
            )
        facts.append(
            f"The model is learning its examples by heart; its largest layer, {largest.name!r}, has "
            f"{largest.weights:,} weights."
        )
        stop = f"Stop near step {steps[best]}, or keep the weights of the best {held_out} score."
        if is_fit:
            stop = f"Stop in time, with fit(..., callbacks=[{_EARLY_STOPPING}])."
        fix = f"{stop} To do better than that, use more data, a smaller layer, dropout or weight decay."
        if best == 0:
            fix += " As that score never improved, check too that the data was shuffled before it was split."
        kept = np.unique(np.r_[np.linspace(0, len(steps) - 1, _MOST_POINTS).astype(int), best])
        lines = [curve(label, steps[kept], ys[kept]) for label, ys in zip(("training", held_out), shown, strict=True)]
        numbers = {name: float(value) for name, value in numbers.items()} | {"best step": int(steps[best])}
        evidence = Evidence("Accuracy" if losses is None else "Loss", "step", lines)
        return Finding("overfitting", largest.name, self._line, " ".join(facts), fix, numbers, evidence)


def _node_of(tensor: Tensor) -> Call | None:
    return tensor.op if isinstance(tensor, SymbolicTensor) else None


def _between(training: Scores, held: Scores) -> Array:
    """For each held-out score, the mean of the training scores since the one before."""
    steps, values = np.array(training).T
    if len(training) == len(held):
        return values
    ends = np.maximum(np.searchsorted(steps, [step for step, _ in held], "right"), 1)
    starts, sums = np.minimum(np.r_[0, ends[:-1]], ends - 1), np.r_[0, np.cumsum(values)]
    return (sums[ends] - sums[starts]) / (ends - starts)


def evaluations_in(noted: Sequence[Noted]) -> tuple[list[Derived], list[Ran], list[PlanRun]]:
    """The walks among these, and what may be an evaluation. It runs at every step, so it is one plain loop."""
    walks, means, runs = [], [], []
    for one in noted:
        if type(one) is Ran:
            if one.phase == "forward" and one.call.definition.type == "Mean":
                means.append(one)
        elif type(one) is Derived:
            walks.append(one)
        elif type(one) is Stretch and not one.run.notes.derivations and one.stop == len(one.run.plan.steps):
            runs.append(one.run)
    return walks, means if len(means) > len(walks) else [], runs
