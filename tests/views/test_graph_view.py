import re
from xml.etree import ElementTree

import pytest

import learnflow as tf
import learnflow.compat.v1 as v1
from learnflow.core.context import context, using
from learnflow.recording.model import Node, RecordedGraph
from learnflow.views.graph import show_graph
from learnflow.views.graph.canvas import MOST_BOXES, steps_in_words


def graph_of(*nodes):
    return RecordedGraph({node.name: node for node in nodes})


def chain(length, name=lambda i: f"op_{i}", reach=1):
    inputs = [tuple(f"{name(j)}:0" for j in range(max(i - reach, 0), i)) for i in range(length)]
    return graph_of(*(Node(name(i), "AddN", inputs[i], shapes=((3,),)) for i in range(length)))


def training_graph():
    with tf.Graph().as_default() as graph:
        x = v1.placeholder(tf.float32, (None, 4), name="x")
        with v1.name_scope("dense"):
            w = v1.Variable(v1.random_normal((4, 3)), name="w")
            logits = tf.matmul(x, w) + 1.0
        with using(context, device="/device:CPU:0"):
            loss = tf.reduce_mean(logits, name="loss")
        v1.train.MomentumOptimizer(0.1, 0.9).minimize(loss)
        v1.global_variables_initializer()
    return graph


def test_a_training_graph_folds_to_a_few_boxes_with_shapes_on_the_arrows():
    lines = repr(tf.show(training_graph())).splitlines()[1:]
    assert [line.split(" [")[0].strip() for line in lines] == ["x", "dense", "loss", "∇ gradients", "↻ update"]
    assert "<- x (?, 4)" in lines[1]
    assert "on /" in lines[2] and "<- dense (?, 3)" in lines[2]
    assert "<- loss" in lines[3]


def test_scopes_open_and_fold_again():
    view = tf.show(training_graph())
    folded = view.html
    view.on_action("open:dense/")
    assert "op:dense/MatMul" in view.html and "op:dense/w" in view.html
    assert "random_normal" not in view.html
    view.on_action("close:dense/")
    assert view.html == folded


def test_every_op_hides_nothing():
    graph = training_graph()
    view = tf.show(graph)
    view.on_action("every-op")
    view.unfold()
    assert set(re.findall(r'data-action="op:([^"]+)"', view.html)) == {op.name for op in graph.get_operations()}


def test_a_first_small_graph_keeps_its_constants_and_control_edges():
    with tf.Graph().as_default() as graph:
        a, b = tf.constant(2), tf.constant(3)
        first = tf.negative(a, name="first")
        with tf.control_dependencies([first]):
            tf.add(a, b, name="sum")
    view = tf.show(graph)
    assert "sum [AddV2] <- Const (), Const_1 (), after first" in repr(view).replace("[Add]", "[AddV2]")
    assert 'class="arrow control"' in view.svg()


def test_a_click_gives_value_gradient_line_and_meaning():
    w = tf.Variable(3.0, name="w")
    with tf.record() as run:
        with tf.GradientTape() as tape:
            loss = 5.0 * tf.square(w)
        w.assign_sub(0.1 * tape.gradient(loss, w))
    card = repr(tf.show(run).select("Square"))
    assert re.search(r"Value:\n  float32 9\nGradient of the loss:\n  float32 5\n", card)
    assert "loss = 5.0 * tf.square(w)" in card and "quare" in card
    assert "Value:\n  float32 3\nGradient of the loss:\n  float32 30" in repr(tf.show(run).select("w"))


def test_a_function_is_shown_with_the_values_of_its_example():
    view = tf.show(lambda x, axis: tf.reduce_sum(tf.exp(x), axis), tf.zeros((2, 3)), axis=1)
    assert "float32 [3, 3]" in repr(view.select("Sum"))


def test_the_view_follows_a_run():
    with tf.record() as run:
        view = tf.show(run)
        assert "no graph yet" in view.html
        tf.sqrt(tf.constant(-1.0))
    assert "op:Sqrt" in view.html
    assert 'class="bad sign"' in view.html  # it made a nan


