"""Whatever `fit` is given, arrays, a dataset or a generator, as batches of (x, y, sample_weight)."""

from __future__ import annotations

import itertools
import math
import random
import reprlib
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from learnflow.core.dtypes import float32
from learnflow.core.kinds import Structure
from learnflow.core.tensor import Array, Tensor
from learnflow.core.values import nest
from learnflow.core.values.convert import convert_to_tensor
from learnflow.keras.conventions import is_version_1, offer, warn
from learnflow.keras.layers.layer import Settings, densified
from learnflow.ops.random import philox

DEFAULT_BATCH_SIZE = 32
ClassWeights = Mapping[int, float] | Mapping[str, float]


@offer("utils", "Sequence")
class PyDataset:
    """Batches made by Python: give `__len__` and `__getitem__(index)`."""

    def __init__(self, workers: int = 1, use_multiprocessing: bool = False, max_queue_size: int = 10) -> None:
        """The batches are made one at a time, whatever these say."""

    def on_epoch_end(self) -> None:
        pass


@offer("utils")
def unpack_x_y_sample_weight(data: Structure) -> tuple[Any, Any, Any]:
    """x, (x, y) or (x, y, sample_weight) as three values."""
    parts = tuple(data) if isinstance(data, (tuple, list)) else (data,)
    if not 1 <= len(parts) <= 3:
        raise ValueError(f"A batch is x, (x, y) or (x, y, sample_weight), but this one has {len(parts)} parts.")
    x, y, sample_weight, *_ = (*parts, None, None)
    return x, y, sample_weight


def _packed(x: Structure, y: Structure, sample_weight: Structure) -> Structure:
    if sample_weight is not None:
        return x, y, sample_weight
    return (x, y) if y is not None else (x,) if isinstance(x, (tuple, list)) else x


def as_arrays(data: Structure, series_as_column: bool = True) -> Structure:
    """A list of arrays is one for each input; any other list is one array."""
    if isinstance(data, dict):
        return {name: as_arrays(part, series_as_column) for name, part in data.items()}
    if isinstance(data, (list, tuple)) and data and all(len(getattr(part, "shape", ())) for part in data):
        parts = [as_arrays(part, series_as_column) for part in data]
        return parts if len(parts) > 1 else parts[0]
    if series_as_column and hasattr(data, "iloc") and data.ndim == 1 and not is_version_1():
        return np.asarray(data)[:, None]  # to Keras 3, a pandas Series is a table with one column
    if hasattr(data, "tocsr"):  # one of SciPy's sparse matrices; only a batch at a time is made plain
        return data.tocsr()
    try:
        return None if data is None else np.asarray(densified(data))
    except ValueError:
        raise ValueError(
            "The examples differ in length or shape, so they do not fit in one array.\n"
            "Bring sequences to one length with keras.utils.pad_sequences, and pictures with tf.image.resize."
        ) from None


def _as_tensor(values: Structure) -> Tensor | None:
    if values is None or isinstance(values, Tensor):
        return values
    values = np.asarray(densified(values))
    return convert_to_tensor(
        values, float32 if values.dtype == np.float64 and Settings.default_float is float32 else None
    )


def is_stream(x: object) -> bool:
    return hasattr(x, "element_spec") or isinstance(x, (Iterator, PyDataset))


def split_off(share: float, *data: Structure) -> tuple[Any, Any]:
    """The first examples, and the last `share` of them. Nothing is shuffled first."""
    if is_stream(data[0]):
        raise ValueError("validation_split needs arrays. For a dataset, give another one as validation_data.")
    arrays = tuple(as_arrays(part) for part in data)
    count = nest.flatten(arrays)[0].shape[0]
    cut = int(count * (1 - share))
    if not 0 < cut < count:
        raise ValueError(f"validation_split={share} of {count} examples leaves none for training or for validation.")
    return _rows(arrays, slice(cut)), _rows(arrays, slice(cut, None))


def _rows(arrays: Structure, which: slice | Array) -> Structure:
    return nest.map_structure(lambda array: None if array is None else array[which], arrays)


