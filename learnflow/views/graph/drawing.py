"""Draw a folded graph as SVG. Kinds of box and arrow differ in outline and sign as well as in colour."""

from __future__ import annotations

import math
from collections.abc import Mapping, Set
from dataclasses import dataclass, field

from learnflow.core.values.shapes import Dims
from learnflow.recording.model import RecordedGraph
from learnflow.views.graph import layout
from learnflow.views.graph.folding import Connection, Diagram, Part
from learnflow.views.graph.tucking import VARIABLE_TYPES, names_a_value, output_index, producer
from learnflow.views.look import Drawing, escape, shorten, text, text_width

_SIGNS = {"gradient": "∇ ", "update": "↻ "}
_LINE_HEIGHT = 15
_TITLE_SIZE = 15  # for measuring: bold letters are wider
_SHADOW = 4  # a second outline behind a scope shows that there is more inside
# Graphviz's time grows with the rows that arrows cross. Past this many crossings the longest arrows are left out.
_MOST_CROSSINGS = 1200


@dataclass
class Marks:
    """What a view adds to the plain graph. Parts are named by their keys."""

    chosen: str = ""
    faded: Set[str] = frozenset()
    flagged: Set[str] = frozenset()
    captions: Mapping[str, str] = field(default_factory=dict)  # one more line in an op's box


def shape_text(shape: Dims) -> str:
    if shape is None:
        return "?"
    return "(" + ", ".join("?" if size is None else str(size) for size in shape) + ("," * (len(shape) == 1)) + ")"


def kind_of(part: Part) -> str:
    if part.node and part.node.type in VARIABLE_TYPES:
        return "variable"
    is_input = part.node and ((not part.node.inputs and part.node.shapes) or names_a_value(part.node))
    return "input" if is_input and part.phase == "forward" else part.phase


def connection_label(connection: Connection, graph: RecordedGraph) -> str:
    if len(connection.tensors) != 1:
        return f"{len(connection.tensors)} tensors" if connection.tensors else ""
    node, index = graph.nodes[producer(connection.tensors[0])], output_index(connection.tensors[0])
    if index >= len(node.shapes) or node.dtypes[index : index + 1] == ("resource",):
        return ""
    return shape_text(node.shapes[index])


def box_lines(part: Part) -> list[str]:
    """A box's title, and the small lines under it."""
    nodes = list(part.nodes())
    lines = [_SIGNS.get(part.phase, "") + shorten(part.title, 30)]
    if part.node is None:
        lines.append(f"+ {len(nodes)} op{'s' * (len(nodes) > 1)}")
    elif kind_of(part) == "variable":
        lines.append("variable")
    elif part.node.type == "Const":
        value = shorten(part.node.attrs.get("value", ""), 20) * (part.node.shapes != ((),) or part.title.isidentifier())
        lines += filter(None, [value if part.title == "constant" else f"constant {value}".strip()])
    elif names_a_value(part.node):
        lines.append("input")
    elif not part.title.rpartition("/")[2].lower().startswith(part.node.type.lower()):
        lines.append(shorten(part.node.type, 30))
    devices = sorted({node.device for node in nodes} - {""})
    if devices:
        lines.append(f"on {shorten(devices[0], 36)}" if len(devices) == 1 else f"on {len(devices)} devices")
    return lines


