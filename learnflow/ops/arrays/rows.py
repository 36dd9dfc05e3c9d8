"""Change some rows of an array in place, as a scatter, a segment sum and a sparse gradient all do."""

from __future__ import annotations

import math

import numpy as np

from learnflow.core.tensor import Array


def combine_at(ufunc: np.ufunc, whole: Array, indices: Array, updates: Array) -> None:
    """ufunc.at, which is far quicker on single elements than on rows. `updates` may be one number for them all."""
    width = math.prod(whole.shape[1:])
    places = indices.astype(np.intp).reshape(-1, 1) * width + np.arange(width)
    ufunc.at(whole.reshape(-1), places.reshape(-1), updates.reshape(-1) if updates.ndim else updates)
