"""A repeated step of a graph runs unwatched. Generated loops must leave the very log that they leave when watched."""

import random
import threading
from dataclasses import dataclass, fields

import numpy as np
import pytest

import learnflow as lf
import learnflow as tf
import learnflow.compat.v1 as v1
from learnflow.core.executor import FREED, Plan
from learnflow.core.op import OPS
from learnflow.recording.model import Value
from learnflow.recording.observing import routines
from learnflow.recording.observing.happenings import PlanRun
from tests.ops.test_registry import SAMPLES, apply, data_of

STEPS = 23  # the last, and the one with a mishap, are neither kept nor diagnosed as they run
MISHAP_AT = 20
EXTRAS = ("dropout", "embedding", "pooling", "decay", "constraint", "clipping", "evaluation", "two nets", "short batch")
MISHAPS = (None, "nan", "bad label", "interrupt", "pause", "another update")


@dataclass
class Loop:
    style: str
    optimizer: str
    extras: frozenset
    mishap: str | None
    interrupts: bool = False  # the next gradient of a tanh

    def __str__(self):
        return "-".join([self.style, self.optimizer, *sorted(self.extras), str(self.mishap)]).replace(" ", "_")

    def batch(self, step):
        draws = np.random.default_rng(step)
        size = 7 if "short batch" in self.extras and step % 11 == 10 else 20
        x, labels = draws.normal(size=(size, 4, 4, 2)).astype("f"), draws.integers(3, size=size)
        if step == MISHAP_AT:
            x[0, 0, 0, 0] = np.nan if self.mishap == "nan" else 1
            labels[0] = 7 if self.mishap == "bad label" else 1
        return x, labels

    def build(self, variable):
        draws = np.random.default_rng(0)
        constraint = (lambda w: tf.clip_by_value(w, -0.4, 0.4)) if "constraint" in self.extras else None
        shapes = {"filters": (2, 2, 2, 5), "table": (3, 5), "w": (5, 300), "last": (300, 3), "b": (3,)}
        self.weights = {
            name: variable(draws.normal(0, 0.3, shape).astype("f"), name=name, constraint=constraint)
            for name, shape in shapes.items()
            if name != "table" or "embedding" in self.extras
        }
        variables = list(self.weights.values())
        return [variables[:-2], variables[-2:]] if "two nets" in self.extras else [variables]

    def loss(self, x, labels):
        weights = self.weights
        h = tf.nn.relu(tf.nn.conv2d(x, weights["filters"], 1, "SAME"))
        h = tf.reduce_mean(tf.nn.max_pool2d(h, 2, 2, "VALID") if "pooling" in self.extras else h, [1, 2])
        h += tf.gather(weights["table"], labels % 3) if "embedding" in self.extras else 0
        h = tf.TensorArray(h.dtype, 2).write(1, h).write(0, -h).read(1)  # a value that is no array
        h = tf.tanh(h @ weights["w"])
        h = tf.nn.dropout(h, 0.3, seed=1) if "dropout" in self.extras else h
        logits = tf.nn.bias_add(h @ weights["last"], weights["b"])
        return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits))

    def clipped(self, gradients):
        return tf.clip_by_global_norm(gradients, 0.1)[0] if "clipping" in self.extras else gradients

    def by_hand(self, variables, gradients):
        rate = 0.1 + 0.01 * ("decay" in self.extras)
        return [w.assign_sub(rate * tf.convert_to_tensor(g)) for w, g in zip(variables, gradients, strict=True)]

    def function(self):
        nets, decay = self.build(tf.Variable), 0.1 if "decay" in self.extras else None
        kind = getattr(tf.keras.optimizers, self.optimizer, None)
        optimizers = [kind and kind(0.01, weight_decay=decay) for _ in nets]

        @tf.function
        def train(x, labels):
            for variables, optimizer in zip(nets, optimizers, strict=True):
                with tf.GradientTape() as tape:
                    loss = self.loss(x, labels)
                gradients = self.clipped(tape.gradient(loss, variables))
                if optimizer:
                    optimizer.apply_gradients(zip(gradients, variables, strict=True))
                else:
                    self.by_hand(variables, gradients)

        self.loop(train, tf.function(self.loss), lambda: self.weights["b"].assign_sub(tf.ones(3)))
        return [w.numpy() for w in self.weights.values()]

    def session(self):
        v1.disable_v2_behavior()
        with tf.Graph().as_default(), v1.Session() as sess:
            nets = self.build(lambda *start, **more: v1.Variable(*start, use_resource="decay" in self.extras, **more))
            x, labels = v1.placeholder(tf.float32, [None, 4, 4, 2]), v1.placeholder(tf.int64, [None])
            loss, train = self.loss(x, labels), []
            kind = {"SGD": v1.train.GradientDescentOptimizer, "Adam": v1.train.AdamOptimizer}.get(self.optimizer)
            for variables in nets:
                gradients = self.clipped(v1.gradients(loss, variables))
                if kind:
                    gradients = map(tf.convert_to_tensor, gradients) if "constraint" in self.extras else gradients
                    train.append(kind(0.01).apply_gradients(zip(gradients, variables, strict=True)))
                else:
                    train.append(tf.group(self.by_hand(variables, gradients)))
            shift = self.weights["b"].assign_sub(tf.ones(3))
            sess.run(v1.global_variables_initializer())
            callables = [sess.make_callable(fetch, [x, labels]) for fetch in (train, loss)]
            self.loop(*callables, lambda: sess.run(shift))
            return sess.run(list(self.weights.values()))

    def fit(self):
        layers, extras = tf.keras.layers, self.extras
        tf.keras.backend.clear_session()
        tf.keras.utils.set_random_seed(0)
        limit = tf.keras.constraints.MaxNorm(0.5) if "constraint" in extras else None
        model = tf.keras.Sequential(
            [
                tf.keras.Input((4, 4, 2)),
                layers.Conv2D(5, 2, activation="relu", padding="same"),
                layers.MaxPool2D() if "pooling" in extras else layers.BatchNormalization(),
                layers.Reshape((-1, 5)),
                layers.LSTM(6) if "embedding" in extras else layers.Flatten(),
                layers.Dense(300, "tanh", kernel_constraint=limit),
                layers.Dropout(0.3 * ("dropout" in extras)),
                layers.Dense(3),
            ]
        )
        settings = {"weight_decay": 0.1} if "decay" in extras else {"clipnorm": 0.1} if "clipping" in extras else {}
        optimizer = getattr(tf.keras.optimizers, self.optimizer)(0.01, **settings)
        model.compile(optimizer, tf.keras.losses.SparseCategoricalCrossentropy(from_logits=True), metrics=["accuracy"])
        self.loop(model.train_on_batch, model.test_on_batch, lambda: model.weights[-1].assign_sub(tf.ones(3)))
        return model.get_weights()

    def loop(self, train, evaluate, shift):
        for step in range(STEPS):
            self.interrupts = step == MISHAP_AT and self.mishap == "interrupt"
            try:
                train(*self.batch(step))
            except (tf.errors.InvalidArgumentError, KeyboardInterrupt):
                return
            if "evaluation" in self.extras:
                evaluate(*self.batch(0))
            if step == MISHAP_AT - 1 and self.mishap == "pause":
                self.run.refresh()
            if step == MISHAP_AT - 1 and self.mishap == "another update":
                shift()

    def recorded(self):
        tf.random.set_seed(0)
        with lf.record() as self.run:
            weights = getattr(self, self.style)()
        return self.run, weights


