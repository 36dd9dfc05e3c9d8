"""A plan with rewritten steps gives the very numbers that the ops give one by one."""

import numpy as np
import pytest

import learnflow as tf
from learnflow.core import tuning
from learnflow.core.context import tuned

RNG = np.random.default_rng(0)
IMAGES, FILTERS = RNG.integers(-2, 3, (3, 7, 8, 2)).astype("f"), RNG.integers(-1, 2, (2, 2, 2, 3)).astype("f")


@pytest.fixture(autouse=True)
def tuning_is_on():
    before = tuned.steps is not None
    tuning.switch(True)
    yield
    tuning.switch(before)


def kinds_of_steps(function, *arguments):
    return [step.node.type for *_, step in function.get_concrete_function(*arguments).graph.plan({}).program]


@pytest.mark.parametrize(("stride", "padding"), [(2, "VALID"), (1, "SAME")])
@pytest.mark.parametrize("also", ["nothing", "fetched", "used", "its gradient"])
def test_pooling_comes_before_relu_only_where_nobody_else_needs_the_order(stride, padding, also):
    def step(filters):
        with tf.GradientTape() as tape:
            tape.watch(filters)
            active = tf.nn.relu(tf.nn.conv2d(IMAGES, filters, 1, "SAME"))
            pooled = tf.nn.max_pool2d(active, 2, stride, padding)
            loss = tf.reduce_sum(tf.cos(pooled + 1)) + (tf.reduce_sum(active) if also == "used" else 0)
        sources = [filters, active] if also == "its gradient" else [filters]
        return pooled, tape.gradient(loss, sources), active if also == "fetched" else pooled

    filters, traced = tf.constant(FILTERS), tf.function(step)
    for plain, quick in zip(tf.nest.flatten(step(filters)), tf.nest.flatten(traced(filters)), strict=True):
        np.testing.assert_array_equal(quick, plain)
    kinds = kinds_of_steps(traced, filters)
    assert (kinds.index("MaxPool") < kinds.index("Relu")) == (also == "nothing")


@pytest.mark.parametrize("name", ["Adam", "Adamax", "RMSprop", "Adadelta", "Ftrl"])
@pytest.mark.parametrize("twice", [False, True])
def test_small_updates_are_joined(name, twice):
    def trained(wrap):
        variables = [tf.Variable(np.full(shape, 0.5, "f")) for shape in [(2, 3), (), (4,), (5000,), (1, 1)]]
        stepped, optimizer = variables[:1] * twice + variables, getattr(tf.keras.optimizers, name)(0.1)
        step = wrap(lambda: optimizer.apply_gradients([(tf.sin(x + i), x) for i, x in enumerate(stepped)]))
        snapshots = []
        for number in range(5):
            step()
            snapshots += [tf.identity(x) for x in variables + optimizer.variables]
            if number == 2:
                variables[2].assign([1.0, 2.0, 3.0, 4.0])
        return step, snapshots

    (_, plain), (traced, quick) = trained(lambda function: function), trained(tf.function)
    for expected, actual in zip(plain, quick, strict=True):
        np.testing.assert_array_equal(actual, expected)
    assert sum(kind.startswith("ResourceApply") for kind in kinds_of_steps(traced)) == 3


def random_step(rng):
    """A function made of the ops that have bound kernels, on random shapes and settings, with its gradients."""
    dtype = rng.choice(["float32", "float64"])
    rows, inner, columns = rng.integers(1, 12, 3)
    flips, axis, keeps = (
        (rng.random(2) < 0.5).tolist(),
        [None, 0, 1, -1, (0, 1), ()][rng.integers(6)],
        rng.random() < 0.5,
    )
    part = [np.s_[:], np.s_[::-1, None], np.s_[0], np.s_[..., -1:], np.s_[0, 0]][rng.integers(5)]
    shapes = (
        (inner, rows) if flips[0] else (rows, inner),
        (columns, inner) if flips[1] else (inner, columns),
        (columns,),
    )

    def step(*tensors):
        with tf.GradientTape() as tape:
            tape.watch(tensors)
            active = tf.nn.relu(tf.nn.bias_add(tf.matmul(*tensors[:2], *flips), tensors[2]))
            results = [active[part], tf.reduce_mean(active, axis, keeps), tf.reduce_sum(active, axis, keeps)]
        return results + list(tape.gradient(results, tensors))

    return step, lambda: [tf.constant(rng.normal(size=shape), dtype) for shape in shapes]


@pytest.mark.parametrize("seed", range(40))
def test_a_plan_that_is_written_out_gives_the_very_same_numbers(seed):
    step, draw = random_step(np.random.default_rng(seed))
    inputs = draw()
    plan = tf.function(step).get_concrete_function(*inputs).graph.plan({})
    by_the_loop = plan.run([x.numpy() for x in inputs])
    assert plan.written_out is None
    plan.run([x.numpy() for x in draw()])
    for plain, quick in zip(by_the_loop, plan.written_out([x.numpy() for x in inputs]), strict=True):
        assert type(quick) is np.ndarray
        np.testing.assert_array_equal(quick, plain, strict=True)


def test_a_plan_that_is_written_out_fails_in_the_same_words(tf1):
    x, labels = tf1.placeholder(tf.float32), tf1.placeholder(tf.int32)
    loss = tf1.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=x @ tf1.Variable(np.eye(2, dtype="f")))

    def failure(runs_before, feeds, is_initialized=True):
        with tf1.Session() as sess:
            sess.run([tf1.global_variables_initializer()] * is_initialized)
            for _ in range(runs_before + 1):
                with pytest.raises(tf.errors.OpError) as raised:
                    sess.run(loss, feeds)
        return type(raised.value), str(raised.value)

    for feeds, is_initialized in [([[1, 2, 3]], True), ([[1, 2]], True), ([[1, 2]], False)]:
        arguments = {x: feeds, labels: [7]}, is_initialized
        assert failure(3, *arguments) == failure(0, *arguments)


def test_a_new_shape_is_checked_again(tf1):
    x, y = tf1.placeholder(tf.float32, [None]), tf1.placeholder(tf.float32, [None])
    total = tf1.einsum("i,i->", x, y)
    with tf1.Session() as sess:
        assert [sess.run(total, {x: [1, 2], y: [3, 4]}) for _ in range(3)] == [11] * 3
        with pytest.raises(tf.errors.InvalidArgumentError):  # NumPy alone would stretch the 1
            sess.run(total, {x: [1, 2], y: [3]})


@pytest.mark.parametrize("kind", ["BasicLSTMCell", "GRUCell"])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_recurrent_cell_gives_the_very_same_numbers_when_tuned(tf1, kind, dtype):
    x = tf1.placeholder(dtype, [None, 5, 3])
    outputs, _ = tf1.nn.dynamic_rnn(getattr(tf1.nn.rnn_cell, kind)(4), x, dtype=dtype)
    fetches = [outputs, *tf1.gradients(outputs[:, -2] ** 2, [x, *tf1.trainable_variables()])]
    batches = [RNG.normal(0, 30 if size == 1 else 1, (size, 5, 3)) for size in (2, 2, 6, 1, 2)]

    def results(is_tuned):
        tuning.switch(is_tuned)
        with tf1.Session() as sess:
            for batch in batches:  # so the bias and the batch size change under a plan that is written out
                for variable in tf1.trainable_variables():
                    variable.load(np.random.default_rng(len(batch)).normal(size=variable.shape.as_list()), sess)
                yield from sess.run(fetches, {x: batch})

    for plain, quick in zip(list(results(False)), list(results(True)), strict=True):
        np.testing.assert_array_equal(quick, plain, strict=True)
