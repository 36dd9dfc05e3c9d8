"""The tensors of one step, as the log keeps them: a small one whole, a large one as statistics."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np

from learnflow.core.dtypes import as_dtype
from learnflow.core.tensor import Array
from learnflow.recording.values import Statistics, sketch_of, statistics_of

MOST_KEPT_WHOLE = 1024  # elements
_HEAD = 8
_LONGEST_STRING = 200  # bytes
_BYTES_A_ROW = 200  # about, beside its elements

Row = dict[str, Any]  # an object of a JSON document; docs/log-format.md has the keys of each kind


@cache
def _name_of(dtype: np.dtype[np.generic]) -> str:
    return as_dtype(dtype).name


class ValueTable:
    """Each array is stored once, and is named elsewhere by its position."""

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.blob = bytearray()
        self.size = 0  # about how many bytes of the log it takes
        self._positions: dict[int, int] = {}  # by the id of the array
        self._pictured: dict[int, int] = {}  # from the position of a gradient to that of its row with a picture
        self._arrays: list[object] = []  # so that no id is used again

    def position(self, array: object, dtype: str = "", statistics: Statistics | None = None) -> int:
        """`dtype` is needed only for a handle or a quantized tensor, and `statistics` saves working them out."""
        position = self._positions.get(id(array))
        if position is None:
            position = self._positions[id(array)] = len(self.rows)
            self._arrays.append(array)
            self.size += _BYTES_A_ROW
            self.rows.append(
                self._row(array, dtype, statistics) if isinstance(array, np.ndarray) else {"dtype": dtype, "shape": ()}
            )
        return position

    def _row(self, array: Array, dtype: str, statistics: Statistics | None) -> Row:
        row: Row = {"dtype": dtype if dtype.startswith("q") else _name_of(array.dtype), "shape": array.shape}
        if array.size <= MOST_KEPT_WHOLE:  # its statistics are left to the reader, as they cost more than keeping it
            self.size += array.nbytes
        else:
            row["statistics"], array = statistics or statistics_of(array), array.flat[:_HEAD]
        if array.dtype.kind == "O":
            texts = [text if len(text) <= _LONGEST_STRING else text[:_LONGEST_STRING] + b"..." for text in array.flat]
            row["texts"] = [text.decode("latin-1") for text in texts]  # one character a byte
        else:
            row["bytes"] = len(self.blob), array.nbytes
            self.blob += array.tobytes()
        return row

    def position_of_gradient(self, array: Array) -> int:
        """A large one has a second row, with a picture. As an op's input or output it is shown by its numbers."""
        position = self.position(array)
        row = self.rows[position]
        if "statistics" in row and position not in self._pictured and (sketch := sketch_of(array)):
            self._pictured[position] = len(self.rows)
            self.rows.append(
                row | {"sketch": (len(self.blob), *sketch.cells.shape, sketch.largest, sketch.is_of_first)}
            )
            self.blob += sketch.cells.tobytes()
            self.size += sketch.cells.size
        return self._pictured.get(position, position)

    def pick(self, array: Array, place: int) -> None:
        """Keep one more element of a large array."""
        position = self.position(array)
        for row in self.rows[position], self.rows[self._pictured.get(position, position)]:
            row["picked"] = [*(dict(row.get("picked", ())) | {place: array.item(place)}).items()]
