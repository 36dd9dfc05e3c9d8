"""What recording costs: the training workloads with and without a recorder, in turns, in one process.

    python benchmarks/recording.py [--rounds 7] [--steps N] [--every] [--cpu] [--profile] [WORKLOAD ...]

A round times a whole recording, from opening to closing, so it includes the steps whose ops are kept. It is as long as
the workload's own run in engine/, such as 151 steps or 5 epochs. Each figure is the median of the rounds' ratios, as a
shared machine's speed drifts from one round to the next. `--profile` splits what recording adds into parts, each as a
share of the plain run's time.
"""

import argparse
import os
import runpy
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, nullcontext
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np

import learnflow as lf
from learnflow.api.alias import stand_in_for_tensorflow
from learnflow.recording.diagnosis.doctor import Doctor
from learnflow.recording.logbook import Logbook
from learnflow.recording.observing.tallies import Tally
from learnflow.recording.value_table import ValueTable

TARGETS = {
    "tape_small_step": 2.5,
    "tape_mlp_step": 1.3,
    "session_small_step": None,
    "session_mlp_step": 1.3,
    "keras_small_epoch": None,
    "keras_cnn_epoch": 1.5,
    "keras_lstm_epoch": 1.5,
    "keras_attention_epoch": 1.5,
    "keras_long_lstm_epoch": 1.5,
}
PARTS = {
    "kept steps": (Logbook, "_write_detail"),
    "their arrays": (ValueTable, "measure"),
    "norms": (Tally, "note_change"),
    "diagnosis": (Doctor, "take"),
}


def timing_parts(seconds):
    """In this block, each of the PARTS adds its time to `seconds`."""

    def timed(part, function):
        def call(*arguments):
            start = time.perf_counter()
            result = function(*arguments)
            seconds[part] += time.perf_counter() - start
            return result

        return call

    block = ExitStack()
    for part, (owner, name) in PARTS.items():
        block.enter_context(mock.patch.object(owner, name, timed(part, getattr(owner, name))))
    return block


def long_lstm(report):
    """One epoch of an LSTM of 64 units over 200 time steps: 512 series, batch 32."""
    lf.keras.utils.set_random_seed(0)
    x, y = np.random.randn(512, 200, 8).astype(np.float32), np.random.randn(512, 1).astype(np.float32)
    model = lf.keras.Sequential([lf.keras.Input((200, 8)), lf.keras.layers.LSTM(64), lf.keras.layers.Dense(1)])
    model.compile("adam", "mse")
    report(lambda: model.fit(x, y, shuffle=False, verbose=0), steps=1, rounds=4)


def run_workload(name, report):
    """Set it up. It then calls `report` with its step."""
    version = 1 if name.startswith("session") else 2
    stand_in_for_tensorflow(version)
    lf.compat.v1.reset_default_graph()
    if name == "keras_long_lstm_epoch":
        long_lstm(report)
    else:
        sys.modules["timing"] = SimpleNamespace(report=report)
        runpy.run_path(os.fspath(Path(__file__).with_name("engine") / f"tf{version}" / f"{name}.py"))


def measure(name, options):
    clock = time.process_time if options.cpu else time.perf_counter

    def seconds_a_step(step, recorder, count):
        start = clock()
        with recorder:
            for _ in range(count):
                step()
        return (clock() - start) / count

    def report(step, steps, rounds=5):
        count, results = options.steps or 1 + steps * rounds, []
        with tempfile.TemporaryDirectory() as folder:
            seconds_a_step(step, lf.record(folder), min(steps, 5))  # loads the libraries
            for _ in range(options.rounds):
                plain = seconds_a_step(step, nullcontext(), count)
                parts = Counter()
                with timing_parts(parts) if options.profile else nullcontext():
                    default = seconds_a_step(step, lf.record(folder), count)
                full = seconds_a_step(step, lf.record(folder, every=1), 1 + count // 10) if options.every else 0
                results.append((plain, default / plain, full / plain, *[parts[x] / count / plain for x in PARTS]))
        plain, default, full, *shares = map(statistics.median, zip(*results, strict=True))
        row = f"{name:24}{count:6}{plain * 1e3:10.3f}{default:10.2f}{TARGETS[name] or '':>8}"
        row += f"{full:10.1f}" * options.every
        print(row + "".join(f"{share:14.2f}" for share in shares) * options.profile, flush=True)

    run_workload(name, report)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="What recording costs.")
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=f"by default all: {', '.join(TARGETS)}")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--steps", type=int, help="steps or epochs in a round, in place of the workload's own number")
    parser.add_argument("--every", action="store_true", help="also time every=1")
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine; use one BLAS thread")
    parser.add_argument("--profile", action="store_true", help="also show where the added time goes")
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(TARGETS):
        parser.error(f"there is no workload {unknown.pop()!r}")
    heading = f"{'workload':24}{'steps':>6}{'plain ms':>10}{'default':>10}{'target':>8}" + "   every=1" * options.every
    print(heading + "".join(f"{part:>14}" for part in PARTS) * options.profile)
    for workload in options.workloads or TARGETS:
        measure(workload, options)
