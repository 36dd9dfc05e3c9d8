"""When a view is freed, with IPython's own shell standing in for a kernel. tests/browser has the real thing."""

import gc
import itertools
import sys
import threading
import weakref

import IPython
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from learnflow.views import lifetime

SETUP = """
import ipywidgets, learnflow as lf, learnflow as tf
w = tf.Variable(3.0)
with lf.record("runs/one") as run:
    with tf.GradientTape() as tape:
        loss = w * w
    w.assign_sub(0.1 * tape.gradient(loss, w))
"""
VIEWS = [
    "lf.explain(tf.transpose, [[1, 2]])",
    "lf.explore('transpose')",
    "lf.race('bowl', 'sgd', steps=2)",
    "lf.play(lambda n: lf.explain(tf.tile, [1], multiples=[n]), n=[1, 2])",
    "lf.show(run)",
    "lf.stepper(run)",
    "lf.dashboard('runs')",
]


class Kernel:
    def __init__(self, shell):
        self.shell, self.names, self.runs = shell, shell.user_ns, itertools.count()

    def run(self, cell, code):
        self.shell.parent_header = {"metadata": {"cellId": cell}, "header": {"msg_id": str(next(self.runs))}}
        result = self.shell.run_cell(code, store_history=True)
        result.raise_error()
        return result.result


@pytest.fixture
def kernel(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # a shell takes it over
    shell = InteractiveShell(config=Config(HistoryManager={"enabled": False}), ipython_dir=str(tmp_path))
    shell.kernel = None
    shell.display_formatter.active_types = shell.display_formatter.format_types
    monkeypatch.setattr(IPython, "get_ipython", lambda: shell)
    monkeypatch.setattr(lifetime, "_cells", {})
    gc.freeze()  # each rerun of a cell collects, and need not look through what earlier tests have left
    kernel = Kernel(shell)
    kernel.run("setup", SETUP)
    yield kernel
    for cell in list(lifetime._cells):
        kernel.run(cell, "pass")


def wait_for_timers():
    """Those of views that follow a run. Each holds its view for as long as a name, such as `thread`, holds it."""
    for thread in threading.enumerate():
        if thread.name == "learnflow-follow":
            thread.join()


@pytest.mark.parametrize("code", VIEWS)
def test_running_a_cell_again_frees_its_view_and_every_widget_in_it(kernel, code):
    every_open = getattr(lifetime.widget_module, "_instances", None)
    every_open = lifetime.Widget.widgets if every_open is None else every_open  # ipywidgets 7
    before = set(every_open)
    old = weakref.ref(kernel.run("cell", code))
    kernel.run("cell", "pass")
    assert set(every_open) <= before
    for _ in range(2):  # a timer may have set the next one just before its view was closed
        if old() is not None:
            wait_for_timers()
            gc.collect()
    assert old() is None


@pytest.mark.parametrize("elsewhere", ["view", "box = ipywidgets.VBox([view])"])
def test_a_view_that_is_shown_elsewhere_stays_open(kernel, elsewhere):
    old = kernel.run("first", "view = lf.explore('transpose')\nview")
    kernel.run("second", elsewhere)
    kernel.run("first", "view = None")
    assert all(part.comm is not None for part in lifetime._parts([old]))


@pytest.mark.parametrize("again", ["views[0]", "ipywidgets.VBox(views)"])
def test_a_view_that_was_put_by_opens_again(kernel, again):
    kernel.run("setup", "views = []")
    for _ in range(2):
        kernel.run("first", "views.append(lf.explore('transpose'))")
    old = kernel.names["views"][0]
    assert old.comm is None
    kernel.run("second", again)
    assert all(part.comm is not None for part in lifetime._parts([old]))
    old.controls["perm"].buttons.value = "[0, 1, 2]"
    assert "[0, 1, 2]" in old.code
