"""What a recorder needs to know about a plan. It is worked out once, so that each run costs next to nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from learnflow.core.executor import Plan
from learnflow.core.graph import Operation
from learnflow.core.graphs.schedule import needed_nodes
from learnflow.core.observer import Derivation
from learnflow.core.op import Call
from learnflow.core.tensor import SymbolicTensor, Tensor
from learnflow.core.values.composite import Composite
from learnflow.ops.arrays.indexed_slices import IndexedSlices

if TYPE_CHECKING:
    from learnflow.recording.observing.routines import Routine

VARIABLE_NODES = ("VariableV2", "VarHandleOp")


class PlanNotes:
    """It holds no reference to its plan, so the two are freed together."""

    def __init__(self, plan: Plan) -> None:
        self.graph = plan.nodes[0].graph if plan.nodes else None
        self.is_one_step = getattr(self.graph, "stands_for_eager_step", False)  # as Keras's traced step is
        self.positions: dict[Call, int] = {step.node: i for i, step in enumerate(plan.steps) if not step.is_read}
        self.variable_slots = [step.outputs[0] for step in plan.steps if step.node.type in VARIABLE_NODES]
        # Each walk of the chain rule that the plan takes, with how many of its steps have run when the walk is done.
        ends = [(self._end_of(derivation), derivation) for derivation in self._derivations(plan)]
        self.derivations = sorted(ends, key=lambda pair: pair[0])
        self.extended = self._with_losses(plan)
        self.reads_own_variable: dict[Call, bool] = {}
        self.gradients: dict[tuple[Call, bool], Tensor | None] = {}  # what applied.py found for each writing node
        self.bytes_a_run: int | None = None
        self.routine: Routine | None = None
        self.may_have_routine = True

    def _derivations(self, plan: Plan) -> Iterator[Derivation]:
        for derivation in self.graph.derivations if self.graph else ():
            # The indices of a sparse gradient tell nothing, as the forward pass has them too.
            if any(id(x.values if isinstance(x, IndexedSlices) else x) in plan.slots for x in derivation.gradients):
                yield derivation

    def _end_of(self, derivation: Derivation) -> int:
        tensors = tensors_in([*derivation.targets, *derivation.gradients])
        return 1 + max((self.positions.get(tensor.op, -1) for tensor in tensors), default=-1)

    def _with_losses(self, plan: Plan) -> Plan | None:
        """sess.run(train) never works out the loss itself, only its gradient. Add it, where that changes nothing."""
        targets = tensors_in([target for _, derivation in self.derivations for target in derivation.targets])
        extra = needed_nodes([target.op for target in targets if target.graph is self.graph], plan.slots)
        if not extra or not all(map(_is_harmless, extra)):
            return None
        position = {node: index for index, node in enumerate(plan.nodes)}
        for node in extra:  # each as early as can be, so that it sees the weights before the update
            position[node] = max((position.get(x.op, -1) for x in node.inputs), default=-1)
        # The sort is stable, so an added node comes right after the last of its inputs.
        return Plan(sorted(position, key=position.__getitem__), plan.feeds, plan.fetches, plan.states)

    @staticmethod
    def cell_outside(plan: Plan, tensor: object) -> object:
        """The cell of a variable that the plan does not use, such as one that gets no gradient."""
        return plan.states.get(tensor.op, {}).get("cell") if isinstance(tensor, SymbolicTensor) else None


def tensors_in(values: Sequence[object]) -> list[SymbolicTensor]:
    parts = (part for value in values for part in (value.components if isinstance(value, Composite) else [value]))
    return [part for part in parts if isinstance(part, SymbolicTensor)]


def _is_harmless(node: Operation) -> bool:
    is_pure = not (node.definition.stateful or node.type == "Placeholder")
    return is_pure or node.type in (*VARIABLE_NODES, "ReadVariableOp")
