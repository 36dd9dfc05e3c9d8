"""Work on the leaves of nested lists, tuples and dicts, whatever their arrangement."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import repeat
from typing import Any

from learnflow.core.kinds import Structure


def is_nested(value: object) -> bool:
    return isinstance(value, (list, tuple, dict))


def flatten(structure: Structure) -> list[Any]:
    """The leaves in order; those of a dict by sorted key."""
    if isinstance(structure, dict):
        structure = [structure[key] for key in sorted(structure)]
    elif not isinstance(structure, (list, tuple)):
        return [structure]
    leaves: list[Any] = []
    for part in structure:
        if isinstance(part, (list, tuple, dict)):
            leaves += flatten(part)
        else:
            leaves.append(part)
    return leaves


def pack_sequence_as(structure: Structure, flat_sequence: Iterable[Any]) -> Structure:
    """The opposite of `flatten`: arrange the leaves as `structure` is arranged."""
    leaves, wanted = list(flat_sequence), len(flatten(structure))
    if len(leaves) != wanted:
        raise ValueError(f"The structure has room for {wanted} values, but {len(leaves)} were given.")
    return rebuild(structure, iter(leaves))


def rebuild(structure: Structure, leaves: Iterator[Any]) -> Structure:
    """Like `pack_sequence_as`, taking as many leaves from an iterator as it needs."""
    if isinstance(structure, (list, tuple)):
        parts = [*map(rebuild, structure, repeat(leaves))]
        if type(structure) is list:
            return parts
        return type(structure)(*parts) if hasattr(structure, "_fields") else type(structure)(parts)
    if isinstance(structure, dict):
        rebuilt = structure.copy()
        for key in sorted(structure):
            rebuilt[key] = rebuild(structure[key], leaves)
        return rebuilt
    return next(leaves)


def map_structure(func: Callable[..., Any], *structures: Structure, check_types: bool = True) -> Structure:
    """Call `func` on the leaves that stand at the same place in each structure."""
    for other in structures[1:]:
        assert_same_structure(structures[0], other, check_types)
    return rebuild(structures[0], iter([func(*leaves) for leaves in zip(*map(flatten, structures), strict=True)]))


def assert_same_structure(nest1: Structure, nest2: Structure, check_types: bool = True) -> None:
    if _outline(nest1, False) != _outline(nest2, False):
        raise ValueError(f"These are not nested in the same way: {_outline(nest1)} and {_outline(nest2)}.")
    if check_types and _outline(nest1) != _outline(nest2):
        raise TypeError(f"These use different containers: {_outline(nest1)} and {_outline(nest2)}.")


def _outline(structure: Structure, with_types: bool = True) -> str:
    if isinstance(structure, Mapping):
        return "{" + ", ".join(f"{key!r}: {_outline(structure[key], with_types)}" for key in sorted(structure)) + "}"
    if not is_nested(structure):
        return "."
    inside = ", ".join(_outline(part, with_types) for part in structure)
    return f"({inside})" if with_types and isinstance(structure, tuple) else f"[{inside}]"
