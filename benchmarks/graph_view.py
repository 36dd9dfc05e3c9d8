"""How quickly the graph view, the stepper and the dashboard answer.    python benchmarks/graph_view.py

Times are those of the kernel's side, in CPU time unless they say otherwise; the browser's drawing is not in them.
"""

import multiprocessing
import re
import statistics
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
from tensorboardX import SummaryWriter

import learnflow as lf
import learnflow.compat.v1 as v1
from learnflow.views.graph.layout import lay_out


def milliseconds(action, repeats=5):
    times = []
    for _ in range(repeats):
        lay_out.cache_clear()
        start = time.process_time()
        action()
        times.append(1000 * (time.process_time() - start))
    return statistics.median(times)


def report(what, taken, budget):
    print(f"{what:<62}{taken:7.0f} ms {taken / budget:6.2f} of {budget} ms")


def deep_graph(nodes, scoped):
    with lf.Graph().as_default() as graph:
        x = v1.placeholder(lf.float32, (None, 8), name="x")
        layer = 0
        while len(graph.get_operations()) < nodes / 2:
            with v1.name_scope(f"block_{layer // 10}/layer_{layer}/" if scoped else None, ""):
                x = x + lf.tanh(x @ v1.Variable(lf.zeros((8, 8))))
            layer += 1
        v1.train.GradientDescentOptimizer(0.1).minimize(lf.reduce_mean(x))
    return graph


def trainer():
    rng = np.random.default_rng(0)
    x, y = lf.constant(rng.normal(size=(150, 4)), lf.float32), lf.constant(rng.integers(0, 3, 150))
    weights = [lf.Variable(lf.random.normal(shape)) for shape in ((4, 8), (8, 3))]
    optimizer = lf.keras.optimizers.Adam()

    def train():
        with lf.GradientTape() as tape:
            logits = lf.tanh(x @ weights[0]) @ weights[1]
            loss = lf.reduce_mean(lf.nn.sparse_softmax_cross_entropy_with_logits(labels=y, logits=logits))
        optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights, strict=True))

    return train


def graphs():
    lf.show(deep_graph(10, True))  # starts the layout engine
    for scoped in (True, False):
        graph = deep_graph(2250, scoped)
        what = f"{len(graph.get_operations()):,} nodes {'in scopes' if scoped else 'without scopes'}, first picture"
        report(what, milliseconds(lambda graph=graph: lf.show(graph)._repr_mimebundle_(), 3), 1000)
    view = lf.show(deep_graph(225, False))
    taken = milliseconds(view.unfold, 1)
    report(f"{view.html.count('data-action=' + chr(34) + 'op:')} boxes unfolded at once", taken, 1000)


def clicks(folder):
    train = trainer()
    with lf.record(folder / "lesson") as run:
        for _ in range(300):
            train()
    view, stepper, board = lf.show(run), lf.stepper(run), lf.dashboard(folder)
    report("a click on an op", milliseconds(lambda: view.on_action("op:Tanh")), 150)
    report("opening every scope", milliseconds(lambda: view.on_action("open-all")), 150)
    report("the stepper's Next", milliseconds(stepper.next), 150)
    for title in ("Scalars", "Histograms", "Ops", "Graph"):
        board.act(f"tab:{title}")
        steps = iter(run.detailed_steps)
        taken = milliseconds(lambda steps=steps: board.slider.set_trait("value", next(steps)))
        report(f"the step slider, on {title}", taken, 150)
    board.act("tab:Scalars")
    log = board.panels["Scalars"].log
    report("log scale, for five charts", milliseconds(lambda: log.set_trait("value", not log.value)), 150)
    board.close()


def opening(folder):
    boards = []
    taken = milliseconds(lambda: boards.append(lf.dashboard(folder)))
    for board in boards:
        board.close()
    return taken


def many_runs(folder):
    for run in range(100):
        with SummaryWriter(str(folder / f"run_{run}")) as writer:
            for step in range(500):
                writer.add_scalar("loss", 1 / (1 + step), step)
        if run == 2:
            three = opening(folder)
    hundred = opening(folder)
    print(f"opening a folder of 100 runs: {hundred:.0f} ms, {hundred / three:.2f} times a folder of 3")


def following(folder, seconds=8):
    """Train on this thread, as a notebook cell does, and see how old the step on the page gets."""
    train, finished_at, ages = trainer(), [], []

    def note_age(change):
        if shown := re.search(r"at step (\d+)", change.old):
            ages.append(time.monotonic() - finished_at[int(shown[1])])

    def steps_per_second(name):
        finished_at.clear()
        start = time.monotonic()
        with lf.record(folder / name):
            while time.monotonic() < start + seconds:
                finished_at.append(time.monotonic())
                train()
        return len(finished_at) / seconds

    alone = steps_per_second("alone")
    board = lf.dashboard(folder / "watched")
    board.panels["Scalars"].page.observe(note_age, "html")
    watched = steps_per_second("watched")
    board.close()
    for thread in threading.enumerate():
        if thread.name == "learnflow-follow":
            thread.join(2)
    report("the oldest that the page gets, busy kernel (wall)", 1000 * max(ages), 2000)
    print(f"training with the dashboard open in the same kernel: {watched / alone:.2f} times the speed")


def record_for(seconds, folder):
    train, end = trainer(), time.monotonic() + seconds
    with lf.record(folder):
        while time.monotonic() < end:
            train()
            time.sleep(0.01)


def following_another_process(folder):
    board, ages = lf.dashboard(folder), []

    def note_age(change):
        if shown := re.search(r"at step (\d+)", change.old):
            ages.append(time.time() - board.shelf.shown[0].run.scalars["loss"].wall_times[int(shown[1])])

    board.panels["Scalars"].page.observe(note_age, "html")
    writer = multiprocessing.get_context("spawn").Process(target=record_for, args=(10, folder / "other"))
    writer.start()
    writer.join()
    board.close()
    report("the same, from another process (wall)", 1000 * max(ages), 2000)


if __name__ == "__main__":
    graphs()
    for benchmark in (following, following_another_process, many_runs, clicks):
        with tempfile.TemporaryDirectory() as scratch:
            benchmark(Path(scratch))
