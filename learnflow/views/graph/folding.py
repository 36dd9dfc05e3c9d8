"""Fold a graph: a tree of scopes, and the boxes and arrows that show when some of them are open."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from learnflow.recording.model import Node, RecordedGraph
from learnflow.views.graph.tucking import VARIABLE_TYPES, consumers_in, producer, scopes_of, tuck

_MOST_SIDE_BY_SIDE = 40  # a scope with more parts than this is cut into stretches
_MOST_STRETCHES = 16
_DEEPEST = 12
_CHANGING_TYPES = ("Apply", "Assign", "Scatter", "ResourceApply", "ResourceScatter", "ResourceSparse", "SparseApply")


@dataclass(eq=False)
class Part:
    """One op, or a scope of parts."""

    key: str  # an op's name, or for a scope something that ends in /
    title: str
    phase: str
    node: Node | None = None
    children: list[Part] = field(default_factory=list)
    parent: Part | None = None

    def nodes(self) -> Iterator[Node]:
        if self.node:
            yield self.node
        for child in self.children:
            yield from child.nodes()

    def ancestors(self) -> Iterator[Part]:
        """The scopes around it, from the inside out."""
        scope = self.parent
        while scope and scope.parent:
            yield scope
            scope = scope.parent


class Connection(NamedTuple):
    tail: Part
    head: Part
    kind: str  # "forward", "gradient", "update" or "control"
    tensors: tuple[str, ...]


class Diagram(NamedTuple):
    boxes: list[Part]
    frames: list[Part]  # the open scopes, outer ones first
    connections: list[Connection]


class Outline:
    """A graph as a tree of parts. Unless `every_op` is set, the tucked ops are not in it."""

    def __init__(
        self, graph: RecordedGraph, every_op: bool = False, number_in: Callable[[Node], str] = lambda _: "",
        evaluation: Set[str] = frozenset(),
    ) -> None:  # fmt: skip
        self.graph, self.every_op, self._number_in, self._evaluation = graph, every_op, number_in, evaluation
        self.tucked = {} if every_op else tuck(graph)
        self._consumers = consumers_in(graph)
        self.root = Part("/", "", "forward")
        self.parts: dict[str, Part] = {}
        shown = [node for node in graph if node.name not in self.tucked]
        self._scope_names = {scope for node in shown if node.phase == "forward" for scope in self._scopes_of(node)}
        self._busy_scopes = {node.name.partition("/")[0] for node in shown if node.inputs and node.phase == "forward"}
        for node in shown:
            self._add(node)
        self.parts = {}
        self._tidy(self.root)
        self._wires = list(self._find_wires(shown))

    def _scopes_of(self, node: Node) -> list[str]:
        """The constant "matmul/a" is named after the op that uses it, but stands beside that op, not inside it."""
        scopes = list(scopes_of(node.name))
        return scopes[:-1] if self._is_operand(node) else scopes

    def _is_operand(self, node: Node) -> bool:
        scope = node.name.rpartition("/")[0]
        return node.type == "Const" and any(user.name == scope for user in self._consumers[node.name])

    def _title_of(self, node: Node) -> str:
        """The 3 in w * 3 is called "mul/y", but the learner never called it y, and may have another y."""
        if self._is_operand(node) and not self.every_op:
            return self._number_in(node) or "constant"
        return node.name.rpartition("/")[2]

    def _users_of(self, variable: Node) -> list[Node]:
        users = self._consumers[variable.name]
        users = [*users, *(u for read in users if read.name in self.tucked for u in self._consumers[read.name])]
        return [user for user in users if user.name not in self.tucked]

    def _keeper_of(self, node: Node) -> list[str]:
        """The scopes of the ops that keep a tally in this variable, such as a metric's total or dropout's seed.

        Or the model around a weight's layer: a functional model's "dense/kernel" is used in "functional/dense".
        """
        if node.type not in VARIABLE_TYPES or "/" not in node.name or node.name.partition("/")[0] in self._busy_scopes:
            return []
        users = self._users_of(node)
        keepers = [user for user in users if user.phase == "forward"]
        if not keepers:  # a metric may keep a count that it never reads
            keepers = [user for user in users if user.name.partition("/")[0] in self._busy_scopes]
        paths = [list(scopes_of(user.name)) for user in keepers]
        shared, own = [scopes[0] for scopes in zip(*paths, strict=False) if len(set(scopes)) == 1], node.name
        for depth, scope in enumerate(shared):
            if scope.endswith(f"/{own.partition('/')[0]}"):
                return shared[:depth]
        is_tally = any(user.type.startswith("Assign") for user in users)
        return shared if is_tally and not any("Apply" in user.type for user in users) else []

    def _keeps_a_tally(self, node: Node) -> bool:
        """Drawn in the update, a metric's counting would look like something that the optimizer does."""
        if not (node.type.startswith("Assign") and node.inputs):
            return False
        variable = self.graph.nodes.get(producer(node.inputs[0]))
        keeper = self._keeper_of(variable) if variable else []
        return bool(keeper) and node.name.startswith(f"{keeper[-1]}/")

    def _phase_of(self, node: Node) -> str:
        """A variable that only the optimizer uses, such as a momentum, belongs to the update."""
        if node.type not in VARIABLE_TYPES:
            return "forward" if self._keeps_a_tally(node) else node.phase
        users = self._users_of(node)
        is_trained = any(
            user.inputs and producer(user.inputs[0]) == node.name and "Apply" in user.type for user in users
        )
        is_alone = not any(other.phase == "forward" and other.inputs for other in self.graph)
        only_updated = users and all(self._phase_of(user) == "update" for user in users)
        return "update" if only_updated and not is_trained and not is_alone else "forward"

    def _add(self, node: Node) -> None:
        phase = self._phase_of(node)
        if phase == "gradient":  # arranged as the forward ops are, whatever their own names
            owner = node.gradient_of
            path = [("gradient://", "gradients")]
            path += [(f"gradient://{scope}/", scope.rpartition("/")[2]) for scope in scopes_of(f"{owner}/") if owner]
        else:
            scopes = [*self._scopes_of(node), *[node.name] * (node.name in self._scope_names and phase == "forward")]
            if phase == "forward" and (keeper := self._keeper_of(node)):
                scopes = [*keeper, *(f"{keeper[-1]}/{scope}" for scope in scopes)]
            path = [("update://", "update")] if phase == "update" else []
            path = [("evaluation://", "evaluation")] if node.name in self._evaluation else path
            prefix = path[0][0] if path else ""
            path += [(f"{prefix}{scope}/", scope.rpartition("/")[2]) for scope in scopes]
        parent = self.root
        for key, title in path[:_DEEPEST]:
            if key not in self.parts:
                self.parts[key] = Part(key, title, phase)
                parent.children.append(self.parts[key])
            parent = self.parts[key]
        parent.children.append(Part(node.name, self._title_of(node), phase, node))

    def _tidy(self, scope: Part) -> None:
        """Drop the scopes that hold just one part, cut the crowded ones, and tell each part its parent."""
        scope.children = [_unwrapped(child) for child in scope.children]
        own = [child for child in scope.children if child.phase == scope.phase]
        if len(own) > _MOST_SIDE_BY_SIDE:
            size = max(_MOST_SIDE_BY_SIDE // 2, math.ceil(len(own) / _MOST_STRETCHES))
            stretches = [own[start : start + size] for start in range(0, len(own), size)]
            scope.children = [
                Part(f"{scope.key}{i}…/", f"{parts[0].title} … {parts[-1].title}", scope.phase, children=parts)
                if len(parts) > 1
                else parts[0]
                for i, parts in enumerate(stretches)
            ] + [child for child in scope.children if child.phase != scope.phase]
        for child in scope.children:
            child.parent, self.parts[child.key] = scope, child
            self._tidy(child)

    def part_of(self, name: str) -> Part | None:
        """The part that stands for an op."""
        return self.parts.get(self.tucked.get(name) or name)

    def _find_wires(self, shown: list[Node]) -> Iterator[Connection]:
        first_gradient_op: dict[str, Part] = {}
        for node in shown:
            head = self.parts[node.name]
            if node.phase == "gradient":
                first_gradient_op.setdefault(node.gradient_of, head)
            for position, tensor in enumerate(node.inputs):
                tail = self.part_of(producer(tensor))
                if tail is None or tail.node is None:
                    continue
                if position == 0 and tail.node.type in VARIABLE_TYPES and node.type.startswith(_CHANGING_TYPES):
                    yield Connection(head, tail, "update", ())
                # Gradient ops read nearly every forward value. Those arrows would bury the rest.
                elif self.every_op or (tail.phase, head.phase) != ("forward", "gradient"):
                    yield Connection(tail, head, "gradient" if tail.phase == "gradient" else "forward", (tensor,))
            for name in node.control_inputs:
                if tail := self.part_of(name):
                    yield Connection(tail, head, "control", ())
        if not self.every_op:
            yield from self._starts_of_gradients(first_gradient_op)

    def _starts_of_gradients(self, first_gradient_op: dict[str, Part]) -> Iterator[Connection]:
        """An arrow from each loss: a differentiated op that feeds no other such op."""
        upstream: set[str] = set()
        for node in reversed(self.graph.nodes.values()):
            if node.name in upstream or node.name in first_gradient_op:
                upstream.update(map(producer, node.inputs))
        for name, head in first_gradient_op.items():
            if name in upstream:
                continue
            for _ in range(_DEEPEST):  # a sum passes its gradient on unchanged, and so has no gradient op
                users = [user for user in self._consumers[name] if user.phase == "forward"]
                name = users[0].name if len(users) == 1 and users[0].type.startswith("Add") else name
            if tail := self.parts.get(name):
                yield Connection(tail, head, "gradient", ())

    def first_opened(self) -> set[str]:
        """Every scope is folded at first, but for one that would be all there is to see."""
        opened, scope = set(), self.root
        while len(forward := [x for x in scope.children if x.phase == "forward" and x.key != "evaluation://"]) == 1:
            scope = forward[0]
            opened.add(scope.key)
        return opened

    def in_running_order(self, scope: Part) -> None:
        """Weights exist before anything runs, which would put every layer that has some first."""
        last = {name: position for position, name in enumerate(self.graph.nodes)}
        scope.children.sort(key=lambda part: max(last[node.name] for node in part.nodes()))

    def fold(self, opened: Set[str]) -> Diagram:
        diagram = Diagram([], [], [])
        box_of: dict[str, Part] = {}

        def visit(scope: Part) -> None:
            for part in scope.children:
                if part.children and part.key in opened:
                    diagram.frames.append(part)
                    visit(part)
                else:
                    diagram.boxes.append(part)
                    box_of.update((node.name, part) for node in part.nodes())

        visit(self.root)
        bundles: dict[tuple[Part, Part, str], dict[str, None]] = defaultdict(dict)
        for wire in self._wires:
            tail, head = box_of[wire.tail.key], box_of[wire.head.key]
            if tail is not head:
                bundles[tail, head, wire.kind].update(dict.fromkeys(wire.tensors))
        for (tail, head, kind), tensors in bundles.items():
            says_nothing_new = kind == "control" and (tail, head, "gradient") in bundles
            if not says_nothing_new and not (kind == "forward" and (head, tail, "update") in bundles):
                diagram.connections.append(Connection(tail, head, kind, tuple(tensors)))
        return diagram


def _unwrapped(part: Part) -> Part:
    """A scope around a single part is only a longer name for it."""
    while len(part.children) == 1:
        inner = part.children[0]
        if part.key.endswith("://"):  # "gradients", "update" and "evaluation" keep their plain titles
            if inner.node:
                break
            part.children = inner.children
            continue
        inner.title = part.title if inner.title == part.title else f"{part.title}/{inner.title}"
        part = inner
    return part
