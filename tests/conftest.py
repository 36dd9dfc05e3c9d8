import gc
import os
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import learnflow.compat.v1 as v1
from learnflow.core.context import context, modes, observers
from learnflow.core.tuning import straight
from learnflow.core.values.eager_state import eager_states

# Tests run side by side, and on matrices this small a second BLAS thread only gets in the way.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Hundreds of tests start a process, which would otherwise compile all of learnflow anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
LEFT_OUT = str(Path(__file__).with_name("left_out"))
sys.path.insert(0, LEFT_OUT)
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), LEFT_OUT]))
# So every test that runs a graph twice tries both the executor's loop and the function that tuning writes for it.
straight.RUNS_BEFORE_WRITING = 2


def pytest_collection_finish():
    gc.freeze()  # or each full collection would look through thousands of tests again


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    # The newest Python may have no h5py yet, and learnflow installs without it.
    if report.failed and "needs the package h5py" in report.longreprtext and not find_spec("h5py"):
        report.outcome, report.longrepr = "skipped", (str(item.path), 0, "Skipped: h5py is not installed")
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI allows no skip: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def fresh_engine():
    """Every test starts as a new TensorFlow 2 program does."""
    yield
    vars(modes).clear()
    context.__init__()
    observers.clear()
    eager_states.clear()
    v1.reset_default_graph()


@pytest.fixture
def tf1():
    """TensorFlow 1.15 in graph mode."""
    v1.disable_v2_behavior()
    return v1
