"""Turn what happened in a step into the rows of the log: name the eager ops, and join them into a graph."""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from learnflow.core.graph import Operation
from learnflow.core.tensor import SymbolicTensor, Tensor
from learnflow.core.variable import Cell
from learnflow.core.wording.source import SourceLine
from learnflow.recording.describing import line_fields, phase_of
from learnflow.recording.model import FOLD, Walk
from learnflow.recording.names import Names
from learnflow.recording.observing.happenings import Changed, Derived, Happening, PlanRun, Ran
from learnflow.recording.observing.repeats import Folded
from learnflow.recording.value_table import MOST_KEPT_WHOLE, Row, ValueTable

_BYTES_AN_OP = 700  # about, beside its texts
_MOST_FOLD_INPUTS = 8
_REARRANGING = ("Reshape", "Transpose", "ExpandDims", "Squeeze")


class _Origin(NamedTuple):
    """Where a tensor of this step came from."""

    name: str
    op: int  # the index of the execution that made it; -1 for a source
    phase: str


_UNKNOWN = _Origin("", -1, "forward")


@dataclass
class Part:
    """One `learnflow/ops` entry. The reader makes a StepDetail of these; a writer has no time for such objects."""

    values: ValueTable = field(default_factory=ValueTable)
    ops: list[Row] = field(default_factory=list)
    sources: list[Row] = field(default_factory=list)
    links: list[tuple[object, ...]] = field(default_factory=list)
    updates: list[tuple[object, ...]] = field(default_factory=list)
    loss: str = ""
    walks: list[Walk] = field(default_factory=list)
    folds: dict[str, str] = field(default_factory=dict)
    is_whole: bool = True