def _outline(kind: str, x: float, y: float, width: float, height: float) -> str:
    x, y, width, height = round(x), round(y), round(width), round(height)
    if kind == "update":  # pointed at both ends
        half = height / 2
        return f'<path class="shape" d="M{x + 8} {y}h{width - 16}l8 {half:g}l-8 {half:g}h{16 - width}l-8 {-half:g}z"/>'
    if kind == "input":  # slanted
        return f'<path class="shape" d="M{x + 7} {y}h{width - 7}l-7 {height}h{7 - width}z"/>'
    radius = {"variable": height // 2, "gradient": 0}.get(kind, 5)
    return f'<rect class="shape" x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}"/>'


def _control(action: str, label: str, live: bool) -> str:
    return f' data-action="{escape(action)}" tabindex="0" role="button" aria-label="{escape(label)}"' * live


def _box(part: Part, lines: list[str], place: layout.Rectangle, marks: Marks, live: bool) -> str:
    kind, (x, y, width, height) = kind_of(part), place
    body = ""
    if part.node is None:
        width, height = width - _SHADOW, height - _SHADOW
        body = _outline(kind, x + _SHADOW, y + _SHADOW, width, height)
    body += _outline(kind, x, y, width, height)
    for row, line in enumerate(lines):
        is_caption = row == len(lines) - 1 and part.key in marks.captions
        classes = "name" if row == 0 else "small code" if is_caption else "small soft"
        body += text(x + width / 2, y + 18 + row * _LINE_HEIGHT, line, classes)
    if part.key in marks.flagged:
        body += text(x + width + 8, y + 10, "!", "bad sign")
    states = " chosen" * (part.key == marks.chosen) + " faded" * (part.key in marks.faded)
    action, label = (f"op:{part.key}", part.key) if part.node else (f"open:{part.key}", f"Open {part.title}")
    return f'<g class="part {kind}{states}"{_control(action, label, live)}>{body}</g>'


def _frame_title(part: Part) -> str:
    return f"− {_SIGNS.get(part.phase, '')}{shorten(part.title, 30)}"


def _frame(place: layout.Rectangle) -> str:
    x, y, width, height = (round(number) for number in place)
    return f'<rect class="frame" x="{x}" y="{y}" width="{width}" height="{height}" rx="8"/>'


def _handle(part: Part, place: layout.Rectangle, live: bool) -> str:
    """A frame's title, which lies over any arrow that enters the frame there."""
    x, y, width, _ = (round(number) for number in place)
    title = f'<rect class="handle" x="{x}" y="{y}" width="{width}" height="24"/>'
    title += text(x + 8, y + 17, _frame_title(part), "name halo")
    return f"<g{_control(f'close:{part.key}', f'Fold {part.title}', live)}>{title}</g>"


def _arrow(kind: str, route: layout.Route, classes: str = "") -> str:
    (x, y), (tip_x, tip_y) = route.curve[-1], route.tip
    angle = math.atan2(tip_y - y, tip_x - x)
    corners = [(tip_x - 9 * math.cos(angle + turn), tip_y - 9 * math.sin(angle + turn)) for turn in (-0.42, 0.42)]
    start, *rest = (f"{x:.0f} {y:.0f}" for x, y in route.curve)
    head = "L".join(f"{x:.0f} {y:.0f}" for x, y in (route.tip, *corners))
    return (
        f'<g class="arrow {kind}{classes}"><path class="wire" d="M{start}C{" ".join(rest)}"/>'
        f'<path class="tip" d="M{head}z"/></g>'
    )


def _runs_upward(connection: Connection) -> bool:
    return connection.kind in ("gradient", "update") or connection.tail.phase != "forward"


def _affordable(diagram: Diagram) -> list[Connection]:
    """All the connections, unless laying them out would keep the learner waiting."""
    order = {part: i for i, part in enumerate(diagram.boxes)}
    row = dict.fromkeys(diagram.boxes, 0)
    for tail, head, *_ in sorted(diagram.connections, key=lambda connection: order[connection.head]):
        if order[tail] < order[head]:
            row[head] = max(row[head], row[tail] + 1)
    lengths = {
        connection: max(1, abs(row[connection.head] - row[connection.tail])) for connection in diagram.connections
    }
    kept, crossings = set(), 0
    for connection in sorted(lengths, key=lengths.__getitem__):
        crossings += lengths[connection]
        if crossings <= _MOST_CROSSINGS:
            kept.add(connection)
    return [connection for connection in diagram.connections if connection in kept]


def _beside_others(x: float, y: float, label: str, placed: list[tuple[float, float, str]]) -> tuple[float, float, str]:
    """Graphviz lets the labels of arrows that meet run into each other. The later one moves aside."""
    for other_x, other_y, other in placed:
        room = 0.45 * text_width(label + other, 12) + 2
        if abs(y - other_y) < 12 and abs(x - other_x) < room:
            x = other_x + math.copysign(room, x - other_x)
    return x, y, label


def draw(diagram: Diagram, graph: RecordedGraph, marks: Marks, live: bool) -> Drawing:
    """With `live`, boxes and frames can be clicked and reached with the Tab key."""
    frame_at: dict[Part | None, int] = {part: i for i, part in enumerate(diagram.frames)}
    box_at = {part: i for i, part in enumerate(diagram.boxes)}
    connections = _affordable(diagram)
    labels = [connection_label(connection, graph) for connection in connections]
    all_lines, boxes = [], []
    for part in diagram.boxes:
        lines = box_lines(part)
        width = max(text_width(lines[0], _TITLE_SIZE), *(0.95 * text_width(line, 12) for line in lines)) + 26
        if part.key in marks.captions:  # a fixed room for it, so that nothing moves when the caption changes
            lines, width = [*lines, marks.captions[part.key]], max(width, 136)
        all_lines.append(lines)
        height = 12 + _LINE_HEIGHT * len(lines) + _SHADOW * (part.node is None)
        boxes.append(layout.Box(round(width), height, frame_at.get(part.parent)))
    frames = [
        layout.Frame(round(text_width(_frame_title(part), _TITLE_SIZE)), frame_at.get(part.parent))
        for part in diagram.frames
    ]
    arrows = [
        layout.Arrow(box_at[c.tail], box_at[c.head], round(text_width(label, 12)) + 6, _runs_upward(c))
        for c, label in zip(connections, labels, strict=True)
    ]
    places = layout.lay_out(tuple(boxes), tuple(frames), tuple(arrows))

    body = "".join(map(_frame, places.frames))
    placed: list[tuple[float, float, str]] = []
    for connection, label, route in zip(connections, labels, places.routes, strict=True):
        if route:
            ends = {connection.tail.key, connection.head.key}
            body += _arrow(
                connection.kind, route, " lit" if marks.chosen in ends else " faded" * bool(ends & marks.faded)
            )
            if label and route.label:
                placed.append(_beside_others(route.label[0] + 2, route.label[1] + 4, label, placed))
    body += "".join(_handle(part, place, live) for part, place in zip(diagram.frames, places.frames, strict=True))
    words = "".join(text(*place) for place in placed)
    body += f'<g class="small soft middle halo">{words}</g>'
    for part, lines, place in zip(diagram.boxes, all_lines, places.boxes, strict=True):
        body += _box(part, lines, place, marks, live)
    if left_out := len(diagram.connections) - len(connections):
        note = f"{left_out} long arrows are left out. An op's card lists all its inputs."
        return Drawing(body + text(0, places.height + 22, note, "soft"), max(places.width, 440), places.height + 28)
    return Drawing(body, places.width + 12, places.height + 4)


def legend(diagram: Diagram) -> Drawing:
    """The kinds of box and arrow that this diagram has."""
    kinds = {kind_of(part) for part in diagram.boxes}
    body, x = "", 0.0
    for kind in ("input", "variable", "forward", "gradient", "update"):
        if kind in kinds:
            words = _SIGNS.get(kind, "") + kind.replace("forward", "forward op")
            width = text_width(words, 11) + 22
            body += (
                f'<g class="part {kind}">{_outline(kind, x, 0, width, 20)}{text(x + width / 2, 14, words, "small")}</g>'
            )
            x += width + 8
    for kind, words in (("update", "changes"), ("control", "runs before")):
        if any(connection.kind == kind for connection in diagram.connections):
            body += _arrow(kind, layout.Route([(x, 10), (x, 10), (x + 24, 10), (x + 24, 10)], (x + 32, 10), None))
            body += text(x + 36, 14, words, "small")
            x += 50 + text_width(words, 11)
    return Drawing(body, x, 20)
