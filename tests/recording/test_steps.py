"""A step is one turn of the learner's loop, and its gradient the one that was applied, however the loop is written."""

import math

import numpy as np
import pytest

import learnflow as lf
import learnflow as tf


def gradient(variable, *others, scale=1.0):
    with tf.GradientTape() as tape:
        loss = scale * variable * variable + sum(others)
    return tape.gradient(loss, variable)


def descend(variable, *others):
    variable.assign_sub(0.1 * gradient(variable, *others))


def each_after_its_own_gradient(a, b):
    for _ in range(3):
        for variable in (a, b):
            descend(variable, a, b)


def critic_on_real_and_on_fake(a, b):
    for _ in range(3):
        descend(a)
        descend(a)
        descend(b)


def second_net_now_and_then(a, b):
    for turn in range(3):
        if turn != 1:
            descend(b)
        descend(a)


def in_turns(a, b):
    for turn in range(3):
        if turn % 2:
            descend(b)
        else:
            descend(a)


def one_loop_after_another(a, b):
    for _ in range(2):
        descend(a)
    for _ in range(2):
        descend(b)


def two_loops_for_one_variable(a, b):
    for _ in range(2):
        for _ in range(2):
            descend(a)
        for _ in range(2):
            descend(a)


def the_same_loop_for_each_model(a, b):
    for model in (a, b):
        for _ in range(2):
            descend(model)


def with_no_loop(a, b):
    descend(a)
    descend(b)
    descend(a)


def then_with_decay_first(a, b):
    descend(a)
    found = gradient(a)
    a.assign(0.9 * a)
    a.assign_sub(0.1 * found)


def given_gradients_with_no_loop(a, b):
    optimizer = tf.keras.optimizers.SGD(0.1, momentum=0.9, weight_decay=None)
    optimizer.apply_gradients([(tf.constant(1.0), a)])
    optimizer.apply_gradients([(tf.constant(1.0), a)])


def decay_before_the_forward_pass(a, b):
    turn = 0
    while turn < 3:
        a.assign(0.9 * a)
        descend(a)
        turn += 1


def by_way_of_numpy_and_then_restored(a, b):
    for _ in range(3):
        a.assign(a.numpy() - 0.1 * gradient(a).numpy())
    tf.square(a)
    a.assign(1.0)


def unrolled_in_a_function(a, b):
    @tf.function
    def thrice():
        for _ in range(3):
            descend(a)

    thrice()


def in_a_loop_of_the_graph(a, b):
    tf.function(lambda: tf.while_loop(lambda i: i < 3, lambda i: (descend(a), i + 1)[1:], [0]))()


def a_function_in_a_function(a, b):
    @tf.function
    def inner():
        with tf.GradientTape() as tape:
            loss = a * a
        a.assign_sub(0.1 * tape.gradient(loss, a))
        return loss

    outer = tf.function(lambda: inner())
    for _ in range(3):
        outer()


@pytest.mark.parametrize(
    ("program", "steps"),
    [
        (each_after_its_own_gradient, "ab ab ab"),
        (critic_on_real_and_on_fake, "ab ab ab"),
        (second_net_now_and_then, "ab a ab"),
        (in_turns, "a b a"),
        (one_loop_after_another, "a a b b"),
        (two_loops_for_one_variable, "a a a a a a a a"),
        (the_same_loop_for_each_model, "a a b b"),
        (with_no_loop, "ab a"),
        (then_with_decay_first, "a a"),
        (given_gradients_with_no_loop, "a a"),
        (decay_before_the_forward_pass, "a a a"),
        (by_way_of_numpy_and_then_restored, "a a a"),
        (unrolled_in_a_function, "a a a"),
        (in_a_loop_of_the_graph, "a a a"),
        (a_function_in_a_function, "a a a"),
    ],
)
def test_which_variables_each_step_trains(program, steps):
    with lf.record(every=1) as run:
        program(tf.Variable(1.0, name="a"), tf.Variable(2.0, name="b"))
    found = ["".join(sorted(u.variable for u in run.updates if u.step == step)) for step in run.detailed_steps]
    assert " ".join(found) == steps
    assert not any(math.isnan(update.gradient_norm) for update in run.updates)
    if program is not given_gradients_with_no_loop:
        assert all(run.detail(step).links for step in run.detailed_steps)
        assert run.scalars["training/loss"].steps[0] == 0


def test_a_gan_under_fit_takes_a_step_for_each_batch():
    class Pair(tf.keras.Model):
        def train_step(self, data):
            descend(a)
            descend(a)
            descend(b)
            return {}

    a, b, model = tf.Variable(1.0, name="a"), tf.Variable(2.0, name="b"), Pair()
    model.compile("sgd")
    with lf.record() as run:
        model.fit(np.ones((4, 1)), batch_size=1, verbose=0)
    assert [update[:2] for update in run.updates] == [(step, name) for step in range(4) for name in "ab"]
    assert run.updates[0].gradient_norm == pytest.approx(2 + 1.6)