class Detailer:
    """Details one step, which may arrive in several parts. Past either limit it keeps only the updates."""

    def __init__(self, step: int, names: Names, most_ops: float, most_bytes: float) -> None:
        self.step, self._names, self._most_ops, self._room = step, names, most_ops, most_bytes
        self.nodes: dict[str, Row] = {}  # the step's graph so far
        self.op_count = self._walk_count = 0
        self.is_cut_short = False
        self._occurrences: dict[tuple[str, SourceLine], int] = {}
        # By the run of a graph, 0 for none, and the tensor's id. The reference tells if an id has been used again.
        self._origins: dict[tuple[int, int], tuple[weakref.ref[Tensor], _Origin]] = {}
        self._last_op: tuple[Ran, str] | None = None

    def part(self, happenings: Sequence[Happening | Folded]) -> Part:
        self._part = part = Part()
        self._made_by: dict[int, _Origin] = {}  # by the ids of arrays, which the happenings keep alive
        changes = [one for one in happenings if type(one) is Changed and one.after.size > MOST_KEPT_WHOLE]
        self._telling = {one.cell: int(np.abs(one.gradient).argmax()) for one in changes if one.gradient is not None}
        for happening in happenings:
            if isinstance(happening, Changed):
                self._add_update(happening)
            elif self.op_count >= self._most_ops or self._room <= part.values.size:
                self.is_cut_short, self._last_op = True, None
            elif isinstance(happening, Ran):
                self._add_op(happening)
            elif isinstance(happening, Derived):
                self._add_links(happening)
            else:
                self._add_fold(happening)
        part.values.measure()
        self._room -= part.values.size
        del self._part  # it holds the step's arrays
        return part

    def _origin(self, tensor: Tensor, run: PlanRun | None) -> _Origin:
        """Where a tensor was made in this step. The name is empty if it was not."""
        found = self._origins.get((run.serial if run else 0, id(tensor)))
        return found[1] if found and found[0]() is tensor else _UNKNOWN

    def _note_origin(self, tensor: Tensor, run: PlanRun | None, origin: _Origin) -> None:
        self._origins[run.serial if run else 0, id(tensor)] = weakref.ref(tensor), origin

    def _eager_name(self, wanted: str, line: SourceLine) -> str:
        occurrence = self._occurrences[wanted, line] = self._occurrences.get((wanted, line), 0) + 1
        return self._names.of_op(wanted, line, occurrence)

    def _names_of(self, ran: Ran) -> tuple[str, str]:
        """The op's own name, and that of the op whose gradient it is part of."""
        call, scope, forward = ran.call, ran.scope, ran.gradient_of
        if type(call) is Operation:
            return scope + call.name, scope + forward.name if forward else ""
        gradient_of = self._origin(forward.outputs[0], None).name.rpartition(":")[0] if forward else ""
        wanted = call.name[:-1] if call.name.endswith("/") else scope + call.name
        if ran.phase == "gradient":
            wanted = f"gradients/{gradient_of}_grad/{wanted}" if gradient_of else f"gradients/{wanted}"
        return self._eager_name(wanted, ran.line), gradient_of

    def _add_op(self, ran: Ran) -> None:
        call, run, table, index = ran.call, ran.run, self._part.values, self.op_count
        name, gradient_of = self._names_of(ran)
        labels, input_dtypes, fields = self._names.described(call, ran.line)
        held = ran.before or ran.inputs
        if call.definition.forwards and not ran.before:
            held = [ran.outputs[0] if type(x) is Cell else x for x in held]
        input_values = [*map(table.position, held, input_dtypes)]
        values = [*map(table.position, ran.outputs, fields["dtypes"] or [""])]
        if call.definition.type in _REARRANGING:
            table.note_rearranged(values[0], input_values[0])

        origins = []
        for position, tensor in enumerate(call.inputs):
            origin = self._origin(tensor, run)
            if origin is _UNKNOWN:
                own_name = f"{name}/{labels[position]}"
                origin = self._from_outside(ran, position, own_name, table.rows[input_values[position]])
            origins.append(origin)
        inputs, input_ops, phases = zip(*origins, strict=True) if origins else ((), (), ())
        phase = phase_of(ran.phase, phases, ran.before is not None and ran.before[0] is not None)
        shapes = []
        for position, (tensor, array) in enumerate(zip(call.outputs, ran.outputs, strict=False)):
            self._made_by[id(array)] = origin = _Origin(f"{name}:{position}", index, phase)
            self._note_origin(tensor, run, origin)
            shapes.append(table.rows[values[position]]["shape"])
        row = {
            **fields, "name": name, "inputs": inputs, "shapes": shapes, "phase": phase, "step": self.step,
            "time": ran.time, "seconds": ran.seconds, "input_labels": labels, "input_values": input_values,
            "values": values, "index": index, "input_ops": input_ops,
        }  # fmt: skip
        # The others are mostly empty, and a reader takes them to be.
        if gradient_of:
            row["gradient_of"] = gradient_of
        if type(call) is Operation and call.control_inputs:
            row["control_inputs"] = [ran.scope + other.name for other in call.control_inputs]
        if ran.device or ran.depth:
            row.update(device=ran.device, depth=ran.depth)
        self.nodes.setdefault(name, row)
        self._part.ops.append(row)
        self._room -= _BYTES_AN_OP + 2 * (len(row["line"]) + len(row["filename"]) + len(name)) + len("".join(inputs))
        self.op_count += 1
        self._last_op = ran, name

    def _from_outside(self, ran: Ran, position: int, own_name: str, value: Row) -> _Origin:
        """An input that no op of this step made becomes a source of the graph."""
        tensor, array = ran.call.inputs[position], ran.inputs[position]
        is_symbolic = isinstance(tensor, SymbolicTensor)
        is_from_outside = not is_symbolic or (tensor.op.type == "Placeholder" and tensor.graph.building_function)
        known = {"shapes": (value["shape"],), "dtypes": (value["dtype"],)}
        if is_from_outside and type(array) is Cell:
            name, line = self._names.of_variable(array), array.line or ran.line
            return self._source({"name": name, "type": "VarHandleOp", **known, **line_fields(line)})
        if is_from_outside and id(array) in self._made_by:  # it crossed the border of a function or a loop
            return self._made_by[id(array)]
        if is_symbolic:  # a constant or a feed
            known = known if len(tensor.op.outputs) == 1 else {}
            node = {**self._names.as_source(tensor.op), "name": ran.scope + tensor.op.name, **known}
            return self._source(node, tensor.value_index)
        name = own_name.replace("[", "_").rstrip("]")
        origin = self._source({"name": name, "type": "Const", "phase": ran.phase, **known, **line_fields(ran.line)})
        if not isinstance(array, np.ndarray) or array.size > 8:  # data, not a number in the line: one node for all uses
            self._note_origin(tensor, None, origin)
        return origin

    def _source(self, node: Row, output: int = 0) -> _Origin:
        name = node["name"]
        if name not in self.nodes:
            self.nodes[name] = node
            self._part.sources.append(node)
            self._room -= _BYTES_AN_OP
        return _Origin(f"{name}:{output}", -1, self.nodes[name].get("phase", "forward"))

    def _add_fold(self, fold: Folded) -> None:
        """One source stands for all the ops, so that the graph still hangs together."""
        first = fold.ops[0]
        name = self._eager_name(f"{'gradients/' * (first.phase == 'gradient')}{first.scope}more_turns", first.line)
        origin, inputs = _Origin(f"{name}:0", -1, first.phase), dict[str, None]()
        for ran in fold.ops:
            inputs.update((self._origin(tensor, ran.run).name, None) for tensor in ran.call.inputs)
            for tensor, array in zip(ran.call.outputs, ran.outputs, strict=False):
                self._note_origin(tensor, ran.run, origin)
                self._made_by[id(array)] = origin
        outside = [tensor for tensor in inputs if tensor not in ("", origin.name)][:_MOST_FOLD_INPUTS]
        self._source({"name": name, "type": FOLD, "inputs": outside, "phase": first.phase, **line_fields(first.line)})
        self._part.folds[name] = f"{fold.turns:,} more turns of a loop, with {len(fold.ops):,} ops, were not kept."

    def _add_links(self, derived: Derived) -> None:
        part, derivation, count = self._part, derived.derivation, len(self._part.links)

        def values(gradients: Sequence[Tensor | None]) -> list[int | None]:
            return [None if x is None else part.values.position_of_gradient(x) for x in map(derived.dense, gradients)]

        for link in derivation.links:
            name, op, _ = self._origin(link.call.outputs[0], derived.run)
            if op >= 0:
                forward = name.rpartition(":")[0]
                part.links.append((forward, values(link.incoming), values(link.results), op, self._walk_count))
        loss, op, _ = self._origin(derivation.targets[0], derived.run) if derivation.targets else _UNKNOWN
        if loss or len(part.links) > count:  # the walk back through a loop's body has neither
            part.walks.append(Walk(loss, op, self.op_count))
            part.loss = loss
            self._walk_count += 1

    def _add_update(self, changed: Changed) -> None:
        table = self._part.values
        gradient = None if changed.gradient is None else table.position_of_gradient(changed.gradient)
        name, ops, given = changed.call.name, tuple[int, ...](), []
        if self._last_op and self._last_op[0].call is changed.call:
            name, ops, given = self._last_op[1], (self.op_count - 1,), list(self._last_op[0].before or ())
        # A large variable's first elements may never learn, as an image's corner does not. Keep one that does.
        if (place := self._telling.get(changed.cell)) is not None:
            for array in (changed.before, changed.after, changed.gradient, *given):
                if isinstance(array, np.ndarray) and array.shape == changed.after.shape and array.dtype.kind == "f":
                    table.pick(array, place)
        variable, before, after = self._names.of_variable(changed.cell), changed.before, changed.after
        values = table.position(before), table.position(after), gradient
        self._part.updates.append((variable, name, *values, changed.gradient_kind, ops))
