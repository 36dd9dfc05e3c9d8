"""Match each update with the gradient that it applied, and with the loss that the gradient came from."""

from __future__ import annotations

import weakref
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from learnflow.core.op import Call
from learnflow.core.tensor import Array, SymbolicTensor, Tensor
from learnflow.core.variable import Cell
from learnflow.core.wording.source import SourceLine
from learnflow.ops.arrays.indexed_slices import IndexedSlices
from learnflow.recording.observing.applied import Made, Origins
from learnflow.recording.observing.happenings import Changed, Derived, PlanRun, eager_value, spread

_ROW_UPDATES = ("ScatterSub", "ScatterAdd", "ResourceScatterSub", "ResourceScatterAdd")
_MOST_EARLIER = 64  # gradients of one variable; the ops behind older ones are forgotten


class Loss(NamedTuple):
    value: float
    line: SourceLine
    trains: frozenset[str]  # the names of variables; two networks have a curve each
    targets: Sequence[Tensor]


_Held = tuple[weakref.ref[Array], Loss | None]


@dataclass(slots=True)
class _Taken:
    """The gradients of one variable since it was last changed."""

    arrays: list[_Held] = field(default_factory=list)
    newest: tuple[Derived, Tensor | IndexedSlices] | None = None
    is_used: bool = False
    earlier: deque[_Held] = field(default_factory=lambda: deque(maxlen=_MOST_EARLIER))  # hand-written momentum has them


