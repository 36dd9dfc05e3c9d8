"""The stepper's upper level: which ops make up a layer, and what goes into and out of one as a whole."""

from __future__ import annotations

from collections.abc import Sequence

from learnflow.recording.model import ChainLink, OpRecord, Value
from learnflow.recording.steps import StepDetail
from learnflow.views.graph.cards import Card, Row, Section, Term, pictured, value_from
from learnflow.views.graph.facts import Facts
from learnflow.views.graph.tucking import producer

_MOST_TERMS = 4


def layers_of(detail: StepDetail, names: Sequence[str]) -> dict[str, str]:
    """A layer is a scope that uses trained variables, or one beside such a scope. One alone does not count."""
    trained, owners = {update.variable for update in detail.updates}, set()
    for op in detail.ops:
        for variable in trained.intersection(map(producer, op.inputs)) if op.phase == "forward" else ():
            scopes, own = op.name.split("/")[:-1], variable.split("/")[-2:-1]
            if own and own[0] in scopes:  # it may be read deeper down, as in batch_normalization/batchnorm
                scopes = scopes[: len(scopes) - scopes[::-1].index(own[0])]
            elif op.type == "ReadVariableOp" and "/".join(scopes) in detail.executions:  # named after its user
                scopes = scopes[:-1]
            owners.add(tuple(scopes))
    owners -= {()}
    around = {scopes[:count] for scopes in owners for count in range(len(scopes))}
    layers = {}
    for name in names if len(owners) > 1 else ():
        path = tuple(name.split("/")[:-1])
        if own_path := next((path[:n] for n in range(1, len(path) + 1) if path[:n] not in around), None):
            layers[name] = "/".join(own_path)
    return layers


def _is_like_a_batch(value: Value, first: OpRecord) -> bool:
    """An eager batch is named after the op that takes it, as the layer's own constants are."""
    if not first.input_values:
        return False
    batch = first.input_values[0]
    return value is batch or (bool(value.shape) and (value.dtype, value.shape[:1]) == (batch.dtype, batch.shape[:1]))


def layer_card(facts: Facts, layer: str, parts: Sequence[object]) -> Card:
    """`parts` are the layer's ops on the way forward, or their links on the way back."""
    links, at = [part for part in parts if isinstance(part, ChainLink)], facts.detail.at
    ops = [at[link.op] for link in links] or [part for part in parts if isinstance(part, OpRecord)]
    kinds = [op.type for op in ops]
    through = ", ".join(kinds[:8]) + f" and {len(kinds) - 8} more" * (len(kinds) > 8)
    sentence = f"{'Back through' if links else 'It runs'} {through}. Press Ops to take them one at a time."
    warnings = list(dict.fromkeys(warning for op in ops for warning in facts.warnings(op)))
    card = Card(f"{'Backward' if links else 'Forward'}: {layer}", sentence, ops[0], warnings=warnings)
    inside, trained = {op.index for op in ops}, {update.variable for update in facts.detail.updates}
    # What comes from outside, by its name: each value, or on the way back each part of its gradient.
    data: dict[str, list[Value]] = {}
    weights: dict[str, list[Value]] = {}
    elsewhere, shared = _fed_by_others(facts, links, inside), dict[str, None]()
    for op, values in zip(ops, [link.results for link in links] or [op.input_values for op in ops], strict=True):
        for position, value in enumerate(values):
            if value is None or op.input_ops[position] in inside:
                continue
            name = _source(facts, op, position)
            if any(
                name == other and (name in trained or maker == op.input_ops[position]) for other, maker in elsewhere
            ):
                shared[_short(name)] = None
            if name in trained:
                weights.setdefault(name.rpartition("/")[2], []).append(value)
            elif links or (value.shape and not name.startswith(f"{layer}/")) or _is_like_a_batch(value, ops[0]):
                data.setdefault(name, []).append(value)
    last = ops[0] if links else ops[-1]
    if links:
        arrived = [Term("gradient for its output", pictured(value)) for value in links[0].incoming if value][:1]
        passed = _terms(data, is_sum=True, lead="gradient for ")
        card.sections = [Section("Gradients", [[*arrived, *["→"] * bool(arrived and passed), *passed]])]
        card.sections[0].note = "Nothing before it is trained, so no gradient goes further back." * (not passed)
    else:
        outputs = [Term("output", value) for value in last.values[:1]]
        card.sections = [Section("Values", [[*_terms(data), "→", *outputs]], facts.which_pass(last))]
    if weights:
        card.sections.append(
            Section("Gradients for its weights" if links else "Weights", [_terms(weights, bool(links))])
        )
    if shared:
        card.sentence += (
            f" Other ops use {', '.join(list(shared)[:_MOST_TERMS])} too, so this is only one part of "
            f"{'its gradient' if len(shared) == 1 else 'their gradients'}. The parts are added up."
        )
    return card


def _fed_by_others(facts: Facts, links: Sequence[ChainLink], inside: set[int]) -> set[tuple[str, int | None]]:
    """What else this walk back gives gradients to, as a residual path does: each name, and the op that made it."""
    at = facts.detail.at
    return {
        (_source(facts, at[link.op], position), at[link.op].input_ops[position])
        for link in (facts.detail.links if links else ())
        if link.walk == links[0].walk and link.op in at and link.op not in inside
        for position, result in enumerate(link.results[: len(at[link.op].inputs)])
        if result is not None and at[link.op].type != "ReadVariableOp" and not at[link.op].name.endswith("/read")
    }


def _short(name: str) -> str:
    return "/".join(name.split("/")[-2:])


def _source(facts: Facts, op: OpRecord, position: int) -> str:
    name = producer(op.inputs[position])
    read = facts.detail.at.get(op.input_ops[position])
    is_read = read and read.inputs and (read.type == "ReadVariableOp" or read.name.endswith("/read"))
    return producer(read.inputs[0]) if read and is_read else name


def _terms(named: dict[str, list[Value]], is_sum: bool = False, lead: str = "") -> Row:
    """What is used twice gets a gradient from each use. Those are added up if they were kept whole."""
    row: Row = []
    for name, values in list(named.items())[:_MOST_TERMS]:
        label, arrays = lead + _short(name), [x.array for x in values if x.array is not None]
        if not is_sum or len(values) == 1:
            row.append(Term(label, pictured(values[0]) if is_sum else values[0]))
        elif len(arrays) == len(values) and len({array.shape for array in arrays}) == 1:
            row.append(Term(label, pictured(value_from(sum(arrays[1:], arrays[0])))))
        else:
            row.append(Term(label, f"the sum of {len(values)} parts, which Ops shows"))
    return row + [f"and {len(named) - _MOST_TERMS} more"] * (len(named) > _MOST_TERMS)
