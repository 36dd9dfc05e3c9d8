"""Decide what of each step goes into the log, and write it as events."""

from __future__ import annotations

import math
import os
import threading
import time
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, fields
from pathlib import Path

from learnflow.core.graph import Graph, get_default_graph
from learnflow.formats.events import Event
from learnflow.formats.summaries import Summary, even_histogram
from learnflow.recording import describing, log_format
from learnflow.recording.detailing import Detailer
from learnflow.recording.folders import RunFile
from learnflow.recording.model import LayerState, Mistake, Node, RecordedGraph
from learnflow.recording.names import Names
from learnflow.recording.observing import repeats
from learnflow.recording.observing.happenings import Changed, Noted, Ran, spelled_out
from learnflow.recording.run import VARIABLE
from learnflow.recording.value_table import Row

# These hold unless `every` is given. A program that trains nothing is all one step.
MOST_OPS_IN_A_STEP = 20_000
MEGABYTES = 50
# Of the budget: the most that one step may take, and what is held back for the first mistake and the last step.
_STEP_SHARE, _RESERVE = 0.2, 0.4
_MOST_UNWRITTEN = 64  # steps
_KEEP_ALL = "Record with every=1 to keep all."


def is_kept_by_default(step: int) -> bool:
    """The first five steps, and then 8, 16, 32 and so on."""
    return step < 5 or step & (step - 1) == 0


def _graph_of(rows: Mapping[str, Row]) -> RecordedGraph:
    kept = {one.name for one in fields(Node)}
    return RecordedGraph({name: Node(**{key: row[key] for key in kept & row.keys()}) for name, row in rows.items()})


@dataclass(slots=True)
class _Held:
    """A step that is not kept, in case it turns out to be the last, or to have a mistake."""

    noted: list[Noted]
    load: float
    has_gap: bool = False


