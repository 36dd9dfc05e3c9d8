"""What the conformance cases cannot show: our own errors, and where TensorFlow would hang."""

import subprocess
import sys
import threading

import numpy as np
import pytest

import learnflow as tf
from learnflow.api.exports import load_libraries
from learnflow.data.pipelines import batch_ops


def test_batches_of_slices_are_gathered_and_not_stacked(monkeypatch):
    load_libraries()  # or one that loads during this test would keep the None
    monkeypatch.setattr(batch_ops, "stacked", None)
    rows = tf.data.Dataset.from_tensor_slices(np.arange(10)).cache().shuffle(10).repeat(2).skip(10).batch(4)
    assert sorted(np.concatenate(list(rows.as_numpy_iterator()))) == list(range(10))


def test_changing_an_array_does_not_change_its_dataset():
    source = np.zeros((2, 2))
    dataset = tf.data.Dataset.from_tensor_slices(source)
    source += 1
    next(dataset.as_numpy_iterator())[:] = 2
    assert not np.any(list(dataset.as_numpy_iterator()))


def test_a_function_that_branches_is_traced(capsys):
    pairs = tf.data.Dataset.range(4).enumerate().map(lambda i, n: {"n": n if i > 1 else -n})
    assert list(pairs.filter(lambda row: row["n"] < 0 or row["n"] > 2).as_numpy_iterator()) == [{"n": -1}, {"n": 3}]
    assert not capsys.readouterr().err


def test_a_function_that_needs_values_runs_eagerly_and_says_so(capsys):
    doubled = tf.data.Dataset.range(3).map(lambda n: n.numpy() * 2 if n > 0 else n)
    assert list(doubled.as_numpy_iterator()) == [0, 2, 4]
    assert capsys.readouterr().err.count("runs eagerly") == 1


def test_a_generators_own_error_comes_through():
    with pytest.raises(ZeroDivisionError):
        list(tf.data.Dataset.from_generator(lambda: (1 // n for n in [0]), tf.int32))


def test_a_python_loop_in_a_graph_points_to_iterators(tf1):
    with pytest.raises(RuntimeError, match="make_one_shot_iterator"):
        list(tf1.data.Dataset.range(2))
    with pytest.raises(ValueError, match="make_initializable_iterator"):
        tf1.data.Dataset.range(tf1.placeholder(tf.int64, [])).make_one_shot_iterator()


def test_where_tensorflow_would_hang_there_is_an_explanation(tf1, tmp_path):
    (tmp_path / "empty").touch()
    line = tf1.TextLineReader().read(tf1.train.string_input_producer([str(tmp_path / "empty")], shuffle=False)).value
    queue = tf1.FIFOQueue(1, tf.int32)
    with tf1.Session() as session:
        with pytest.raises(tf.errors.DeadlineExceededError, match="start_queue_runners"):
            session.run(line)
        with pytest.raises(tf.errors.DeadlineExceededError, match="raise the capacity"):
            session.run(queue.enqueue_many([[1, 2]]))
        tf1.train.start_queue_runners()
        with pytest.raises(tf.errors.DeadlineExceededError, match="None of the files holds a record"):
            session.run(line)


def test_forgetting_the_local_variables_is_named(tf1):
    number = tf1.train.range_input_producer(3, num_epochs=1).dequeue()
    with tf1.Session() as session, pytest.raises(tf.errors.FailedPreconditionError, match="local_variables_init"):
        tf1.train.start_queue_runners()
        session.run(number)


def test_shuffle_batch_mixes_and_loses_nothing(tf1):
    row = tf1.train.slice_input_producer([np.arange(20)], num_epochs=1, shuffle=False)
    batch = tf1.train.shuffle_batch(row, 8, 12, 4, seed=1, allow_smaller_final_batch=True)
    with tf1.Session() as session:
        session.run(tf1.local_variables_initializer())
        tf1.train.start_queue_runners()
        seen = np.concatenate([session.run(batch) for _ in range(3)]).tolist()
    assert seen != sorted(seen) == list(range(20))


def test_a_coordinator_passes_on_a_threads_error():
    coordinator = tf.train.Coordinator()

    def fail():
        with coordinator.stop_on_exception():
            raise KeyError("lost")

    thread = threading.Thread(target=fail)
    thread.start()
    with pytest.raises(KeyError, match="lost"):
        coordinator.join([thread])


def test_gfile(tmp_path):
    gfile, folder = tf.io.gfile, tmp_path / "a" / "b"
    gfile.makedirs(folder)
    gfile.GFile(folder / "x", "w").write("\u8336\r\ntea")
    assert gfile.GFile(folder / "x").readlines() == ["\u8336\r\n", "tea"]
    gfile.copy(folder / "x", folder / "y")
    with pytest.raises(tf.errors.AlreadyExistsError):
        gfile.rename(folder / "x", folder / "y")
    assert gfile.glob(folder / "*") == [str(folder / "x"), str(folder / "y")]
    assert gfile.stat(folder / "y").length == 8
    gfile.rmtree(tmp_path / "a")
    with pytest.raises(tf.errors.NotFoundError, match="No such file"):
        gfile.GFile(folder / "x").read()


def test_flags_parse_themselves_and_are_listed_in_the_help(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import learnflow.compat.v1 as tf\n"
        "tf.flags.DEFINE_integer(flag_name='steps', default_value=1, docstring='how many')\n"
        "print('steps', tf.flags.FLAGS.steps, tf.flags.FLAGS.main_module_help())\n",
        encoding="utf-8",
    )
    output = subprocess.run([sys.executable, script, "--steps=4", "--other"], capture_output=True, text=True).stdout
    assert "steps 4" in output and "how many" in output
