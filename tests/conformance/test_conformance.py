"""Each program in tf1/ and tf2/ must print what real TensorFlow printed. check.py says how to add one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conformance.check import failure, first_difference
from tests.conformance.forking import run_forked

CASES = sorted(Path(__file__).parent.glob("tf[12]/*.py"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.stem}")
def test_prints_what_tensorflow_printed(case):
    assert failure(case, python=None, record=False) is None


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.stem}")
def test_the_plain_engine_prints_the_same_with_tuning_switched_off(case, tmp_path):
    done = run_forked(case, tmp_path, is_tuned=False)
    assert done.returncode == 0, done.stderr
    assert first_difference(case.with_suffix(".out").read_text(encoding="utf-8"), done.stdout) is None


def test_the_environment_switches_tuning_off():
    code = "import learnflow, learnflow.core.context as c; assert not any(vars(c.tuned).values())"
    assert subprocess.run([sys.executable, "-c", code], env=os.environ | {"LEARNFLOW_TUNING": "0"}).returncode == 0


# These make a nan, an infinity, a variable without a gradient or a second softmax on purpose.
WITH_A_MISTAKE = {
    "apply_gradients_with_clipping",
    "assertion_ops",
    "dataset_mixing",
    "edit_distances",
    "elementwise_math",
    "images_strings_sparse",
    "keras_compile_and_fit",
    "keras_text_and_attention",
    "managed_sessions",
    "ragged_ops",
    "reductions",
    "sparse_training_and_schedules",
    "tape_basics",
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.stem}")
def test_recording_changes_no_result_and_finds_no_false_mistake(case, tmp_path):
    done = run_forked(case, tmp_path, "--logdir", str(tmp_path / "run"))
    assert done.returncode == 0, done.stderr
    assert first_difference(case.with_suffix(".out").read_text(encoding="utf-8"), done.stdout) is None
    assert "a possible mistake" not in done.stderr or case.stem in WITH_A_MISTAKE, done.stderr


def test_the_comparison_notices_a_changed_number_or_word():
    assert first_difference("loss 0.25 [1 2]", "loss  0.250001 [1 2]") is None
    assert first_difference("loss 0.25", "loss 0.26")
    assert first_difference("[1 2]", "[1 3]")
    assert first_difference("int32", "int64")
