"""Where an epoch of `fit` spends its time, by kind of op, and the peak memory after each epoch.

python benchmarks/keras_fit.py keras_cnn_epoch [PYTHON]   # any keras_ workload; PYTHON has TensorFlow 2, for its memory
"""

import resource
import runpy
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

EPOCHS = 5


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10)


def show_memory(epoch):
    print("peak MB after each epoch:", *[(epoch(), peak_megabytes())[1] for _ in range(EPOCHS)])


def show_profile(epoch):
    from learnflow.core.executor import Plan

    seconds, execute = Counter(), Plan.execute

    def timed(kernel, step):
        def run(*inputs):
            start = time.process_time()
            result = kernel(*inputs)
            seconds[step.node.type] += time.process_time() - start
            return result

        return run

    Plan.execute = lambda plan, program, values: execute(plan, [(timed(x[0], x[-1]), *x[1:]) for x in program], values)
    epoch()
    print(f"{seconds.total() * 1e3:.0f} CPU ms in kernels:")
    for kind, spent in seconds.most_common(12):
        print(f"{spent / seconds.total():6.1%}  {kind}")


def run(workload, *shows):
    sys.modules["timing"] = SimpleNamespace(report=lambda epoch, **_: [show(epoch) for show in shows])
    runpy.run_path(str(Path(__file__).parent / "engine" / "tf2" / f"{workload}.py"))


if __name__ == "__main__" and sys.argv[2:] == ["--real"]:
    run(sys.argv[1], show_memory)
elif __name__ == "__main__":
    from learnflow.api.alias import stand_in_for_tensorflow
    from learnflow.core.tuning import straight

    straight.RUNS_BEFORE_WRITING = sys.maxsize  # a plan that is written out would pass the profile by
    stand_in_for_tensorflow(2)
    run(sys.argv[1], show_memory, show_profile)
    for python in sys.argv[2:]:
        print("TensorFlow's", end=" ", flush=True)
        subprocess.run([python, __file__, sys.argv[1], "--real"], check=True, stderr=subprocess.DEVNULL)