class Batches:
    """Loop over it once an epoch. `steps` is the number of batches in an epoch, or None until that is known."""

    def __init__(
        self,
        x: Structure,
        y: Structure = None,
        sample_weight: Structure = None,
        batch_size: int | None = None,
        steps: int | None = None,
        shuffle: bool | str = False,
        class_weight: ClassWeights | None = None,
    ) -> None:
        steps = None if steps is None else math.ceil(steps)  # often written len(x) / batch_size
        self.shuffle, self.class_weight, self.limit = shuffle, _by_class_number(class_weight), steps
        self.passes = 0
        self._rest: Iterator[Any] = iter(())  # with `steps`, an epoch goes on where the last one stopped
        self.stream = x if is_stream(x) else None
        if self.stream is None:
            self.arrays = tuple(as_arrays(part) for part in (x, y, sample_weight))
            self.count = _example_count(self.arrays)
            usual = -(-self.count // steps) if steps and not is_version_1() else DEFAULT_BATCH_SIZE
            self.batch_size = usual if batch_size is None else batch_size
            if np.iterable(batch_size) and getattr(batch_size, "ndim", None) != 0:  # as in predict(x, y)
                raise ValueError(
                    "batch_size is one whole number, but data stands in its place. "
                    "By position, fit and evaluate take only x and y before it, and predict only x."
                )
            if self.batch_size < 1:
                raise ValueError(f"batch_size must be at least 1, but it is {batch_size}.")
            self.steps: int | None = steps or -(-self.count // self.batch_size)
        elif y is not None or sample_weight is not None:
            raise ValueError("A dataset or generator brings its own labels, in pairs (inputs, labels). Leave `y` out.")
        else:
            self.steps = steps or _length(x)
        self._is_a_whole_dataset = steps is None and hasattr(x, "cardinality") and bool(self.steps)  # of a known length

    def _one_pass(self) -> Iterator[Structure]:
        self.passes += 1
        if self.stream is None:
            return (_rows(self.arrays, rows) for rows in self._rows_of_each_batch())
        if not isinstance(self.stream, PyDataset):
            return iter(self.stream)
        pieces: Structure = self.stream
        order = list(range(len(pieces)))
        if self.shuffle and is_version_1():
            order = np.random.permutation(order).tolist()
        elif self.shuffle:
            random.Random(self.passes).shuffle(order)
        return (pieces[index] for index in order)

    def peek(self) -> None:
        """Take one batch of a dataset and drop it, which moves a shuffle on by one pass."""
        if hasattr(self.stream, "element_spec"):
            next(self._one_pass(), None)

    def _rows_of_each_batch(self) -> Iterator[Array]:
        within_batches = self.shuffle == "batch" and not is_version_1()
        order = _shuffled(self.count) if self.shuffle and not within_batches else np.arange(self.count)
        for start in range(0, self.count, self.batch_size):
            rows = order[start : start + self.batch_size]
            yield rows[_shuffled(len(rows))] if within_batches else rows

    def __iter__(self) -> Iterator[Any]:
        done = 0
        first = list(itertools.islice(self._rest, 1))
        self._rest = self._rest if first else self._one_pass()
        for done, batch in enumerate(itertools.islice(itertools.chain(first, self._rest), self.limit), 1):  # noqa: B007
            yield self._prepared(*unpack_x_y_sample_weight(batch))
        if not done:
            raise ValueError("The data has no batches. A generator is used up after one pass: let it loop for ever.")
        if self._is_a_whole_dataset and not is_version_1():
            self._one_pass()  # Keras 3 starts a pass that it never uses, and that moves a shuffle on
        if self.limit is None:
            self.steps = done
        elif done < self.limit:
            warn(f"The data ended after {done} of {self.limit} steps. Use dataset.repeat().")
        if isinstance(self.stream, PyDataset):
            self.stream.on_epoch_end()

    def _prepared(self, x: Structure, y: Structure, sample_weight: Structure) -> Structure:
        if (weights := self.class_weight) is not None:
            if y is None or isinstance(y, dict) or (nest.is_nested(y) and hasattr(y[0], "shape") and np.ndim(y[0])):
                raise ValueError("class_weight needs one array of labels. For several outputs, use sample_weight.")
            labels = np.asarray(y)
            classes = labels.argmax(-1) if labels.ndim > 1 and labels.shape[-1] > 1 else labels.reshape(len(labels))
            by_class = np.vectorize(lambda label: weights.get(round(label), 1.0), "f")(classes)
            sample_weight = by_class if sample_weight is None else (np.asarray(sample_weight).T * by_class).T
        return nest.map_structure(_as_tensor, _packed(x, y, sample_weight))


def _shuffled(count: int) -> Array:
    if is_version_1():
        return np.random.permutation(count)
    return _fixed_order(count)


@lru_cache(maxsize=2)
def _fixed_order(count: int) -> Array:
    """As in TensorFlow 2.22, arrays are always shuffled the same way."""
    return np.array(philox.permutation(philox.Stream.from_seed_pair(0, 0), count))


def _by_class_number(class_weight: ClassWeights | None) -> dict[int, float] | None:
    """A file of JSON gives the class numbers back as text."""
    if class_weight is None:
        return None
    if not hasattr(class_weight, "items"):
        is_listed = np.ndim(class_weight) == 1  # type: ignore[arg-type]
        raise ValueError(
            f"class_weight is a dict from class numbers to weights, such as {{0: 1.0, 1: 5.0}}, but this is "
            f"{reprlib.repr(class_weight)}."
            + "\nFor weights in the order of the classes, pass dict(enumerate(weights))."
            * is_listed
        )
    try:
        return {int(number): float(weight) for number, weight in class_weight.items()}
    except (TypeError, ValueError):
        raise ValueError(
            "The keys of class_weight are the class numbers that the labels hold, and its values are numbers, "
            f"but it is {reprlib.repr(class_weight)}."
        ) from None


def _example_count(arrays: Structure) -> int:
    shapes = [array.shape for array in nest.flatten(arrays) if array is not None]
    if arrays[0] is None or () in shapes or len({shape[0] for shape in shapes}) != 1 or not shapes[0][0]:
        raise ValueError(
            f"x and y must hold the same number of examples, at least one, along their first axis, "
            f"but their shapes are {reprlib.repr(shapes)}."
            + "\nA list of arrays stands for several inputs. For a list of examples, pass np.array(x)."
            * isinstance(arrays[0], list)
        )
    return shapes[0][0]


def _length(stream: Structure) -> int | None:
    if not hasattr(stream, "cardinality"):
        return len(stream) if isinstance(stream, PyDataset) else None  # type: ignore[arg-type]
    count = int(stream.cardinality())
    if count == -1:
        raise ValueError("This dataset repeats for ever. Say how long an epoch is, with steps_per_epoch or steps.")
    return count if count >= 0 else None
