"""What is kept of a large tensor, against the plain formulas in float64."""

import numpy as np
import pytest

import learnflow as tf
from learnflow.formats.summaries import even_histogram
from learnflow.formats.tensor_proto import proto_to_array
from learnflow.recording.values import is_finite, sketch_of, statistics_of

SHAPES = [(1025,), (2048,), (784, 33), (3, 700), (65, 7, 40)]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1.5, 1), (1000, 1), (0, 1e-25), (0, 1e25), (3, 0)])
def test_statistics_are_those_of_all_elements(shape, offset, scale):
    array = (offset + scale * np.random.default_rng(0).normal(size=shape)).astype("float32").T
    value, exact = statistics_of(array), array.astype(float)
    assert (value.min, value.max) == (exact.min(), exact.max())
    assert value.mean == pytest.approx(exact.mean(), rel=1e-6, abs=1e-7 * scale)
    assert value.std == pytest.approx(exact.std(), rel=1e-5, abs=0)


def test_statistics_leave_out_what_is_not_finite():
    value = statistics_of(np.float32([np.nan, np.inf, -np.inf, *[1, -1] * 1000]))
    assert (value.mean, value.std, value.nan_count, value.inf_count) == (0, 1, 1, 2)


@pytest.mark.parametrize("shape", SHAPES)
def test_each_cell_of_a_sketch_is_the_strongest_of_its_block(shape):
    array = np.random.default_rng(1).normal(size=shape)
    table = array.reshape(-1, shape[-1])
    height, width = (-(-size // 32) for size in table.shape)
    strongest = [
        [max(table[i : i + height, j : j + width].flat, key=abs) for j in range(0, table.shape[1], width)]
        for i in range(0, len(table), height)
    ]
    np.testing.assert_array_equal(sketch_of(array).cells, np.rint(strongest / abs(array).max() * 127))


def test_a_rearranged_tensor_has_its_own_shape_and_first_elements():
    array = np.arange(2000, dtype="float32").reshape(40, 50)
    with tf.record() as run:
        tf.transpose(array)
    (value,) = run.ops[-1].values
    assert (value.shape, value.head[:2].tolist(), value.max, value.mean) == ((50, 40), [0, 50], 1999, 999.5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", ["float16", "float32", "complex64"])
def test_numbers_whose_squares_overflow_are_still_finite(dtype):
    assert is_finite(np.full(3, np.finfo(dtype).max, dtype))
    assert not is_finite(np.array([1, np.inf], dtype)) and not is_finite(np.array(np.nan, dtype))


def test_a_long_histogram_counts_every_element():
    array = np.random.default_rng(2).normal(size=40_000)
    counts = proto_to_array(even_histogram("x", array).tensor)[:, 2]
    np.testing.assert_array_equal(counts, np.histogram(array, 30)[0])


def test_an_update_is_given_a_large_gradient_with_its_picture():
    w = tf.Variable(tf.ones((40, 40)))
    with tf.record() as run:
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(tf.square(w))
        w.assign_sub(tape.gradient(loss, w))
    given, (update,) = run.ops[-1].input_values[1], run.detail(0).updates
    assert given is update.gradient and (given.sketch.largest, given.mean, given.picked) == (2, 2, {0: 2})
