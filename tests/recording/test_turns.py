"""Generated loops, in several layouts. Each op is given the number of its turn, which must be its step."""

import random
import textwrap

import numpy as np
import pytest

import learnflow as lf
import learnflow as tf
from tests.recording.test_steps import descend, gradient

TURNS = 6
LOOK = "tf.sin(float(turn))"
TRAININGS = [
    ["descend(a)"],
    ["descend(a)", "descend(b)"],
    ["descend(a)", "descend(a)"],
    ["descend(a)", LOOK, "descend(b)"],
    ["g = gradient(a)", "a.assign_sub(0.01 * a)", "a.assign_sub(0.1 * g)"],
    ["g = gradient(a)", "optimizer.apply_gradients([(g, a)])"],
    ["traced()"],
    ["descend(a) if turn % 2 else traced()"],
]
LOOPS = [
    "for turn in range({turns}):\n{body}",
    "turn = 0\nwhile turn < {turns}:\n{body}\n    turn += 1",
    "turn = -1\nwhile True:\n    turn += 1\n    if turn == {turns}:\n        break\n{body}",
    "def once(turn):\n{body}\nfor turn in range({turns}):\n    once(turn)",
    "def once(turn):\n{body}\n[once(turn) for turn in range({turns})]",
    # Two epochs, each with an evaluation.
    "for epoch in range(2):\n  for turn in batches(epoch):\n{body}\n  tf.sin(float(turn))",
    "def fit(epoch):\n  for turn in batches(epoch):\n{body}\n  tf.sin(float(turn))\nfit(0)\nfit(1)",
]


def indented(text):
    return textwrap.indent(text, "    ")


def program(seed, between):
    choose = random.Random(seed)

    def statements():
        looks = [[LOOK] * choose.randrange(2) for _ in ("before", "after")]
        return between.join([*looks[0], *choose.choice(TRAININGS), *looks[1]])

    body = statements()
    if choose.random() < 0.5:
        body = f"if {choose.choice(['turn % 2', 'turn < 3'])}:\n{indented(body)}\nelse:\n{indented(statements())}"
    body = "\n".join([*[LOOK] * choose.randrange(2), body, *[LOOK] * choose.randrange(2)])
    loop = choose.choice(LOOPS).format(turns=TURNS, body=indented(body))
    return f"{loop}\ntf.sin({TURNS - 1.0})"  # what follows the loop joins its last step


