"""Describe the nodes of a graph as plain data, and carry that description in a GraphDef for TensorBoard."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from learnflow.api.exports import load_libraries
from learnflow.core.dtypes import DType
from learnflow.core.graph import Graph, Operation
from learnflow.core.op import OPS, Call
from learnflow.core.values.shapes import TensorShape
from learnflow.core.wording.source import SourceLine
from learnflow.recording.model import FOLD, Node, RecordedGraph

_OURS = "_learnflow"  # TensorFlow and TensorBoard pass over attributes that begin with _
_OUR_FIELDS = ("dtypes", "phase", "gradient_of", "filename", "lineno", "line")
LOOP_VARIABLE = "LoopVariable"  # no op, but a box in the picture of a loop
_ONLY_FORWARD = {"forward"}
_DEVICE = "/job:localhost/replica:0/task:0/device:CPU:0"


def meaning_of(op_type: str) -> str:
    """One sentence on what an op does, or "" for one that learnflow does not have."""
    if op_type == LOOP_VARIABLE:
        return "A value that goes round the loop: at first the one that comes in, then what the last turn gave."
    if op_type == FOLD:
        return "Turns of a loop that the recorder left out."
    if op_type not in OPS:
        load_libraries()
    return OPS[op_type].meaning if op_type in OPS else ""


def attr_text(value: Any) -> str | None:
    if isinstance(value, np.ndarray):
        if value.size > 8:
            return None
        # By way of its text, a float32 stays the 1.05 that was written, and does not become 1.0499999523162842.
        return str((value.astype(str).astype(float) if value.dtype.kind == "f" else value).tolist())
    if isinstance(value, DType):
        return value.name
    return str(value) if isinstance(value, (bool, int, float, str, list, tuple, TensorShape)) else None


def call_fields(call: Call, line: SourceLine) -> dict[str, Any]:
    """The fields of a Node that an eager op and a graph's node have in common."""
    dtypes = tuple([output.dtype.base_dtype.name for output in call.outputs])
    fields = {"type": call.definition.type, "dtypes": dtypes, **line_fields(line)}
    if call.attrs:
        fields["attrs"] = {name: text for name, value in call.attrs.items() if (text := attr_text(value)) is not None}
    return fields


def line_fields(line: SourceLine) -> dict[str, Any]:
    return {"filename": line.filename, "lineno": line.lineno, "line": line.text}


def phase_of(declared: str, input_phases: Iterable[str], is_update: bool) -> str:
    """What is done with a gradient, as in `w.assign_sub(0.1 * grad)`, is part of the update."""
    follows_gradient = declared == "forward" and not _ONLY_FORWARD.issuperset(input_phases)
    return "update" if is_update or follows_gradient else declared


def describe_node(node: Operation, phases: Mapping[str, Node] | None = None) -> Node:
    is_update = node.definition.writes and bool(node.inputs) and node.inputs[0].op.initializer is not node
    before = [phases[x.op.name].phase for x in node.inputs if not x.dtype.is_ref] if phases else []
    return Node(
        name=node.name,
        inputs=tuple(x.name for x in node.inputs),
        control_inputs=tuple(other.name for other in node.control_inputs),
        shapes=tuple(output.dims for output in node.outputs),
        phase=phase_of(node.phase, before, is_update),
        gradient_of=node.gradient_of.name if node.gradient_of else "",
        device=node.device,
        **call_fields(node, node.line),
    )


def describe(graph: Graph) -> RecordedGraph:
    nodes: dict[str, Node] = {}
    for node in list(graph.nodes):
        nodes[node.name] = describe_node(node, nodes)
    return RecordedGraph(nodes)


def to_graph_def(graph: RecordedGraph) -> bytes:
    from learnflow.formats.graph_def import PRODUCER, GraphDef, attr_to_proto

    proto = GraphDef(versions={"producer": PRODUCER})
    for node in graph:
        inputs = [name.removesuffix(":0") for name in node.inputs] + [f"^{name}" for name in node.control_inputs]
        added = proto.node.add(name=node.name, op=node.type, input=inputs, device=node.device)
        ours = json.dumps({field: getattr(node, field) for field in _OUR_FIELDS})
        for name, value in (node.attrs | {_OURS: ours}).items():
            added.attr[name].s = value.encode(errors="replace")
        if node.shapes:
            added.attr["_output_shapes"].CopyFrom(attr_to_proto([TensorShape.of(dims) for dims in node.shapes]))
    return proto.SerializeToString()


def from_graph_def(serialized: bytes) -> RecordedGraph:
    """Read a graph of ours, or one that TensorFlow wrote."""
    from learnflow.formats.graph_def import GraphDef

    return RecordedGraph({proto.name: _read_node(proto) for proto in GraphDef.FromString(serialized).node})


def _read_node(proto: Any) -> Node:
    attrs = {name: _read_attr(value) for name, value in sorted(proto.attr.items())}
    if _OURS in attrs:
        ours = json.loads(attrs[_OURS])
    else:  # TensorFlow tells only by its names
        in_gradients = any(part.startswith(("gradients", "gradient_tape")) for part in proto.name.split("/")[:-1])
        dtype = attrs.get("DstT") or attrs.get("dtype")
        ours = {"phase": "gradient" if in_gradients else "update" if "Apply" in proto.op else "forward"}
        ours["dtypes"] = [dtype.name] if isinstance(dtype, DType) else []
    texts = {name: attr_text(value) for name, value in attrs.items() if not name.startswith("_")}
    return Node(
        name=proto.name,
        type=proto.op,
        inputs=tuple(name if ":" in name else f"{name}:0" for name in proto.input if not name.startswith("^")),
        control_inputs=tuple(name[1:] for name in proto.input if name.startswith("^")),
        shapes=tuple(shape.sizes for shape in attrs.get("_output_shapes") or ()),
        device=proto.device,
        attrs={name: text for name, text in texts.items() if text is not None},
        **{**ours, "dtypes": tuple(ours["dtypes"])},
    )


def _read_attr(proto: Any) -> Any:
    from learnflow.formats.graph_def import proto_to_attr
    from learnflow.formats.tensor_proto import proto_to_array

    try:
        return proto_to_array(proto.tensor, most_elements=8) if proto.HasField("tensor") else proto_to_attr(proto)
    except (TypeError, ValueError):
        return None  # too large to be worth showing, or a dtype that learnflow does not have


def to_run_metadata(ops: Iterable[Mapping[str, Any]]) -> bytes:
    """The time that each op of a step took, which TensorBoard shows as "compute time"."""
    from tensorboard.compat.proto.config_pb2 import RunMetadata

    metadata = RunMetadata()
    add = metadata.step_stats.dev_stats.add(device=_DEVICE).node_stats.add
    for op in ops:
        if seconds := op["seconds"]:
            start = int((op["time"] - seconds) * 1e6)
            add(node_name=op["name"], all_start_micros=start, all_end_rel_micros=max(1, round(seconds * 1e6)))
    return metadata.SerializeToString()