def loops():
    choose = random.Random(0)
    for style in ("function", "session", "fit"):
        optimizers = ["SGD", "Adam", "RMSprop" if style == "fit" else "by hand"]
        for mishap in MISHAPS * 2:
            yield Loop(style, choose.choice(optimizers), frozenset(choose.sample(EXTRAS, 3)), mishap)


def plain(thing):
    """As text and bytes, in which nan equals nan, and without the times."""
    if isinstance(thing, np.ndarray):
        return thing.shape, thing.tolist() if thing.dtype == object else thing.tobytes()
    if isinstance(thing, Value) or hasattr(thing, "input_values"):
        return {f.name: plain(getattr(thing, f.name)) for f in fields(thing) if f.name not in ("time", "seconds")}
    return [*map(plain, thing)] if isinstance(thing, (list, tuple)) else str(thing)


def account(run):
    parts = {
        "curves": {tag: plain([curve.steps, curve.values]) for tag, curve in run.scalars.items()},
        "findings": plain([run.detailed_steps, run.mistakes, run.layers, run.problems]),
    }
    for step in run.detailed_steps[-3:]:
        parts |= {(step, part): plain(getattr(run.detail(step), part)) for part in ("ops", "links", "updates")}
    return parts


@pytest.fixture
def unwatched(monkeypatch):
    """The runs that went by a routine."""
    runs, execute = [], routines.Routine.execute
    monkeypatch.setattr(routines.Routine, "execute", lambda self, run: runs.append(run.serial) or execute(self, run))
    return runs


