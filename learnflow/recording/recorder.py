"""`lf.record`: everything that runs in a `with` block goes into a run."""

from __future__ import annotations

import atexit
import os
import sys
from numbers import Integral, Real

from learnflow.core.context import observers
from learnflow.recording.folders import RunFile
from learnflow.recording.logbook import Logbook
from learnflow.recording.model import Mistake
from learnflow.recording.observing.places import spot_of
from learnflow.recording.observing.timeline import Timeline
from learnflow.recording.observing.watching import Watcher
from learnflow.recording.reading import FolderReader, MemoryReader
from learnflow.recording.run import Run

if hasattr(os, "register_at_fork"):  # a forked child must not write to its parent's file
    os.register_at_fork(after_in_child=observers.clear)


class record:
    """Record every op, summary and gradient step of a `with` block.

    With no folder, the run is kept in memory. Losses, gradient norms, update sizes and summaries are
    kept for every step. Ops are kept for the first steps, then at doubling intervals, and for the
    last, and at a mistake.

    Args:
        folder: Where to write the run. An earlier run there moves to a sub-folder.
        every: Keep the ops of every Nth step instead, in full. `every=1` keeps them all.
        megabytes: The most that ops may take in the log: by default 50, and with `every` no limit.

    >>> w = tf.Variable(3.0, name="w")
    >>> with lf.record() as run:
    ...     for step in range(2):
    ...         with tf.GradientTape() as tape:
    ...             loss = w * w
    ...         _ = w.assign_sub(0.25 * tape.gradient(loss, w))
    >>> run.scalars["loss"].values.tolist()
    [9.0, 2.25]
    """

    def __init__(
        self, folder: str | os.PathLike[str] | None = None, every: int | None = None, megabytes: float | None = None
    ) -> None:
        if every is not None and (not isinstance(every, Integral) or every < 1):
            raise ValueError(f"`every` is a whole number of steps, 1 or more, but it is {every!r}.")
        if megabytes is not None and not (isinstance(megabytes, Real) and megabytes > 0):
            raise ValueError(f"`megabytes` is a number above 0, but it is {megabytes!r}.")
        self._folder, self._every, self._megabytes = folder, None if every is None else int(every), megabytes

    def __enter__(self) -> Run:
        if self._folder is None:
            memory = MemoryReader()
            logbook = Logbook(memory.waiting.append, self._every, self._megabytes)
            run = Run(memory, None, lambda: self._timeline.catch_up())
        else:
            file = RunFile(self._folder)
            with file.closed_on_failure():
                logbook = Logbook(file, self._every, self._megabytes)
            run = Run(FolderReader(file.folder_now), file.path.parent, lambda: self._timeline.catch_up())
        self._run, self._timeline = run, Timeline(logbook, run.announce, spot_of(sys._getframe(1)))
        self._watcher = Watcher(self._timeline, self, needs_plain_ops=self._every is not None)
        for other in observers:
            if isinstance(other, Watcher):
                other.leave_this_thread()
        observers.append(self._watcher)
        atexit.register(self.__exit__)
        return run

    @property
    def mistakes(self) -> list[Mistake]:
        """The same as `run.mistakes`, without reading the log."""
        return self._timeline.detector.mistakes

    def __exit__(self, *exception: object) -> None:
        atexit.unregister(self.__exit__)
        if self._watcher in observers:
            observers.remove(self._watcher)
            try:
                self._timeline.close()
            finally:
                self._run.recording_ended()