class Logbook:
    def __init__(
        self, destination: RunFile | Callable[[bytes], None], every: int | None, megabytes: float | None
    ) -> None:
        self._file = destination if isinstance(destination, RunFile) else None
        self._write_event = (
            destination.write
            if isinstance(destination, RunFile)
            else lambda event: destination(event.SerializeToString())
        )
        self._every = every
        self._budget = 1e6 * (megabytes or (MEGABYTES if every is None else math.inf))
        self._spent = 0
        self._is_full = False
        self.thread = threading.current_thread()
        self.names = Names()
        self.session_graph: Graph | None = None
        self._detailers: dict[int, Detailer] = {}  # of the steps that are being written
        self._held: dict[int, _Held] = {}
        self._first_nodes: dict[str, Row] = {}
        self._mistake_steps: set[int] = set()
        self._culprit: Ran | None = None
        self._timed_steps: set[int] = set()
        self._notes_written: set[str] = set()
        self._graph_written: tuple[Graph | None, int] | None = None
        self._tag_folders: dict[str, str | None] = {}
        self._nodes_before: tuple[Graph | None, int] = get_default_graph(), len(get_default_graph().nodes)
        self._unwritten: list[tuple[float, int, Mapping[str, float]]] = []  # when, at which step, and the numbers
        self._write(0, summary=log_format.entry(log_format.START, {"every": every}))

    def _write(self, step: int, **content: object) -> None:
        self._write_unwritten()
        self._write_event(Event(wall_time=time.time(), step=step, **content))

    def _note(self, step: int, about: str, words: str) -> None:
        """Say what was left out, once for each cause."""
        if about not in self._notes_written:
            self._notes_written.add(about)
            self._write(step, summary=log_format.entry(log_format.NOTE, words))

    def _is_due(self, step: int) -> bool:
        return is_kept_by_default(step) if self._every is None else step % self._every == 0

    def keeps(self, step: int) -> bool:
        return (self._is_due(step) and not self._is_full) or step in self._mistake_steps or step in self._detailers

    def write_numbers(self, step: int, numbers: Mapping[str, float]) -> None:
        """They wait for the next flush. Many events in a row cost a fraction of what each does between kernels."""
        self._unwritten.append((time.time(), step, numbers))
        if len(self._unwritten) >= _MOST_UNWRITTEN:
            self._write_unwritten()

    def _write_unwritten(self) -> None:
        unwritten, self._unwritten = self._unwritten, []
        for moment, step, numbers in unwritten:
            event = Event(wall_time=moment, step=step)
            add = event.summary.value.add
            for tag, number in numbers.items():
                add(tag=tag, simple_value=number)
            self._write_event(event)

    def write_layers(self, states: Sequence[LayerState]) -> None:
        self._write(states[0].step, summary=log_format.entry(log_format.LAYERS, [state[1:] for state in states]))

    def take(self, step: int, noted: Sequence[Noted], load: float) -> Set[int]:
        """Some of a step. A `load` of 1 is as much as should be held in memory.

        The result has the ids of the arrays that were found to be finite on the way.
        """
        if self.keeps(step):
            self._write_held(step)
            finite = self._write_detail(step, noted)
            if self._graph_written is None and any(isinstance(one, Changed) for one in noted):
                self.write_graph()
            return finite
        if (held := self._held.get(step)) is None:
            self._held[step] = _Held([*noted], load)
            return set()
        if held.load < 1:
            held.noted += noted
        else:
            held.noted += [one for one in noted if isinstance(one, Changed)]
            held.has_gap = True
        held.load += load
        return set()

    def end_step(self, step: int, is_last: bool) -> None:
        """By default the last step is kept too, as it shows how training ended."""
        if step in self._held and (self.keeps(step) or (is_last and self._every is None)):
            self._write_held(step)
        elif self._is_full and self._is_due(step) and step in self._held:
            words = f"The run's ops may take {self._budget / 1e6:g} MB, so from step {step} on they were not kept"
            self._note(step, "budget", f"{words}, but for a mistake or the end. lf.record(megabytes=...) allows more.")
        self._held.pop(step, None)
        if self._detailers.pop(step, None):
            self._is_full = self._spent > (1 - _RESERVE - _STEP_SHARE) * self._budget

    def _write_held(self, step: int) -> None:
        if held := self._held.pop(step, None):
            self._write_detail(step, held.noted, held.has_gap)
            if held.has_gap:
                words = f"Step {step} was too large to hold, so some of its ops were not kept. {_KEEP_ALL}"
                self._note(step, f"gap in {step}", words)

    def _write_detail(self, step: int, noted: Sequence[Noted], has_gap: bool = False) -> Set[int]:
        if step not in self._detailers:
            room = min(_STEP_SHARE * self._budget, self._budget - self._spent)
            self._detailers[step] = Detailer(step, self.names, math.inf if self._every else MOST_OPS_IN_A_STEP, room)
            if step == 0:
                self._first_nodes = self._detailers[0].nodes
        detailer, changes = self._detailers[step], [one for one in noted if isinstance(one, Changed)]
        if detailer.is_cut_short and not changes:
            return set()
        happenings = spelled_out(changes if detailer.is_cut_short else noted)
        detail = detailer.part(happenings if self._every else repeats.folded(happenings, self._culprit))
        detail.is_whole = not (has_gap or detailer.is_cut_short)
        summary = log_format.encode_part(detail)
        self._spent += summary.ByteSize()
        self._write(step, summary=summary)
        if step not in self._timed_steps and is_kept_by_default(step) and (changes or not self._timed_steps):
            self._timed_steps.add(step)
            timings = describing.to_run_metadata(detail.ops)
            self._spent += len(timings)
            self._write(step, tagged_run_metadata={"tag": f"step {step}", "run_metadata": timings})
        if detail.folds:
            words = (
                f"Of each long loop inside a step, only the first and last {repeats.KEPT_AT_EACH_END} turns were kept"
            )
            self._note(step, "folds", f"{words}, first in step {step}. {_KEEP_ALL}")
        if detailer.is_cut_short:
            advice = "lf.record(megabytes=...) allows more." if self._every else _KEEP_ALL
            self._note(
                step, f"end of {step}", f"Only the first {detailer.op_count} ops of step {step} were kept. {advice}"
            )
        values = {self.names.of_variable(change.cell): change.after for change in changes}
        if values:
            histograms = [
                even_histogram(VARIABLE + name, abs(x) if x.dtype.kind == "c" else x) for name, x in values.items()
            ]
            self._write(step, summary=Summary(value=histograms))
        return detail.values.finite

    def write_graph(self) -> None:
        """TensorBoard shows one graph: the session's, written again if it grows, or else the first step's."""
        default, size_before = self._nodes_before
        was_built = get_default_graph() is not default or len(get_default_graph().nodes) > size_before
        graph = self.session_graph or (get_default_graph() if was_built and not self._first_nodes else None)
        count = len(self._first_nodes if graph is None else graph.nodes)
        if count and self._graph_written != (graph, count):
            described = _graph_of(self._first_nodes) if graph is None else describing.describe(graph)
            self._write(0, graph_def=describing.to_graph_def(described))
        self._graph_written = graph, count

    def write_summary(self, summary: Summary, step: int, folder: str | None) -> None:
        """Copy a program's summary. If a second writer uses the same tag, its folder's name tells them apart."""
        if self._file and folder is not None and os.path.realpath(folder) == os.path.realpath(self._file.path.parent):
            return  # it is in this run already
        self._write_unwritten()
        event = Event(wall_time=time.time(), step=step, summary=summary)
        for value in event.summary.value:
            if self._tag_folders.setdefault(value.tag, folder) != folder and folder is not None:
                value.tag = f"{Path(folder).name}/{value.tag}"
        self._write_event(event)

    def write_mistake(self, mistake: Mistake, culprit: Ran | None) -> None:
        """The step of a mistake is kept, and its op is never folded away."""
        self._mistake_steps.add(mistake.step)
        self._culprit = culprit or self._culprit
        self._write(mistake.step, summary=log_format.encode_mistake(mistake))

    def flush(self) -> None:
        self._write_unwritten()
        if self._file:
            self._file.flush()

    def close(self) -> None:
        """The run outlives the recording, and must not keep the program's graph and tensors alive."""
        self.session_graph = self._graph_written = self._culprit = None
        self._nodes_before, self._detailers, self._held, self._first_nodes = (None, 0), {}, {}, {}
        try:
            self._write_unwritten()
        finally:
            if self._file:
                self._file.close()
