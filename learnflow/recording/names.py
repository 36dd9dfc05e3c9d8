"""What stays the same from one kept step to the next: the names of ops and variables, and how each is described."""

from __future__ import annotations

import weakref
from collections import Counter
from typing import NamedTuple

from learnflow.core.graph import Operation
from learnflow.core.op import Call
from learnflow.core.variable import Cell
from learnflow.core.wording.source import SourceLine
from learnflow.recording.describing import call_fields, describe_node
from learnflow.recording.value_table import Row


class Described(NamedTuple):
    labels: tuple[str, ...]
    input_dtypes: list[str]
    fields: Row


class Names:
    """Eager ops have no names of their own. The same op of the same line gets the same one at every step."""

    def __init__(self) -> None:
        self._given: dict[tuple[str, SourceLine, int], str] = {}
        self._uses: Counter[str] = Counter()
        self._variables: weakref.WeakKeyDictionary[Cell, str] = weakref.WeakKeyDictionary()
        self._described: weakref.WeakKeyDictionary[Call, Described] = weakref.WeakKeyDictionary()
        self._sources: weakref.WeakKeyDictionary[Operation, Row] = weakref.WeakKeyDictionary()

    def _unique(self, name: str) -> str:
        unique = name
        while self._uses[unique]:
            unique = f"{name}_{self._uses[name]}"
            self._uses[name] += 1
        self._uses[unique] = 1
        return unique

    def of_op(self, wanted: str, line: SourceLine, occurrence: int) -> str:
        key = wanted, line, occurrence
        return self._given.get(key) or self._given.setdefault(key, self._unique(wanted))

    def of_variable(self, cell: Cell) -> str:
        return self._variables.get(cell) or self._variables.setdefault(cell, self._unique(cell.name))

    def described(self, call: Call, line: SourceLine) -> Described:
        """A graph's node is described once, however many steps keep it."""
        if type(call) is not Operation:
            return _describe(call, line)
        return self._described.get(call) or self._described.setdefault(call, _describe(call, line))

    def as_source(self, node: Operation) -> Row:
        """A graph's constant or feed."""
        if (row := self._sources.get(node)) is None:
            fields = vars(describe_node(node)) | {"inputs": (), "control_inputs": ()}
            row = self._sources[node] = {key: value for key, value in fields.items() if value}
        return row


def _describe(call: Call, line: SourceLine) -> Described:
    return Described(input_labels(call), [x.dtype.base_dtype.name for x in call.inputs], call_fields(call, line))


def input_labels(call: Call) -> tuple[str, ...]:
    if not call.definition.signature.takes_lists:
        return tuple(call.definition.input_positions)
    labels = []
    for parameter, place in zip(call.definition.signature.inputs, call.layout, strict=True):
        count = place.stop - place.start if isinstance(place, slice) else None
        labels += [parameter.name] if count is None else [f"{parameter.name}[{i}]" for i in range(count)]
    return tuple(labels)
