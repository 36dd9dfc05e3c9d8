"""The numbers that every step gets: its losses, and the norms of each variable's gradient and update."""

from __future__ import annotations

import math
import operator

from learnflow.core.tuning.eager import QUIET
from learnflow.core.variable import Cell
from learnflow.recording.logbook import Logbook
from learnflow.recording.mistakes import Detector
from learnflow.recording.observing.gradients import Loss
from learnflow.recording.observing.happenings import Changed
from learnflow.recording.run import GRADIENT_NORM, LOSS, UPDATE_NORM
from learnflow.recording.values import norm


class Tally:
    """Of the step that is under way."""

    def __init__(self, logbook: Logbook, detector: Detector) -> None:
        self._logbook, self._detector = logbook, detector
        self._loss_tags: dict[frozenset[str], str] = {}
        self.unwritten: dict[str, float] = {}
        self.begin_step()

    def begin_step(self) -> None:
        self.changes: dict[Cell, Changed] = {}  # all of the step's changes to a variable, as one
        self.losses: dict[str, list[Loss]] = {}  # by their tag
        self.is_suspect = False  # a number that was written is not finite

    def note_losses(self, step: int, losses: list[Loss]) -> None:
        first, tags = losses[0], self._loss_tags
        tag = tags.get(first.trains) or tags.setdefault(first.trains, f"{LOSS}_{len(tags) + 1}" if tags else LOSS)
        if tag not in self.losses:
            self.losses[tag] = losses
            self.unwritten[tag] = mean = sum([loss.value for loss in losses]) / len(losses)
            self._detector.note_loss(step, tag, mean, first.line)

    def note_change(self, changed: Changed) -> None:
        name, kind, inputs = self._logbook.names.of_variable(changed.cell), changed.call.definition.type, changed.inputs
        earlier = self.changes.get(changed.cell)
        total = self.changes[changed.cell] = changed if earlier is None else _as_one(earlier, changed)
        if total.gradient is not None and (earlier is None or total.gradient is not earlier.gradient):
            self.unwritten[GRADIENT_NORM + name] = norm(total.gradient)
        # Where the op was given its change, that saves a subtraction.
        if earlier is None and kind.startswith(("AssignAdd", "AssignSub")):
            size = norm(inputs[1])
        elif earlier is None and kind.endswith("ApplyGradientDescent") and inputs[2] is total.gradient:
            size = abs(inputs[1].item()) * self.unwritten[GRADIENT_NORM + name]
        else:
            size = norm(QUIET.copy().run(operator.sub, total.after, total.before))
        self.unwritten[UPDATE_NORM + name] = size

    def write(self, step: int) -> None:
        numbers, self.unwritten = self.unwritten, {}
        if numbers:
            self.is_suspect |= not math.isfinite(sum(numbers.values()))
            self._logbook.write_numbers(step, numbers)


def _as_one(first: Changed, second: Changed) -> Changed:
    """Two changes of a variable. If each applied a gradient, as in the two halves of a GAN's batch, they add up."""
    applied = [one.gradient for one in (first, second) if one.gradient_kind != "presumed" and one.gradient is not None]
    if applied:
        gradient = applied[0] if len(applied) == 1 else QUIET.copy().run(operator.add, applied[0], applied[1])
        return Changed(second.call, first.cell, first.before, second.after, (), gradient, "adjusted")
    presumed = first.gradient if second.gradient is None else second.gradient
    return Changed(second.call, first.cell, first.before, second.after, (), presumed, "presumed")
