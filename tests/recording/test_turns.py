"""Generated loops, in several layouts. Each op is given the number of its turn, which must be its step."""

import random
import textwrap

import numpy as np
import pytest

import learnflow as lf
import learnflow as tf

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
]
LOOPS = [
    "for turn in range({turns}):\n{body}",
    "turn = 0\nwhile turn < {turns}:\n{body}\n    turn += 1",
    "turn = -1\nwhile True:\n    turn += 1\n    if turn == {turns}:\n        break\n{body}",
    "def once(turn):\n{body}\nfor turn in range({turns}):\n    once(turn)",
    "def once(turn):\n{body}\n[once(turn) for turn in range({turns})]",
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


def gradient(variable):
    with tf.GradientTape() as tape:
        loss = variable * variable
    return tape.gradient(loss, variable)


def descend(variable):
    variable.assign_sub(0.1 * gradient(variable))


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


def test_hand_written_momentum_is_part_of_the_update():
    w, momentum, count = tf.Variable(1.0), tf.Variable(0.0, trainable=False), tf.Variable(0)
    with lf.record() as run:
        momentum.assign(0.9 * momentum + gradient(w))
        w.assign(0.99 * w)
        w.assign_sub(0.1 * momentum)
        count.assign_add(1)
    detail = run.detail(0)
    assert [detail.part_of(op) for op in detail.ops if "Assign" in op.type] == [*["update"] * 3, "bookkeeping"]
