"""`learnflow run` in a copy of a process that has loaded learnflow, as loading is most of a small case's time."""

import multiprocessing
import os
import subprocess
import sys
from functools import cache

from tests.conformance.check import SECONDS_PER_CASE


@cache
def _processes():
    if "forkserver" not in multiprocessing.get_all_start_methods():  # Windows
        return multiprocessing.get_context("spawn")
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["tests.conformance.loaded"])
    return processes


def _main(arguments, folder, is_tuned):
    from learnflow.cli.main import main
    from learnflow.core import tuning

    os.environ["MPLBACKEND"] = "Agg"
    for name, stream in (("stdout", sys.stdout), ("stderr", sys.stderr)):
        os.dup2(os.open(folder / name, os.O_WRONLY | os.O_CREAT), stream.fileno())
        stream.reconfigure(encoding="utf-8")
    (folder / "work").mkdir()
    os.chdir(folder / "work")
    tuning.switch(is_tuned)
    sys.exit(main(arguments))


def run_forked(case, folder, *options, is_tuned=True):
    arguments = ["run", "--tf", case.parent.name[-1], *options, str(case)]
    process = _processes().Process(target=_main, args=(arguments, folder, is_tuned))
    process.start()
    process.join(SECONDS_PER_CASE)
    process.kill()
    printed = [(folder / name).read_text(encoding="utf-8") for name in ("stdout", "stderr")]
    return subprocess.CompletedProcess(arguments, process.exitcode, *printed)