def batches(epoch):
    """Like a pipeline, it runs ops to fetch a batch, and also to find that there is none left."""
    for turn in range(epoch * TURNS // 2, (epoch + 1) * TURNS // 2):
        tf.sin(float(turn))
        yield turn
    tf.sin(float(turn))


@pytest.mark.parametrize("between", ["\n", "; "], ids=["lines", "one line"])
@pytest.mark.parametrize("seed", range(60))
def test_each_op_is_in_the_step_of_its_turn(seed, between):
    a, b, text = tf.Variable(1.0), tf.Variable(2.0), program(seed, between)
    names = {"a": a, "b": b, "optimizer": tf.keras.optimizers.SGD(0.1), "traced": tf.function(lambda: descend(a))}
    with lf.record(every=1) as run:
        exec(compile(text, "loop.py", "exec"), globals() | names)
    assert run.detailed_steps == run.scalars["training/loss"].steps.tolist() == list(range(TURNS)), text
    looks = [op for op in run.ops if op.type == "Sin"]
    assert looks and [op.step for op in looks] == [op.input_values[0].array for op in looks], text


@pytest.mark.parametrize("padding", [0, 100])
def test_the_length_of_a_loops_body_changes_nothing(padding):
    text = f"for _ in range(3):\n  for variable in [a]:\n    descend(variable){'; len(())' * padding}\n  descend(b)"
    with lf.record() as run:
        exec(text, {"descend": descend, "a": tf.Variable(1.0), "b": tf.Variable(2.0)})
    assert [update.step for update in run.updates] == [0, 0, 1, 1, 2, 2]


def test_a_whole_turn_in_one_expression():
    w = tf.Variable(1.0)
    with lf.record() as run:
        _ = [w.assign_sub(tf.sin(turn / 10) * gradient(w)) for turn in range(3)]
    assert [op.step for op in run.ops if op.type == "Sin"] == [0, 1, 2]


def small_model():
    model = tf.keras.Sequential([tf.keras.Input((3,)), tf.keras.layers.Dropout(0.5), tf.keras.layers.Dense(1)])
    model.compile("sgd", "mse", metrics=["mae"])
    return model


@pytest.mark.parametrize("examples", [2, 8, 20, 21])
def test_each_step_of_fit_scores_its_own_batch_and_a_prediction_joins_the_last(examples):
    model, x, steps = small_model(), np.ones((examples, 3), "f"), 2 * -(-examples // 2)
    with lf.record(every=1) as run:
        _ = model.fit(x, x[:, 0], batch_size=2, epochs=2, verbose=0), model.predict(x, verbose=0)
    assert run.detailed_steps == list(range(steps))
    assert [op.step for op in run.ops if op.type == "Abs"] == list(range(steps))


@pytest.mark.parametrize("fits", [1, 2])
@pytest.mark.parametrize("source", ["arrays", "dataset", "filtered", "generator"])
def test_validation_is_in_the_step_of_its_val_loss(source, fits):
    model, x, held_out = small_model(), np.ones((6, 3), "f"), (np.ones((5, 3), "f"), np.ones(5, "f"))
    dataset = tf.data.Dataset.from_tensor_slices((x, x[:, 0])).batch(2)
    data = {
        "arrays": {"x": x, "y": x[:, 0], "batch_size": 2},
        "dataset": {"x": dataset},
        "filtered": {"x": dataset.concatenate(dataset.map(lambda x, y: (-x, y))).filter(lambda x, _: x[0, 0] > 0)},
        "generator": {"x": iter(dataset.repeat()), "steps_per_epoch": 3},
    }[source]
    with lf.record(every=1) as run:
        model.fit(**data, epochs=2, validation_data=held_out, validation_batch_size=5, verbose=0)
        if fits == 2:
            model.fit(**data, epochs=2, validation_data=held_out, validation_batch_size=5, verbose=0)
    assert run.detailed_steps == list(range(6 * fits))
    validations = [op for op in run.ops if op.type == "BiasAdd" and op.shapes[0][0] == 5]
    assert [op.step for op in validations] == run.scalars["val_loss"].steps.tolist() == list(range(2, 6 * fits, 3))
    assert {run.detail(op.step).part_of(op) for op in validations} == {"evaluation"}


@pytest.mark.parametrize("in_the_handler", [False, True])
def test_an_evaluation_after_the_data_ran_out_joins_the_epochs_last_step(tf1, in_the_handler):
    iterator, w = tf1.data.make_initializable_iterator(tf1.data.Dataset.range(3)), tf1.Variable(1.0)
    train = tf1.train.GradientDescentOptimizer(0.1).minimize((w - tf.cast(iterator.get_next(), "float32")) ** 2)
    with tf1.Session() as sess, lf.record() as run:
        sess.run(w.initializer)
        for _ in range(2):
            sess.run(iterator.initializer)
            while True:
                try:
                    sess.run(train)
                except tf.errors.OutOfRangeError:
                    sess.run([tf.sin(w)] * in_the_handler)
                    break
            sess.run(tf.sin(w))
    assert run.detailed_steps == list(range(6))
    assert {op.step for op in run.ops if op.type == "Sin"} == {2, 5}


@pytest.mark.parametrize("start", [0.0, 1.0])
def test_a_model_that_is_moved_by_its_copys_gradient_is_trained(start):
    w, copy = tf.Variable(start, name="w"), tf.Variable(1.0)
    with lf.record() as run:
        w.assign_sub(0.25 * gradient(copy))
    assert run.updates == [(0, "w", 2, 0.5)]


def test_counting_is_not_called_an_update_and_a_traced_steps_inputs_have_their_usual_names():
    model, x = small_model(), np.ones((12, 3), "f")
    with lf.record() as run:
        model.fit(x, x[:, 0], batch_size=2, sample_weight=x[:, 0], verbose=0)
    for detail in map(run.detail, (1, 5)):
        parts = {op.inputs[0]: detail.part_of(op) for op in detail.ops if "Assign" in op.type or "Apply" in op.type}
        trained = {f"{update.variable}:0" for update in detail.updates}
        assert len(trained) == 2 and {parts.pop(name) for name in trained} == {"update"}
        assert "seed_generator/state:0" in parts and set(parts.values()) == {"bookkeeping"}
    assert {name for name, node in detail.sources.items() if node.type == "Placeholder"} == {"x", "y", "sample_weight"}


def test_each_op_has_the_part_that_it_served():
    w, momentum, count = tf.Variable(1.0), tf.Variable(0.0, trainable=False), tf.Variable(0)
    average, score = tf.train.ExponentialMovingAverage(0.9), tf.keras.metrics.Mean()
    average.apply([w])
    with lf.record() as run:
        with tf.GradientTape() as tape:
            loss = tf.square(w * tf.sin(1.0))  # forward
        g = tape.gradient(loss, w)  # gradient
        tf.norm(g)  # other
        momentum.assign(0.9 * momentum + g)  # update
        w.assign_sub(0.1 * momentum)  # update
        w.assign(tf.clip_by_value(w, -1, 1))  # update
        count.assign_add(1)  # bookkeeping
        score.update_state(loss)  # bookkeeping
        average.apply([w])  # bookkeeping
        tf.square(w * tf.sin(2.0))  # evaluation
        w.assign(5.0)  # bookkeeping
    detail = run.detail(0)
    assert [detail.part_of(op) for op in detail.ops] == [op.line.rpartition("# ")[2] for op in detail.ops]


def test_initializing_is_bookkeeping(tf1):
    w = tf1.Variable(tf1.random_normal([2]), name="w")
    train = tf1.train.AdamOptimizer().minimize(tf.reduce_sum(w * w))
    with tf1.Session() as sess, lf.record() as run:
        sess.run(tf1.global_variables_initializer())
        sess.run(train)
    detail = run.detail(0)
    before_training = detail.ops[: [op.name for op in detail.ops].index("init")]
    assert {detail.part_of(op) for op in before_training} == {"bookkeeping"} and not detail.evaluation


def test_what_runs_inside_a_loop_serves_what_the_loop_does():
    w = tf.Variable(1.0)
    model = tf.function(lambda x: tf.while_loop(lambda i, _: i < 2, lambda i, x: (i + 1, x * w), [0, x])[1])
    with lf.record() as run:
        with tf.GradientTape() as tape:
            loss = model(tf.constant(1.0))
        w.assign_sub(0.1 * tape.gradient(loss, w))
        model(tf.constant(2.0))
    detail = run.detail(0)
    assert [detail.part_of(op) for op in detail.ops if op.type == "Less" and op.depth] == ["evaluation"] * 3


@pytest.mark.parametrize("metric", ["accuracy", "Precision", "AUC", "MeanAbsoluteError"])
def test_no_metric_is_drawn_as_feeding_the_optimizer_and_the_output_is_no_bookkeeping(metric):
    model = tf.keras.Sequential([tf.keras.Input((2,)), tf.keras.layers.Dense(1, "sigmoid")])
    model.compile("sgd", "binary_crossentropy", metrics=[getattr(tf.keras.metrics, metric, lambda: metric)()])
    with lf.record() as run:
        model.fit(np.ones((6, 2)), np.ones(6), batch_size=2, epochs=2, verbose=0)
    for step in run.detailed_steps:
        (update,) = [line for line in lf.show(run).show_step(step).text().splitlines() if "↻ update" in line]
        assert update.endswith("<- gradients 2 tensors")
        detail = run.detail(step)
        assert [detail.part_of(op) for op in detail.ops if op.name.endswith("dense/Sigmoid")] == ["forward"]


def test_the_first_step_of_a_model_with_two_inputs_is_drawn_whole_and_with_no_stray_box():
    inputs = {name: tf.keras.Input((2,), name=name) for name in ("size", "age in years")}
    joined = tf.keras.layers.Concatenate()([*inputs.values()])
    model = tf.keras.Model(inputs, tf.keras.layers.Dense(1)(tf.keras.layers.Dense(2)(joined)), name="model")
    model.compile("sgd", "mse", metrics=["mae"])
    x = {"size": np.full((12, 2), 0.5, "f"), "age in years": np.full((12, 2), 0.25, "f")}
    with lf.record() as run:
        model.fit(x, np.ones(12), batch_size=2, verbose=0)
    assert "shown as 5 boxes" in lf.show(run).show_step(0).text()
    before_the_arrow = lf.stepper(run).text().partition("Values:")[2].partition("→")[0]
    assert "0.5" in before_the_arrow and "0.25" in before_the_arrow
    assert [run.detail(5).value_of(f"{name}:0").max for name in ("x_size", "x_age_in_years")] == [0.5, 0.25]
