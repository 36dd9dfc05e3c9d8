"""Our own entries in an event file: summaries under the plugin name "learnflow". docs/log-format.md describes them."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from tensorboard.compat.proto.summary_pb2 import Summary

from learnflow.core.dtypes import as_dtype, string
from learnflow.recording.detailing import Part
from learnflow.recording.model import (
    ChainLink,
    Diagnosis,
    Evidence,
    LayerState,
    Mistake,
    Node,
    OpRecord,
    Sketch,
    UpdateDetail,
    Value,
    Walk,
)
from learnflow.recording.steps import StepDetail
from learnflow.recording.values import statistics_of

PLUGIN, VERSION = "learnflow", 3
START, OPS, MISTAKE, NOTE, LAYERS = (f"{PLUGIN}/{kind}" for kind in ("start", "ops", "mistake", "note", "layers"))
_json_of = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class NewerLogError(ValueError):
    """The log was written in a format that this release does not know."""


def entry(tag: str, document: object, blob: bytes = b"") -> Summary:
    """A Summary that holds a JSON document and the raw bytes that it points into."""
    tensor = {
        "dtype": string.as_datatype_enum,
        "tensor_shape": {"dim": [{"size": 2}]},
        "string_val": [_json_of(document).encode(), blob],
    }
    metadata = {"plugin_data": {"plugin_name": PLUGIN, "content": b"%d" % VERSION}}
    return Summary(value=[{"tag": tag, "metadata": metadata, "tensor": tensor}])


def check_version(value: Summary.Value, file_name: str) -> None:
    version = int(value.metadata.plugin_data.content)
    if version > VERSION:
        raise NewerLogError(
            f"{file_name} is a learnflow log of format version {version}, "
            f"and this release reads up to version {VERSION}. "
            "Upgrade learnflow to open it."
        )


def encode_mistake(mistake: Mistake) -> Summary:
    return entry(MISTAKE, mistake._asdict() | ({"diagnosis": vars(mistake)} if isinstance(mistake, Diagnosis) else {}))


def decode_mistake(document: bytes) -> Mistake:
    fields = json.loads(document)
    if (more := fields.pop("diagnosis", None)) is None:
        return Mistake(**fields)
    title, x_name, lines, log = more["evidence"]
    lines = [(str(label), *np.array([xs, ys], float).reshape(2, -1).tolist()) for label, xs, ys in lines]
    evidence = Evidence(str(title), str(x_name), lines, bool(log))
    return Diagnosis(**fields).with_details(str(more["layer"]), str(more["fix"]), dict(more["numbers"]), evidence)


def decode_layers(document: bytes, step: int) -> list[LayerState]:
    rows = json.loads(document)
    return [LayerState(step, int(at), str(name), str(kind), *map(float, rest)) for at, name, kind, *rest in rows]


def encode_part(part: Part) -> Summary:
    return entry(OPS, vars(part) | {"values": part.values.rows}, bytes(part.values.blob))


def _value(row: dict[str, Any], blob: bytes) -> Value:
    dtype, shape = str(row["dtype"]), tuple(map(int, row["shape"]))
    if "texts" in row:
        kept = np.array([text.encode("latin-1") for text in row["texts"]], object)
    elif "bytes" in row:
        start, length = row["bytes"]
        kept = np.frombuffer(blob[start : start + length], as_dtype(dtype).numpy_dtype)
    else:
        return Value(dtype, shape, None)
    if "statistics" in row:
        value = replace(Value(dtype, shape, None, kept, *row["statistics"]), picked=dict(row.get("picked", ())))
        if "sketch" not in row:
            return value
        start, rows, columns, largest, is_of_first = row["sketch"]
        cells = np.frombuffer(blob[start : start + rows * columns], np.int8).reshape(rows, columns)
        return replace(value, sketch=Sketch(cells, float(largest), bool(is_of_first)))
    return Value(dtype, shape, kept.reshape(shape), None, *statistics_of(kept))


def _tuples(fields: Any) -> Any:
    """JSON has only lists."""
    if isinstance(fields, list):
        return tuple(map(_tuples, fields))
    return {name: _tuples(value) for name, value in fields.items()} if isinstance(fields, dict) else fields


def decode_detail(document_text: bytes, blob: bytes, step: int, into: StepDetail) -> None:
    """A long step is written in several parts, and each adds to the same detail."""
    document = json.loads(document_text)
    table = [_value(row, blob) for row in document["values"]]

    def values(positions: Iterable[int | None]) -> Any:
        return tuple(None if position is None else table[position] for position in positions)

    for row in document["ops"]:
        into.ops.append(OpRecord(**_tuples(row) | {name: values(row[name]) for name in ("input_values", "values")}))
    into.sources.update((row["name"], Node(**_tuples(row))) for row in document["sources"])
    for name, incoming, results, *where in document["links"]:
        into.links.append(ChainLink(step, name, values(incoming), values(results), *where))
    for variable, op, *rest in document["updates"]:
        into.add_update(UpdateDetail(step, variable, op, *values(rest[:3]), *_tuples(rest[3:])))
    into.loss = document["loss"] or into.loss
    into.walks += [Walk(*row) for row in document.get("walks", ())]
    into.is_whole &= document.get("is_whole", True)
    into.folds.update(document.get("folds", {}))


def upgraded(detail: StepDetail) -> StepDetail:
    """Version 1 knew an op only by its name. Work out from the order of the ops which execution is meant."""
    if not detail.ops or detail.ops[0].index >= 0:
        return detail
    ops: list[OpRecord] = []
    latest: dict[str, int] = {}
    before_gradients: defaultdict[str, list[int]] = defaultdict(list)  # the executions that a gradient op followed
    fresh: dict[str, int] = {}
    for index, op in enumerate(detail.ops):
        makers = tuple(latest.get(tensor.rpartition(":")[0], -1) for tensor in op.inputs)
        ops.append(replace(op, index=index, input_ops=makers))
        latest[op.name] = fresh[op.name] = index
        while op.phase == "gradient" and fresh:
            name, execution = fresh.popitem()
            before_gradients[name].append(execution)
    links, walked = [], Counter[str]()
    for link in detail.links:
        executions = before_gradients[link.name] or [latest.get(link.name, -1)]
        links.append(link._replace(op=executions[min(walked[link.name], len(executions) - 1)], walk=walked[link.name]))
        walked[link.name] += 1
    end = max((op.index + 1 for op in ops if op.phase == "gradient"), default=len(ops))
    firsts = [next(link for link in links if link.walk == walk) for walk in range(max(walked.values(), default=0))]
    walks = [Walk(detail.loss, link.op, end) for link in firsts]
    updates = [
        update._replace(gradient_kind="presumed" * bool(update.gradient), ops=(latest.get(update.op, -1),))
        for update in detail.updates
    ]
    return StepDetail(ops, links, updates, detail.sources, detail.loss, walks)
