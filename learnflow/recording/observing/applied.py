"""Find the gradient that an update applied, by following its input back.

In `w.assign_sub(0.1 * tf.clip_by_norm(a + b, 1))` that is the clipped sum: what is left when the rate is taken off,
provided that it was made from gradients by nothing but adding, scaling and clipping.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator

import numpy as np

from learnflow.core.op import Call
from learnflow.core.tensor import Tensor
from learnflow.core.variable import Cell

_ADDING = ("Add", "AddV2", "AddN")
_DIVIDING = ("RealDiv", "Div", "DivNoNan")
_SCALING = ("Mul", "Minimum", "Maximum", "ClipByValue", "Identity", "Cast", "StopGradient", "CheckNumerics", *_DIVIDING)
_ZEROS = ("Const", "ZerosLike", "Fill")
_DEEPEST = 200  # ops on one path back

Made = tuple[Call, str]  # the op that made a tensor, and its phase


class Origins:
    """`maker` gives None for a tensor from elsewhere.

    `taken` has the ids of the variable's own gradients' arrays, and `spent` those that earlier updates followed.
    """

    def __init__(
        self, maker: Callable[[Tensor], Made | None], value: Callable[[Tensor], object], taken: Container[int] = (),
        accumulators: Container[Cell] = (), in_optimizer: bool = False, spent: Container[int] = (),
    ) -> None:  # fmt: skip
        self._maker, self._value, self._taken, self._spent = maker, value, taken, spent
        self._accumulators, self._in_optimizer = accumulators, in_optimizer
        self._known: dict[int, bool] = {}
        self._searched: set[int] = set()
        self._late: list[Tensor] = []  # the spent gradients that the search met

    def gradient_in(self, tensor: Tensor, has_rate: bool) -> Tensor | None:
        """The gradient that went into a tensor. Behind momentum and the like, that is the newest that was fed to it."""
        found = self._search(tensor, has_rate, 0)
        return self._late[0] if found is None and len(self._late) == 1 else found

    def _search(self, tensor: Tensor, has_rate: bool, depth: int) -> Tensor | None:
        if id(tensor) in self._searched or depth > _DEEPEST:
            return None
        self._searched.add(id(tensor))
        tensor = self._without_rate(tensor) if has_rate else tensor
        if self._is_spent(tensor):
            self._late.append(tensor)
            return None
        if self.is_gradient(tensor):
            return tensor
        made = self._maker(tensor)
        inputs = made[0].inputs if made and (made[0].definition.elementwise or made[0].type in _SCALING) else ()
        return next((found for x in inputs if (found := self._search(x, True, depth + 1)) is not None), None)

    def _without_rate(self, tensor: Tensor) -> Tensor:
        """`rate * (total / 4)` gives the mean, and `rate * total / 4` the total."""
        may_divide = True
        while not self._is_source(tensor) and (made := self._maker(tensor)):
            call = made[0]
            if call.type == "Mul":
                may_divide, pairs = False, [call.inputs, call.inputs[::-1]]
            elif call.type in ("Add", "AddV2"):  # an average that starts from the number 0
                pairs = [pair for pair in (call.inputs, call.inputs[::-1]) if self._is_zero(pair[1])]
            else:
                pairs = [call.inputs] * (may_divide and call.type in _DIVIDING)
            rest = [x for x, rate in pairs if self._size(rate) == 1 and not self._has_gradient(rate)]
            if len(rest) != 1:
                break
            tensor = rest[0]
        return tensor

    def is_gradient(self, tensor: Tensor, depth: int = 0) -> bool:
        if self._is_spent(tensor):
            return False
        if id(tensor) not in self._known:
            self._known[id(tensor)] = self._is_source(tensor) or (depth < _DEEPEST and self._is_mixed(tensor, depth))
        return self._known[id(tensor)]

    def _is_mixed(self, tensor: Tensor, depth: int) -> bool:
        made = self._maker(tensor)
        if not made or made[0].type not in _ADDING + _SCALING:
            return False
        call = made[0]
        others = [x for x in call.inputs if not self.is_gradient(x, depth + 1)]
        if len(others) == len(call.inputs):
            return False
        if call.type in _ADDING:  # a sum may start from zeros
            return all((start := self._maker(x)) is None or start[0].type in _ZEROS for x in others)
        if call.type in _DIVIDING and not self.is_gradient(call.inputs[0]):
            return False
        is_setting = (self._size(x) < max(2, self._size(tensor)) and not self.reads(x) for x in others)
        return len(others) == len(call.inputs) - 1 and all(is_setting)

    def _is_spent(self, tensor: Tensor) -> bool:
        return (key := id(self._value(tensor))) in self._spent and key not in self._taken

    def _is_source(self, tensor: Tensor) -> bool:
        if id(self._value(tensor)) in self._taken or self._cell_read(tensor) in self._accumulators:
            return True
        made = self._maker(tensor)
        if made and self._in_optimizer:  # whatever it was given, and a sparse gradient that it has made dense
            return made[1] != "update" or made[0].type == "UnsortedSegmentSum"
        return made is not None and made[1] == "gradient"

    def _cell_read(self, tensor: Tensor) -> Cell | None:
        made = self._maker(tensor)
        value = self._value(made[0].inputs[0] if made and made[0].type == "ReadVariableOp" else tensor)
        return value if isinstance(value, Cell) else None

    def _size(self, tensor: Tensor) -> int:
        value = self._value(tensor)
        return np.size(value.value if isinstance(value, Cell) else value)  # type: ignore[arg-type]

    def _is_zero(self, tensor: Tensor) -> bool:
        return isinstance(value := self._value(tensor), np.ndarray) and not value.ndim and not value

    def _ancestors(self, tensor: Tensor) -> Iterator[Tensor]:
        """The tensor and those that it was made from, as far back as gradients."""
        waiting, seen = [tensor], {id(tensor)}
        while waiting:
            yield (tensor := waiting.pop())
            if not self._is_source(tensor) and (made := self._maker(tensor)):
                waiting += [x for x in made[0].inputs if id(x) not in seen]
                seen.update(map(id, made[0].inputs))

    def _has_gradient(self, tensor: Tensor) -> bool:
        return any(map(self._is_source, self._ancestors(tensor)))

    def reads(self, tensor: Tensor, cell: Cell | None = None) -> bool:
        """Whether a tensor was worked out from this variable, or from any."""
        read = (self._cell_read(x) for x in self._ancestors(tensor) if not self._is_source(x))
        return any(found is not None and cell in (None, found) for found in read)