@pytest.mark.parametrize("loop", list(loops()), ids=str)
def test_an_unwatched_step_leaves_the_same_log(loop, unwatched, monkeypatch):
    kernel = OPS["TanhGrad"].kernel

    def interrupted(y, dy):
        if loop.interrupts:
            loop.interrupts = False
            raise KeyboardInterrupt
        return kernel(y, dy)

    monkeypatch.setattr(OPS["TanhGrad"], "kernel", interrupted)
    (quick, quick_weights), count = loop.recorded(), len(unwatched)
    monkeypatch.setattr(routines, "learn", lambda *_: False)
    watched, weights = loop.recorded()
    assert 5 <= count == len(unwatched)
    assert plain(quick_weights) == plain(weights)
    found = account(quick)
    for part, expected in account(watched).items():
        assert found.get(part) == expected, part
    assert ("not finite" in [mistake.kind for mistake in quick.mistakes]) == (loop.mishap == "nan")


def test_a_function_that_is_given_other_variables_trains_those(unwatched):
    first, second = tf.Variable(1.0, name="first"), tf.Variable(2.0, name="second")

    @tf.function
    def train(w):
        with tf.GradientTape() as tape:
            loss = w * w
        w.assign_sub(0.25 * tape.gradient(loss, w))

    with lf.record() as run:
        for step in range(22):
            train(first if step < 11 else second)
    expected = [(name, start * 0.5**turn) for name, start in (("first", 0.5), ("second", 1)) for turn in range(11)]
    assert [(update.variable, update.update_norm) for update in run.updates] == expected and unwatched


def test_each_update_of_two_threads_is_counted_once(tf1, unwatched):
    w = tf1.Variable(0.0, name="w")
    train = tf1.train.GradientDescentOptimizer(1.0).minimize(-w)

    def work():
        for _ in range(300):
            sess.run(train)

    with tf1.Session() as sess, lf.record() as run:
        sess.run(w.initializer)
        threads = [threading.Thread(target=work) for _ in range(2)]
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
        assert sess.run(w) == 600
    assert [update.update_norm for update in run.updates] == [1] * 600 and unwatched


def test_every_op_without_state_gives_the_same_when_its_value_is_worked_out_again():
    assert [name for name, op in OPS.items() if {"seed", "seed2"} <= set(op.attr_names) and not op.stateful] == []
    for sample in SAMPLES:
        with tf.Graph().as_default() as graph:
            feeds = [v1.placeholder(array.dtype, array.shape) for array in data_of(sample)]
            outputs = apply(sample, feeds)
        plan = Plan([node for node in graph.nodes if node.type != "Placeholder"], feeds, outputs, {})
        run = PlanRun(plan, None, [*data_of(sample), *plan.start[len(feeds) :]], "", 0, [])
        with np.errstate(all="ignore"):
            plan.execute(plan.watched_programs[False], run.values)
        before, run.has_freed = plain(run.values), True
        for slot in (slot for step in plan.steps for slot in step.outputs):
            run.values[slot] = FREED
        run.restore()
        assert plain(run.values) == before, sample.op_type
