"""Decide which steps to look at and when to give a verdict. A step that is not looked at costs a few microseconds."""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from learnflow.core.tensor import Array
from learnflow.core.variable import Cell
from learnflow.recording.diagnosis import rules
from learnflow.recording.diagnosis.layers import Walked
from learnflow.recording.diagnosis.networks import FIRST_LOOKS, Network
from learnflow.recording.diagnosis.rules import Finding
from learnflow.recording.diagnosis.validation import Validation, evaluations_in
from learnflow.recording.logbook import Logbook
from learnflow.recording.model import Diagnosis
from learnflow.recording.observing.happenings import Changed, Derived, Noted

if TYPE_CHECKING:
    from learnflow.formats.summaries import Summary

_LONG_RUN = 512  # after so many steps a verdict does not wait for the end
_MOST_AT_ONCE = 3  # networks that take turns, as a GAN's do


def is_looked_at(count: int) -> bool:
    """The first five steps of a network, then 6, 8, 12, 16, 24 and so on."""
    return count < 5 or count // (count & -count) in (1, 3)


@dataclass(eq=False)
class _Case:
    network: Network
    validation: Validation
    step_count: int = -1  # of the steps that trained it, before the latest
    unseen: Derived | None = None  # its latest walk, unless that step was looked at: it may turn out to be the last
    trained_to: tuple[weakref.ref[Cell], weakref.ref[Array]] | None = None


class Doctor:
    def __init__(self, logbook: Logbook, report: Callable[[Diagnosis], None]) -> None:
        self._logbook, self._report = logbook, report
        self._cases: weakref.WeakKeyDictionary[Cell, dict[int, _Case]] = weakref.WeakKeyDictionary()
        self._numbers = itertools.count()
        self._open: list[_Case] = []  # the latest last
        self.latest: Derived | None = None  # the newest walk to any variable, which may not have been taken yet

    def take(self, step: int, noted: Sequence[Noted]) -> None:
        """Some of a step, once it is known which step that is."""
        walks, means, runs = evaluations_in(noted)
        for derived in walks:
            self._take_walk(step, derived)
        if not self._open:
            return
        case = self._open[-1]
        if (means or runs) and case.network.way_to_loss:
            case.validation.note_ops(step, means, runs, noted)
        for one in reversed(noted):
            if type(one) is Changed:  # to tell later whether the program has gone back to older weights
                case.trained_to = weakref.ref(one.cell), weakref.ref(one.after)
                break

    @property
    def looks_at_next_walk(self) -> bool:
        """A forecast for the network that trains now. One of its walks has run and is yet to be taken."""
        case = self._open[-1] if self._open else None
        return case is not None and (case.network.needs_watching or is_looked_at(case.step_count + 2))

    def take_summary(self, summary: Summary, step: int, folder: str | None) -> None:
        """A score belongs to the network that was trained last."""
        if self.latest and (case := self._case_of(self.latest)):
            case.validation.note_summary(summary, step, folder)

    def _case_of(self, derived: Derived) -> _Case | None:
        derivation = derived.derivation
        cell = derived.value(derivation.sources[0]) if derivation.sources and derivation.targets else None
        if not isinstance(cell, Cell):
            return None
        cases, count = self._cases.get(cell) or self._cases.setdefault(cell, {}), len(derivation.sources)
        if count not in cases:
            network = Network(next(self._numbers), self._logbook.names.of_variable)
            cases[count] = _Case(network, Validation(network))
        return cases[count]

    def _take_walk(self, step: int, derived: Derived) -> None:
        case = self._case_of(derived)
        if case is None or (case.network.looks and not case.network.layers):
            return
        network, loss = case.network, derived.value(derived.derivation.targets[0])
        is_new_step = not network.steps or network.steps[-1] != step  # with accumulation, a step has several walks
        count = case.step_count = case.step_count + is_new_step
        if isinstance(loss, np.ndarray) and loss.size:
            network.losses.append((loss.mean() if loss.ndim else loss).item().real)
        else:
            network.losses.append(np.nan)
        network.steps.append(step)
        if is_new_step or case.unseen:
            case.unseen = derived
        if is_new_step and is_looked_at(count):
            self._look(case)
            if count == FIRST_LOOKS or count >= _LONG_RUN:
                self._judge(case, step, is_early=count < _LONG_RUN)
        elif network.needs_watching:
            case.unseen = derived
            self._look(case, is_regular=False)
        if network.layers and (not self._open or self._open[-1] is not case):
            self._open = [*(other for other in self._open if other is not case), case]
            if len(self._open) > _MOST_AT_ONCE:
                self._close(self._open.pop(0), step)

    def _look(self, case: _Case, is_regular: bool = True) -> None:
        if case.unseen:
            with np.errstate(all="ignore"):
                states = case.network.look(Walked(case.unseen), is_regular)
            case.unseen = None
            if states:
                self._logbook.write_layers(states)

    def _judge(self, case: _Case, step: int, is_early: bool = False) -> None:
        network = case.network
        with np.errstate(all="ignore"):
            self._announce(network, step, rules.unscaled_inputs(network))
            if is_early or not np.isfinite(network.losses[-1]):
                return
            # Each of these causes the next, so only the first that holds is named.
            for kind, rule in (
                ("identical units", rules.identical_units),
                ("dead units", rules.dead_units),
                ("vanishing gradient", rules.vanishing_gradient),
            ):
                self._announce(network, step, rule(network))
                if kind in network.reported:
                    return

    def _announce(self, network: Network, step: int, findings: Iterable[Finding]) -> None:
        for kind, layer, line, facts, fix, numbers, evidence in findings:
            if kind not in network.reported:
                network.reported.add(kind)
                found = Diagnosis(kind, f"{facts} {fix}", step, line.filename, line.lineno, line.text)
                self._report(found.with_details(layer, fix, numbers, evidence))

    def _close(self, case: _Case, step: int) -> None:
        self._look(case)
        self._judge(case, step)
        cell, trained = (held() for held in case.trained_to) if case.trained_to else (None, None)
        if not isinstance(cell, Cell) or cell.value is trained:  # or early stopping has put the best weights back
            with np.errstate(all="ignore"):
                self._announce(case.network, step, case.validation.overfitting())

    def close(self) -> None:
        cases, self._open, self.latest = self._open, [], None
        for case in cases:
            self._close(case, case.network.step)
        self._cases.clear()