@pytest.mark.parametrize(
    "graph",
    [chain(3000), chain(3000, lambda i: f"block_{i // 300}/layer_{i // 30}/op_{i}"), chain(40, reach=40)],
    ids=["flat", "scopes", "dense"],
)
def test_large_graphs_appear_folded(graph):
    view = show_graph(graph)
    assert 10 <= view.html.count('class="part') <= 45
    assert ("long arrows are left out" in view.html) == (len(graph) == 40)


def test_opening_past_the_limit_is_refused_with_advice():
    view = show_graph(chain(3000))
    view.on_action("open-all")
    assert f"3,000 boxes, and the limit is {MOST_BOXES}" in view.html
    assert "op:op_2999" in view.select("op_2999").html


def test_names_stay_text():
    name = "<script>\"权重'\\</script>".replace("/", "|")
    source = Node(name, "<b>", shapes=((1,),), device='"<i>', line="<img src=x>", attrs={"<u>": "<u>"})
    view = show_graph(graph_of(source, Node("next", "Neg", (f"{name}:0",)))).select(name)
    assert not re.search("<(script|b|i|u|img)[ >]", view.html)
    assert name in "".join(ElementTree.fromstring(view.svg()).itertext())


def test_the_saved_picture_is_the_same_each_time():
    first, second = (tf.show(training_graph())._repr_mimebundle_() for _ in range(2))
    assert first["image/svg+xml"] == second["image/svg+xml"]
    assert "dense" in first["image/svg+xml"] and "data-action" not in first["image/svg+xml"]


def test_bad_requests_name_the_cause():
    view = tf.show(training_graph())
    with pytest.raises(ValueError, match="no scope called 'dens'.*'dense'"):
        view.unfold("dens")
    with pytest.raises(ValueError, match="no op called 'y'"):
        view.select("y")
    with pytest.raises(TypeError, match="Only a function takes example arguments"):
        tf.show(tf.Graph(), 1)
    assert "no ops yet" in repr(tf.show(tf.Graph()))


def test_steps_in_words():
    assert steps_in_words([0, 1, 2, 4, 8, 9]) == "0–2, 4, 8–9"


def small_model():
    layers = tf.keras.layers
    return tf.keras.Sequential([tf.keras.Input((4,)), layers.Dropout(0.1), layers.Dense(2)], name="model")


def test_a_keras_fit_keeps_its_tallies_inside_their_scopes_and_out_of_the_walk():
    model = small_model()
    model.compile("sgd", "mse", metrics=["mae"])
    with tf.record() as run:
        model.fit(tf.ones([8, 4]), tf.ones([8, 2]), batch_size=2, verbose=0)
    boxes = {line.split(" [")[0].strip() for line in repr(tf.show(run)).splitlines()[1:]}
    assert boxes - {"x", "y"} == {"model", "loss", "metrics", "∇ gradients", "↻ update"}
    assert [line.split()[0] for line in repr(tf.show(run)).splitlines() if "update" in line.partition("<-")[2]] == [
        "model"
    ]
    walked = {moment.name.partition("/")[0] for moment in tf.stepper(run).moments}
    assert walked == {"model", "loss"}


def test_a_model_brings_its_own_example_and_a_function_is_asked_for_one():
    assert "(1, 4)" in repr(tf.show(small_model()).unfold())
    with pytest.raises(TypeError, match="example arguments"):
        tf.show(lambda x: x)


def test_an_argument_is_one_box_with_its_name_and_a_number_is_called_by_its_value():
    lines = repr(tf.show(lambda c: tf.square(c) + 3.0 * c, tf.constant(1.0))).splitlines()[1:]
    assert sorted(line.split(" <-")[0].strip() for line in lines) == [
        "3 [constant]",
        "Square",
        "add [AddV2]",
        "c [input]",
        "mul",
    ]


def test_a_float32_constant_is_shown_as_it_was_written():
    concrete = tf.function(lambda x: x * 1.05).get_concrete_function(tf.constant(1.0))
    assert "1.05 [constant]" in repr(tf.show(concrete))