class Gradients:
    def __init__(self, eager_maker: Callable[[Tensor], Made | None]) -> None:
        self._eager_maker = eager_maker
        self._taken: weakref.WeakKeyDictionary[Cell, _Taken] = weakref.WeakKeyDictionary()
        self._accumulators: weakref.WeakSet[Cell] = weakref.WeakSet()
        self._last_loss: tuple[Tensor, Loss] | None = None
        self._is_accumulating = False
        self._last_taken = _Taken(is_used=True)

    def take(self, derived: Derived, line: SourceLine) -> list[tuple[Cell, bool]]:
        """Note a walk of the chain rule. The result has each variable that was asked for, and whether it got one."""
        derivation = derived.derivation
        value_of = derived.run.value if derived.run else eager_value
        asked, found, names = [], [], []
        for source, gradient in zip(derivation.sources, derivation.gradients, strict=True):
            if isinstance(cell := value_of(source), Cell):
                asked.append((cell, gradient is not None))
                if gradient is not None:
                    found.append((cell, gradient))
                    names.append(cell.name)
        loss = self._loss(derived, line, frozenset(names)) if found else None
        for cell, gradient in found:
            array = value_of(gradient.values if isinstance(gradient, IndexedSlices) else gradient)
            if isinstance(array, np.ndarray):
                taken = self._taken.get(cell) or self._taken.setdefault(cell, _Taken())
                if taken.is_used:
                    taken.earlier += taken.arrays
                    taken.arrays, taken.is_used = [], False
                self._is_accumulating |= bool(taken.arrays)
                taken.arrays.append((weakref.ref(array), loss))
                taken.newest, self._last_taken = (derived, gradient), taken
        return asked

    def _loss(self, derived: Derived, line: SourceLine, trains: frozenset[str]) -> Loss | None:
        targets = derived.derivation.targets
        values = [value for value in map(derived.value, targets) if isinstance(value, np.ndarray)]
        if not values or len(values) < len(targets):
            return None
        if self._last_loss and self._last_loss[0] is targets[0]:  # one loss, asked about a variable at a time
            trains = self._last_loss[1].trains
        loss = Loss(total_of(values), line, trains, targets)
        self._last_loss = targets[0], loss
        return loss

    def waits(self, cell: Cell) -> bool:
        """Whether the variable has a gradient that no update has followed yet."""
        return cell in self._taken and not self._taken[cell].is_used

    def more_will_follow(self) -> bool:
        """Whether the last variable of the latest walk still waits for its update."""
        return not self._last_taken.is_used

    def origins(self, run: PlanRun | None) -> Origins:
        return Origins(*self._lookups(run))

    def _lookups(self, run: PlanRun | None) -> tuple[Callable[[Tensor], Made | None], Callable[[Tensor], object]]:
        return (_node_of, run.value) if run else (self._eager_maker, eager_value)

    def note_sum(self, call: Call, cell: Cell, run: PlanRun | None) -> None:
        """A variable that is not trained was added to. If it collects gradients, it stands for their sum."""
        if self._is_accumulating and cell not in self._accumulators:
            own = {id(array()) for taken in self._taken.values() for array, _ in taken.arrays[-1:]} - {id(None)}
            if Origins(*self._lookups(run), own).is_gradient(call.inputs[1]):
                self._accumulators.add(cell)

    def explain(self, changed: Changed, run: PlanRun | None, phase: str) -> list[Loss]:
        """Fill in the gradient of a change, and give the losses behind it."""
        taken = self._taken.get(changed.cell) or _Taken()
        alive, losses = {}, []
        for held, loss in taken.arrays:
            losses.append(loss)
            if (array := held()) is not None:
                alive[id(array)] = loss
        if found := self._applied(changed, run, phase, taken, alive):
            changed.gradient_tensor, applied = found
            is_own = id(applied) in alive
            changed.gradient, changed.gradient_kind = dense_gradient(applied, changed), "own" if is_own else "adjusted"
            losses = [alive[id(applied)]] if is_own else losses
        elif taken.is_used:
            return []
        elif len(taken.arrays) == 1 and taken.newest:
            derived, gradient = taken.newest
            changed.gradient, changed.gradient_kind = derived.dense(gradient), "presumed"
            changed.gradient_tensor = gradient if derived.run is run else None
        taken.is_used, taken.newest = True, None
        return [*filter(None, losses)]

    def _applied(
        self, changed: Changed, run: PlanRun | None, phase: str, taken: _Taken, alive: dict[int, Loss | None]
    ) -> tuple[Tensor, Array] | None:
        call, inputs, positions = changed.call, changed.inputs, changed.call.definition.input_positions
        is_apply_op = "Apply" in call.definition.type
        position = positions.get("grad", positions.get("delta")) if is_apply_op else len(inputs) - 1
        if position is None or not isinstance(given := inputs[position], np.ndarray):
            return None
        # An optimizer with no op of its own hands plain descent a direction that it has made from the gradient.
        if is_apply_op and (id(given) in alive or phase != "update" or "delta" not in positions):
            return call.inputs[position], given
        made = None if run or is_apply_op else self._eager_maker(call.inputs[position])
        if made and made[0].definition.type == "Mul":  # a short cut for the usual case
            for gradient, rate in (made[0].inputs, made[0].inputs[::-1]):
                if id(array := gradient.array) in alive and not rate.array.ndim and array.shape == changed.before.shape:
                    return gradient, array
        is_several = len(taken.arrays) > 1
        if run is None or (call, is_several) not in run.notes.gradients:
            is_rule = phase == "update" and (is_apply_op or call.type in _ROW_UPDATES)  # not decay or a constraint
            spent = {id(array) for held, _ in taken.earlier if (array := held()) is not None}
            origins = Origins(*self._lookups(run), alive, self._accumulators if is_several else (), is_rule, spent)
            tensor = origins.gradient_in(call.inputs[position], has_rate=not is_apply_op)
            if tensor is None and is_apply_op and not origins.reads(call.inputs[position]):
                tensor = call.inputs[position]
            if run:
                run.notes.gradients[call, is_several] = tensor
        else:
            tensor = run.notes.gradients[call, is_several]
        found = None if tensor is None else run.value(tensor) if run else eager_value(tensor)
        found = found.value if isinstance(found, Cell) else found
        fits = given.shape == changed.before.shape or is_apply_op or call.type in _ROW_UPDATES
        is_found = isinstance(found, np.ndarray) and found.shape == given.shape and fits
        return (tensor, found) if tensor is not None and is_found else None  # type: ignore[return-value]

    def clear(self) -> None:
        self._taken.clear()
        self._last_loss, self._last_taken = None, _Taken(is_used=True)


def _node_of(tensor: Tensor) -> Made | None:
    return (
        (tensor.op, tensor.op.phase) if isinstance(tensor, SymbolicTensor) and tensor.op.type != "Placeholder" else None
    )


def total_of(losses: Sequence[Any]) -> float:
    return sum([float((loss.sum() if loss.ndim else loss).real) for loss in losses])


def dense_gradient(gradient: Any, changed: Changed) -> Array:
    position = changed.call.definition.input_positions.get("indices")
    if position is None or "Nd" in changed.call.type:
        return gradient
    return spread(gradient, np.asarray(changed.inputs[position]), changed.before.shape)
