"""Measure a tensor for the log: its statistics, its length, and a small picture of it."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from learnflow.core.tensor import Array
from learnflow.formats.summaries import extremes
from learnflow.recording.model import Sketch

SKETCH_SIDE = 32
_ROW, _LONG_ROW = 2048, 128
_ONES = np.ones(_ROW, np.float32)


class Statistics(NamedTuple):
    """Over the finite elements of a real tensor; None if there are none."""

    min: float | None = None
    max: float | None = None
    mean: float | None = None
    std: float | None = None
    nan_count: int = 0
    inf_count: int = 0


def statistics_of(array: Array) -> Statistics:
    if array.dtype.kind not in "biuf" or not array.size:
        return Statistics()
    flat = array.ravel("K")
    low, high = extremes(flat)
    if math.isfinite(low) and math.isfinite(high):
        mean, std = (low, 0.0) if low == high else _mean_and_deviation(flat, max(-low, high))
        return Statistics(low, high, mean, std)
    finite = statistics_of(flat[np.isfinite(flat)])
    return finite._replace(nan_count=int(np.isnan(flat).sum()), inf_count=int(np.isinf(flat).sum()))


def _mean_and_deviation(flat: Array, largest: float) -> tuple[float, float]:
    if flat.dtype == np.float32 and 1e-15 < largest < 1e15 and flat.size > _ROW // 2:
        # BLAS adds quickly, and in short rows it adds exactly enough.
        rest = flat.size % _ROW
        first, rows = flat[:rest], flat[rest:].reshape(-1, _ROW)
        mean = sum(np.vecdot(rows, _ONES).tolist(), first.dot(_ONES[:rest]).item()) / flat.size
        squares = sum(np.vecdot(rows, rows).tolist(), first.dot(first).item())
        if (variance := squares / flat.size - mean**2) > mean**2 / 4:  # or the subtraction has lost digits
            return mean, math.sqrt(variance)
    with np.errstate(all="ignore"):
        middle = flat.mean(dtype=np.float64 if flat.dtype != np.float32 or largest > 1e15 else None)
        return float(middle), norm(flat - middle) / math.sqrt(flat.size)


def sketch_of(array: Array) -> Sketch | None:
    """None unless all its numbers are real and finite."""
    if array.dtype.kind != "f" or not array.size or not array.ndim:
        return None
    is_of_first = array.ndim == 4 and min(array.shape[1:3]) >= 4
    table = array[0] if is_of_first else array.reshape(-1, array.shape[-1])
    highs, lows = (table.max(-1), table.min(-1)) if is_of_first else (table, table)
    for _ in ("rows", "columns"):
        highs, lows = _fewer_rows(np.maximum, highs).T, _fewer_rows(np.minimum, lows).T
    strongest = np.where(highs >= -lows, highs, lows).astype(float)
    largest = max(map(abs, extremes(strongest)))
    if not math.isfinite(largest):
        return None
    return Sketch(np.rint(strongest / (largest or 1) * 127).astype(np.int8), largest, is_of_first)


def _fewer_rows(pick: np.ufunc, table: Array) -> Array:
    """One row for each band of rows. This is many times quicker than `pick.reduceat`."""
    band = -(-len(table) // SKETCH_SIDE)
    whole = len(table) // band * band
    bands = np.ascontiguousarray(table[:whole]).reshape(-1, band, table.shape[1])
    while band > 1 and table.shape[1] < _LONG_ROW:  # one half against the other, as NumPy is quick along long runs
        band = (band + 1) // 2
        bands = pick(bands[:, :band], bands[:, -band:])
    rows = bands[:, 0] if band == 1 else pick.reduce(bands, 1)
    return rows if whole == len(table) else np.concatenate([rows, pick.reduce(table[whole:], keepdims=True)])


def is_finite(array: Array) -> bool:
    """A finite sum of squares settles it, and is quicker to find."""
    return math.isfinite(abs(np.vdot(array, array))) or bool(np.isfinite(array).all())


def norm(array: Array) -> float:
    """The length of a tensor, seen as one long vector."""
    squares = abs(np.vdot(array, array).item())
    if squares == math.inf or squares < 1e-30 or array.itemsize == 2:  # too much or too little for its own dtype
        wide = array.astype(np.result_type(array, np.float64))
        squares = abs(np.vdot(wide, wide).item())
    return math.sqrt(squares)