def test_fitting_twice_and_a_loop_that_ends_with_the_next_forward_pass():
    model = tf.keras.Sequential([tf.keras.Input((1,)), tf.keras.layers.Dense(1)])
    model.compile("sgd", "mse")
    with lf.record() as run:
        for _ in range(2):
            model.fit(np.ones((2, 1)), np.ones(2), batch_size=1, verbose=0)
            model.fit(np.ones((2, 1)), np.ones(2), batch_size=1, verbose=0)
    assert run.scalars["training/loss"].steps.tolist() == list(range(8))

    w = tf.Variable(1.0)
    with lf.record() as run:
        with tf.GradientTape() as tape:
            loss = w * w
        while loss > 0.3:
            w.assign_sub(0.1 * tape.gradient(loss, w))
            with tf.GradientTape() as tape:
                loss = w * w
    assert [len(run.detail(step).links) for step in run.detailed_steps] == [3, 3, 3]


def with_momentum(w, first, second, store):
    store.assign(0.9 * store + first + second)
    w.assign_sub(0.1 * store)


def collected(w, first, second, store):
    store.assign_add(first)
    store.assign_add(second)
    w.assign_sub(0.1 * store)


@pytest.mark.parametrize(
    ("update", "expected"),
    [
        (lambda w, first, second, _: w.assign_sub(0.1 * (first + second)), 18),
        (lambda w, first, second, _: w.assign_add(-0.1 * ((first + second) / 2)), 9),
        (lambda w, first, second, _: w.assign(w - first * 0.1), 6),
        (lambda w, first, second, _: w.assign_sub(0.1 * tf.clip_by_value(second, -1, 1)), 1),
        (lambda w, first, second, _: w.assign_sub(0.1 * tf.clip_by_global_norm([second], 2.0)[0][0]), 2),
        (lambda w, first, second, _: w.assign_sub(0.1 * (first + 0.5 * w)), 6),
        (lambda w, first, second, _: w.assign_sub(0.1 * (first.numpy() + second.numpy())), math.nan),
        (collected, 18),
        (with_momentum, math.nan),  # of two gradients, nobody can tell which went into the momentum
    ],
)
@pytest.mark.parametrize("wrap", [lambda function: function, tf.function], ids=["eager", "function"])
def test_the_gradient_of_an_update_by_hand(update, expected, wrap):
    w, store = tf.Variable(3.0, name="w"), tf.Variable(0.0, trainable=False)
    is_numpy = "numpy" in update.__code__.co_names
    with lf.record() as run:
        (wrap if not is_numpy else lambda f: f)(
            lambda: update(w, gradient(w), gradient(w, scale=2.0), store) and None
        )()
    assert run.updates[0].gradient_norm == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("optimizer", ["sgd", "adam", "adagrad"])
def test_a_sparse_gradient_is_added_up_by_rows(optimizer):
    table = tf.Variable(tf.ones([2000, 2]), name="table")
    with lf.record() as run:
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(tf.gather(table, [700, 700, 900]))
        tf.keras.optimizers.get(optimizer).apply_gradients([(tape.gradient(loss, table), table)])
    assert run.updates[0].gradient_norm == pytest.approx(math.sqrt(10))


@pytest.mark.parametrize("wrap", [lambda function: function, tf.function], ids=["eager", "function"])
def test_the_step_of_the_first_nan_is_kept_with_its_op(wrap):
    w = tf.Variable(10.5)

    @wrap
    def step():
        with tf.GradientTape() as tape:
            logarithm = tf.math.log(w)
            loss = w + 0 * logarithm
        w.assign_sub(tape.gradient(loss, w))

    with lf.record() as run:
        for _ in range(20):
            step()
    (mistake,) = run.mistakes
    assert (mistake.step, mistake.line) == (11, "logarithm = tf.math.log(w)")
    assert run.detailed_steps == [0, 1, 2, 3, 4, 8, 11, 16, 19]
    (log,) = [op for op in run.detail(11).ops if op.type == "Log"]
    assert log.input_values[0].array == -0.5 and log.values[0].nan_count == 1


def test_reading_the_run_as_it_goes_changes_nothing():
    def account(look):
        w, optimizer = tf.Variable(3.0, name="w"), tf.keras.optimizers.AdamW(0.1)
        with lf.record() as run:
            for _ in range(7):
                found = gradient(w)
                look(run)
                optimizer.apply_gradients([(found, w)])
                look(run)
                tf.exp(w)
                look(run)
        return run.updates, [(op.step, op.name, op.input_ops) for op in run.ops if op.phase == "forward"]

    assert account(lambda run: run.updates) == account(lambda run: None)


