"""One kept step in full: each execution of an op, each walk of the chain rule, and each update."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from learnflow.recording.model import ChainLink, Node, OpRecord, RecordedGraph, UpdateDetail, Value, Walk

_AVERAGING = {"ReadVariableOp", "Identity", "Add", "AddV2", "Sub", "Mul", "RealDiv", "Minimum", "Cast"}
_WRITING = re.compile("Assign|Apply|Scatter")


def _initializes(op: OpRecord) -> bool:
    """A variable's first assignment is named after it."""
    return op.type.startswith("Assign") and op.name.startswith(f"{op.inputs[0].rpartition(':')[0]}/")


@dataclass
class StepDetail:
    """An op of a graph may run several times in a step, so links, updates and inputs name an op by its `index`."""

    ops: list[OpRecord] = field(default_factory=list)
    links: list[ChainLink] = field(default_factory=list)
    updates: list[UpdateDetail] = field(default_factory=list)
    sources: dict[str, Node] = field(default_factory=dict)  # variables, constants and feeds: what no op here made
    loss: str = ""  # the name of the tensor that was differentiated; of several, the last
    walks: list[Walk] = field(default_factory=list)
    folds: dict[str, str] = field(default_factory=dict)  # a sentence for each source that stands for turns of a loop
    is_whole: bool = True  # False where the step had more ops than could be kept

    def add_update(self, update: UpdateDetail) -> None:
        """Decay and constraints join the update that they go with. A second gradient makes a second update."""
        at = next((i for i in reversed(range(len(self.updates))) if self.updates[i].variable == update.variable), None)
        if at is None or (self.updates[at].applies_gradient and update.applies_gradient):
            self.updates.append(update)
            return
        first = self.updates[at]
        main = update if update.applies_gradient or (update.gradient and not first.applies_gradient) else first
        self.updates[at] = main._replace(before=first.before, after=update.after, ops=first.ops + update.ops)

    @cached_property
    def at(self) -> dict[int, OpRecord]:
        """The ops by their `index`."""
        return {op.index: op for op in self.ops}

    def ancestors(self, indices: Iterable[int]) -> set[int]:
        """These ops, and those whose results went into them."""
        found, waiting = set(), list(indices)
        while waiting:
            if (index := waiting.pop()) not in found and index in self.at:
                found.add(index)
                waiting += self.at[index].input_ops
        return found

    @cached_property
    def training(self) -> set[int]:
        """The ops that a gradient or an update came from."""
        ends = [link.op for link in self.links] + [index for update in self.updates for index in update.ops]
        found = self.ancestors(ends + [op.index for op in self.ops if op.phase == "gradient"])
        depth = None  # of the loop or branch whose inside this is; it is noted after the ops inside it
        for op in reversed(self.ops):
            if depth is not None and op.depth > depth:
                found.add(op.index)
            else:
                depth = op.depth if op.index in found else None
        return found

    @cached_property
    def evaluation(self) -> set[int]:
        """The ops of a pass through the model that no gradient came from, in a step that trained it."""
        trained = {f"{update.variable}:0" for update in self.updates}
        found: set[int] = set()
        for op in self.ops if self.links else ():
            uses_model = not (trained.isdisjoint(op.inputs) and found.isdisjoint(op.input_ops))
            if uses_model and op.phase == "forward" and op.index not in self.training and not _initializes(op):
                found.add(op.index)
        served = self.ancestors(found - self._averaging) - self.training
        return {index for index in served if self.at[index].phase == "forward"}

    @cached_property
    def _tallies(self) -> set[int]:
        """The assignments that are no part of training: initializing, counting, averaging, restoring."""
        assignments = (op for op in self.ops if op.type.startswith("Assign") and op.index not in self.training)
        return {
            op.index for op in assignments if _initializes(op) or all(x.phase == "forward" for x in self._makers(op))
        }

    @cached_property
    def _averaging(self) -> set[int]:
        """The ops that only copy or average the weights into other variables."""
        ways = (self.ancestors(self.at[index].input_ops) for index in self._tallies)
        return {index for way in ways if all(self.at[x].type in _AVERAGING for x in way) for index in way}

    def _makers(self, op: OpRecord) -> list[OpRecord]:
        return [self.at[index] for index in op.input_ops if index in self.at]

    @cached_property
    def _parts(self) -> dict[int, str]:
        """An op that serves several has the last of these."""
        writes = [op.index for op in self.ops if op.phase == "update" and _WRITING.search(op.type)]
        served = {
            "bookkeeping": self.ancestors(self._tallies),
            "evaluation": self.evaluation,
            "update": self.ancestors(set(writes) - self._tallies),
            "forward": self.ancestors(link.op for link in self.links),
        }
        parts = {index: part for part, indices in served.items() for index in indices}
        for op in self.ops:  # a layer's last op, such as a sigmoid, where the loss takes the logits instead
            layer, makers = op.name.rpartition("/")[0], self._makers(op)
            has_one_input = len(op.inputs) == len(makers) == 1
            if has_one_input and makers[0].name.startswith(f"{layer}/") and parts.get(makers[0].index) == "forward":
                parts[op.index] = "forward"
        around: dict[int, str] = {}  # by depth: the part of the loop or branch, which is noted after its inside
        for op in reversed(self.ops):
            around[op.depth] = parts.setdefault(op.index, around.get(op.depth - 1, "other"))
        return parts

    def part_of(self, op: OpRecord) -> str:
        """What it served: "forward", "gradient", "update", "evaluation", "bookkeeping", or "other"."""
        return self._parts[op.index] if self.links and op.phase != "gradient" else op.phase

    @cached_property
    def executions(self) -> dict[str, list[OpRecord]]:
        """For each name, every time that the op ran. First comes the one that a gradient came from."""
        linked, by_name = {link.op for link in self.links}, defaultdict(list)
        for op in sorted(self.ops, key=lambda op: (op.index not in linked, op.index not in self.training)):
            by_name[op.name].append(op)
        return dict(by_name)

    @property
    def graph(self) -> RecordedGraph:
        """What ran in this step. An op that ran several times is there once."""
        nodes = dict(self.sources)
        for op in self.ops:
            nodes.setdefault(op.name, self.executions[op.name][0])
        return RecordedGraph(nodes)

    @cached_property
    def _values(self) -> dict[str, Value]:
        values: dict[str, Value] = {}
        for name, (op, *_) in self.executions.items():
            values.update((f"{name}:{i}", value) for i, value in enumerate(op.values))
        for op in sorted(self.ops, key=lambda op: op.index not in self.training):
            for tensor, value in zip(op.inputs, op.input_values, strict=False):
                if tensor not in values or (values[tensor].array is None and values[tensor].head is None):
                    values[tensor] = value
        return values

    def value_of(self, tensor_name: str) -> Value | None:
        """The value of a tensor, such as "MatMul:0", in the pass that the gradient came from, or else its first."""
        return self._values.get(tensor_name)
