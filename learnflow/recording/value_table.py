"""The tensors of one step, as the log keeps them: a small one whole, a large one as statistics."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from learnflow.core.dtypes import as_dtype
from learnflow.core.tensor import Array
from learnflow.recording.values import SKETCH_SIDE, sketch_of, statistics_of

MOST_KEPT_WHOLE = 1024  # elements
_HEAD = 8
_LONGEST_STRING = 200  # bytes
_BYTES_A_ROW = 200  # about, beside its elements

Row = dict[str, Any]  # an object of a JSON document; docs/log-format.md has the keys of each kind


@cache
def _name_of(dtype: np.dtype[np.generic]) -> str:
    return as_dtype(dtype).name


@dataclass(slots=True)
class _Large:
    array: Array
    same_elements_as: Row | None = None
    pictured_at: int | None = None  # the position of a gradient's second row


class ValueTable:
    """Each array is stored once, and is named elsewhere by its position."""

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.blob = bytearray()
        self.size = 0  # about how many bytes of the log it takes
        self.finite: set[int] = set()  # the ids of the large arrays in which `measure` found no nan or infinity
        self._positions: dict[int, int] = {}  # by the id of the array
        self._arrays: list[object] = []  # so that no id is used again
        self._large: dict[int, _Large] = {}  # by position

    def position(self, array: object, dtype: str = "") -> int:
        """`dtype` is needed only for a handle or a quantized tensor."""
        position = self._positions.get(id(array))
        if position is not None:
            return position
        position = self._positions[id(array)] = len(self.rows)
        self._arrays.append(array)
        self.size += _BYTES_A_ROW
        if not isinstance(array, np.ndarray):
            self.rows.append({"dtype": dtype, "shape": ()})
            return position
        row: Row = {"dtype": dtype if dtype.startswith("q") else _name_of(array.dtype), "shape": array.shape}
        if array.size <= MOST_KEPT_WHOLE:  # its statistics are left to the reader, as they cost more than keeping it
            self.size += array.nbytes
        else:
            self._large[position], array = _Large(array), array.flat[:_HEAD]
        if array.dtype.kind == "O":
            texts = [text if len(text) <= _LONGEST_STRING else text[:_LONGEST_STRING] + b"..." for text in array.flat]
            row["texts"] = [text.decode("latin-1") for text in texts]  # one character a byte
        else:
            row["bytes"] = len(self.blob), array.nbytes
            self.blob += array.tobytes()
        self.rows.append(row)
        return position

    def note_rearranged(self, position: int, source: int) -> None:
        """One array has the elements of an earlier one, and so its statistics."""
        if source < position and position in self._large:
            self._large[position].same_elements_as = self.rows[source]

    def position_of_gradient(self, array: Array) -> int:
        """From here on a large one has a second row, with a picture. The ops before the walk ended show its numbers."""
        position = self.position(array)
        if large := self._large.get(position):
            self.rows.append(self.rows[position])
            position = large.pictured_at = self._positions[id(array)] = len(self.rows) - 1
            self.size += SKETCH_SIDE**2
        return position

    def pick(self, array: Array, place: int) -> None:
        """Keep one more element of a large array."""
        row = self.rows[self.position(array)]
        row["picked"] = [*(dict(row.get("picked", ())) | {place: array.item(place)}).items()]

    def measure(self) -> None:
        """Finish the rows. Done among the other work, each pass over an array would empty the processor's cache."""
        for position, large in self._large.items():
            row, same = self.rows[position], large.same_elements_as
            row["statistics"] = statistics = same["statistics"] if same else statistics_of(large.array)
            if statistics.min is not None and not (statistics.nan_count or statistics.inf_count):
                self.finite.add(id(large.array))
            if large.pictured_at is not None:
                self.rows[large.pictured_at] = row = row.copy()
                if sketch := sketch_of(large.array):
                    row["sketch"] = len(self.blob), *sketch.cells.shape, sketch.largest, sketch.is_of_first
                    self.blob += sketch.cells.tobytes()