def momentum(state, g):
    state["m"] = 0.9 * state.get("m", tf.zeros(2)) + g
    return 0.1 * state["m"]


def momentum_from_the_first_gradient(state, g):
    state["m"] = 0.9 * state["m"] + 0.1 * g if state else g
    return 0.1 * state["m"]


def velocity(state, g):
    state["v"] = 0.9 * state.get("v", 0.0) - 0.1 * g
    return -state["v"]


def adam(state, g):
    state["m"], state["v"] = 0.9 * state.get("m", 0.0) + 0.1 * g, 0.99 * state.get("v", 0.0) + 0.01 * g**2
    return 0.01 * state["m"] / (tf.sqrt(state["v"]) + 1e-7)


@pytest.mark.parametrize("rule", [momentum, momentum_from_the_first_gradient, velocity, adam])
@pytest.mark.parametrize("batches", [1, 2])
def test_behind_a_hand_written_optimizer_the_gradient_is_this_steps(rule, batches):
    w, state, norms = tf.Variable([1.0, 2.0], name="w"), {}, []
    with lf.record() as run:
        for _ in range(7):
            g = gradient(w) if batches == 1 else gradient(w) + gradient(w, scale=0.5)
            norms.append(np.linalg.norm(g))
            w.assign_sub(rule(state, g))
    assert run.scalars["gradient_norm/w"].values == pytest.approx(norms)


def test_a_gradient_that_is_applied_a_step_late_is_the_one_given():
    w, norms = tf.Variable([1.0, 2.0], name="w"), []
    with lf.record() as run:
        late = gradient(w)
        for _ in range(4):
            new = gradient(w)
            norms.append(np.linalg.norm(late))
            w.assign_sub(0.1 * late)
            late = new
    assert run.scalars["gradient_norm/w"].values == pytest.approx(norms)


@pytest.mark.parametrize("calls", [1, 2])
def test_a_function_inside_another_has_a_loss_though_it_uses_only_the_gradient(calls):
    w, inner = tf.Variable(1.0, name="w"), tf.function(descend)
    outer = tf.function(lambda: [inner(w) for _ in range(calls)] and None)
    with lf.record() as run:
        for _ in range(4 // calls):
            outer()
    assert run.scalars["training/loss"].values == pytest.approx(0.64 ** np.arange(4))
    assert float(w) == pytest.approx(0.8**4)


def test_evaluating_a_model_with_an_embedding_is_no_walk_back(tf1):
    table, ids = tf1.Variable(np.ones((4, 2), "f"), name="table"), tf1.placeholder(tf.int32, [None])
    loss = tf.reduce_sum(tf.gather(table, ids) ** 2)
    train = tf1.train.GradientDescentOptimizer(0.25).minimize(loss)
    with tf1.Session() as sess, lf.record() as run:
        sess.run(table.initializer)
        for _ in range(3):
            sess.run(train, {ids: [0]})
            sess.run(loss, {ids: [1, 2, 3]})
    assert [len(run.detail(step).walks) for step in range(3)] == [1, 1, 1]
    assert run.scalars["loss"].values.tolist() == [2, 0.5, 0.125]


@pytest.mark.parametrize("epochs", [1, 3])
def test_a_run_that_finds_no_more_data_is_no_step(tf1, epochs):
    iterator = tf1.data.make_initializable_iterator(tf1.data.Dataset.from_tensor_slices([1.0] * 7).map(tf.negative))
    w = tf1.Variable(1.0, name="w")
    train = tf1.train.GradientDescentOptimizer(0.1).minimize((w * iterator.get_next()) ** 2)
    with tf1.Session() as sess, lf.record(every=1) as run:
        sess.run(w.initializer)
        for _ in range(epochs):
            sess.run(iterator.initializer)
            with pytest.raises(tf.errors.OutOfRangeError):
                while True:
                    sess.run(train)
    assert run.detailed_steps == run.scalars["loss"].steps.tolist() == list(range(7 * epochs))
    assert {len(run.detail(step).walks) for step in run.detailed_steps} == {1}


def test_layers_are_measured_once_in_a_step_that_accumulates_gradients():
    model = tf.keras.Sequential([tf.keras.Input((2,)), tf.keras.layers.Dense(1)])
    model.compile(tf.keras.optimizers.SGD(gradient_accumulation_steps=3), "mse")
    with lf.record() as run:
        model.fit(np.ones((33, 2)), np.ones(33), batch_size=1, verbose=0)
    assert [state.step for state in run.layers] == [0, 1, 2, 3, 4, 6, 8, 10]
