"""Find the ops that a beginner need not see: axes and other small constants, variable reads, and set-up."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from learnflow.core.op import OPS
from learnflow.recording.model import Node, RecordedGraph

VARIABLE_TYPES = {"VariableV2", "Variable", "VarHandleOp"}
_SAVING_TYPES = {"SaveV2", "RestoreV2"}
_FEW_NODES = 16  # in a graph this small, a constant is part of the story


def producer(tensor_name: str) -> str:
    """The node that makes a tensor: "dense/MatMul" for "dense/MatMul:0"."""
    name, _, index = tensor_name.rpartition(":")
    return name if name and index.isdigit() else tensor_name


def output_index(tensor_name: str) -> int:
    return int(tensor_name[len(producer(tensor_name)) + 1 :] or 0)


def scopes_of(name: str) -> Iterator[str]:
    """The scopes around a name, from the outside in: "a" and "a/b" for "a/b/c"."""
    return (name[: slash.start()] for slash in re.finditer("/", name))


def consumers_in(graph: RecordedGraph) -> dict[str, list[Node]]:
    consumers = defaultdict(list)
    for node in graph:
        for name in (*map(producer, node.inputs), *node.control_inputs):
            consumers[name].append(node)
    return consumers


def names_a_value(node: Node) -> bool:
    """Whether this is tf.identity(value, name=...), which is how lf.show names a function's arguments."""
    return node.type == "Identity" and node.inputs == (f"{node.name}/input:0",)


def tuck(graph: RecordedGraph) -> dict[str, str | None]:
    """For each op that gets no box: the variable that stands for it, or None where nothing does."""
    variables = {node.name for node in graph if node.type in VARIABLE_TYPES}
    consumers = consumers_in(graph)
    savers = {node.name.partition("/")[0] for node in graph if node.type in _SAVING_TYPES and "/" in node.name}
    is_small = sum(node.phase == "forward" for node in graph) <= _FEW_NODES
    tucked: dict[str, str | None] = {}
    for node in graph:
        source = producer(node.inputs[0]) if node.inputs else ""
        owner = max((scope for scope in scopes_of(node.name) if scope in variables), default=None)
        if node.name.partition("/")[0] in savers:
            tucked[node.name] = None
        elif owner and node.phase in ("forward", graph.nodes[owner].phase) and node.name not in variables:
            tucked[node.name] = owner
        elif node.type in ("ReadVariableOp", "Identity") and source in variables and not node.control_inputs:
            tucked[node.name] = source
        elif node.type == "Const" and _is_a_setting(node, consumers[node.name], is_small):
            tucked[node.name] = None

    # What only serves tucked ops, such as the random first value of a variable, goes with them.
    for node in reversed(graph.nodes.values()):
        users = consumers[node.name]
        if node.name in tucked or node.name in variables:
            continue
        only_gathers = node.type == "NoOp" and node.control_inputs and all(x in tucked for x in node.control_inputs)
        is_a_first_value = not users and "/Initializer/" in node.name  # an eager variable takes it without an op
        if only_gathers or is_a_first_value or (users and all(user.name in tucked for user in users)):
            tucked[node.name] = None
    return tucked


def _is_a_setting(constant: Node, users: list[Node], graph_is_small: bool) -> bool:
    """Whether a constant tells an op how to work, as an axis or a rate does, rather than being data or named."""
    if not users:
        return False
    if all(user.phase != "forward" or names_a_value(user) for user in users):
        return True
    shape = constant.shapes[0] if constant.shapes else None
    holds_axes = shape is not None and len(shape) <= 1 and constant.dtypes[:1] in (("int32",), ("int64",))
    holds_axes = holds_axes and (not shape or (shape[0] or 0) <= 6)
    if not (holds_axes or shape == ()):
        return False
    made_for_its_user = any(constant.name.startswith(f"{user.name}/") for user in users)
    is_unnamed = made_for_its_user or re.fullmatch(r"(.*/)?Const(_\d+)?", constant.name) is not None
    is_an_operand = any(user.type in OPS and OPS[user.type].elementwise for user in users)
    comes_first = all(producer(user.inputs[0]) == constant.name for user in users if user.inputs)
    return is_unnamed and not (graph_is_small and (is_an_operand or not holds_axes or comes_first))
