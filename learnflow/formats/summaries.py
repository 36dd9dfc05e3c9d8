"""Build the values of Summary messages, in the forms of TensorFlow 1 and of TensorFlow 2."""

from __future__ import annotations

import math
from functools import cache
from typing import Any

import numpy as np
from tensorboard.compat.proto.summary_pb2 import HistogramProto, Summary

from learnflow.core import dtypes
from learnflow.core.tensor import Array
from learnflow.formats.tensor_proto import array_to_proto

_IN_CACHE = 2**14  # elements, which are counted at one go


def tensor_value(tag: str, array: Array, plugin: str, description: str = "") -> Any:
    """TensorFlow 2's form: a tensor, and the name of the TensorBoard plugin that understands it."""
    metadata = {"plugin_data": {"plugin_name": plugin}, "summary_description": description}
    return Summary.Value(tag=tag, tensor=array_to_proto(array, dtypes.as_dtype(array.dtype)), metadata=metadata)


@cache
def _scalar_template() -> Any:
    summary = Summary(value=[tensor_value("", np.zeros((), np.float32), "scalars")])
    summary.value[0].tensor.ClearField("float_val")
    return summary


def scalar_summary(tag: str, number: Array, description: str = "") -> Any:
    summary = Summary()
    summary.CopyFrom(_scalar_template())  # several times quicker than building it, and programs write thousands
    value = summary.value[0]
    value.tag, value.tensor.tensor_content = tag, number.astype(np.float32).tobytes()
    if description:
        value.metadata.summary_description = description
    return summary


@cache
def _growing_limits() -> Array:
    """TensorFlow 1's buckets: each is a tenth wider than the last, on both sides of zero."""
    positive = [1e-12]
    while positive[-1] * 1.1 < 1e20:
        positive.append(positive[-1] * 1.1)
    positive.append(np.finfo(np.float64).max)
    return np.array([*(-limit for limit in reversed(positive)), 0.0, *positive])


def growing_histogram(tag: str, array: Array) -> Any:
    """TensorFlow 1's form. Values that are not finite are counted in `num`, but are in no bucket."""
    values = array[np.isfinite(array)].astype(np.float64)
    limits = _growing_limits()
    counts = np.bincount(np.searchsorted(limits[:-1], values, side="right"), minlength=len(limits))
    kept = (counts > 0) | np.append(counts[1:] > 0, True)  # a stretch of empty buckets is stored as one
    histogram = HistogramProto(
        min=values.min(initial=limits[-1]),
        max=values.max(initial=limits[0]),
        num=array.size,
        sum=values.sum(),
        sum_squares=values @ values,
        bucket_limit=limits[kept].tolist(),
        bucket=counts[kept].tolist(),
    )
    return Summary.Value(tag=tag, histo=histogram)


def extremes(array: Array) -> tuple[float, float]:
    """The least and the greatest element, or nan twice. On a small array this is quicker than `min` and `max`."""
    return float(array.item(array.argmin())), float(array.item(array.argmax()))


def even_histogram(tag: str, array: Array, buckets: int = 30, description: str = "") -> Any:
    """TensorFlow 2's form: a row of left edge, right edge and count for each bucket."""
    values = array.ravel("K")
    low, high = extremes(values) if values.size else (0.0, 0.0)
    if not math.isfinite(high - low):
        return growing_histogram(tag, array)  # the only form that can say how many values were left out
    width, table = (high - low) / buckets, np.zeros((buckets, 3))
    table[:, 0] = np.arange(buckets) * width + low
    table[:-1, 1], table[-1, 1] = table[1:, 0], high
    if low == high:
        table[-1, 2] = values.size
    else:
        counts = np.zeros(buckets, np.intp)
        for start in range(0, values.size, _IN_CACHE):
            places = values[start : start + _IN_CACHE].astype(np.float64)
            places -= low
            places /= width
            counts += np.bincount(places.astype(np.intp), minlength=buckets)[:buckets]
        counts[-1] += values.size - counts.sum()  # the largest value lies on the last edge
        table[:, 2] = counts
    return tensor_value(tag, table, "histograms", description)
