"""Where the program is, and whether it has gone round a loop between two places. Python's call stack tells."""

from __future__ import annotations

import dis
import sys
from functools import cached_property, lru_cache
from types import CodeType, FrameType
from typing import NamedTuple

from learnflow.core.wording.source import SourceLine, is_ours

_JUMPS = {*dis.hasjrel, *dis.hasjabs}
_DEAD_ENDS = {"JUMP_FORWARD", "JUMP_BACKWARD", "RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS", "RERAISE"}

_source_line = lru_cache(maxsize=4096)(SourceLine)


class _OurFiles(dict[str, bool]):
    """It is asked several times for each op, and a plain dict answers quickest."""

    def __missing__(self, filename: str) -> bool:
        return self.setdefault(filename, is_ours(filename))


_is_ours = _OurFiles()

# One line may hold several calls. They are ordered by where they end and then from the inside out, as they are made.
Position = tuple[int, int, int, int]
Spot = tuple[CodeType, Position]  # a function, and a position in it
Place = list[Spot]  # one for each call that is under way, from the outermost in


class _Function:
    def __init__(self, code: CodeType) -> None:
        self._code = code
        self.spots = [
            (code, (line or 0, last_line or 0, end or 0, -(start or 0)))
            for line, last_line, start, end in code.co_positions()
        ]

    @cached_property
    def flow(self) -> _Flow:
        return _Flow(self._code, self.spots)


_functions: dict[int, _Function] = {}  # by the id of its code, as hashing that would read all of it
_MOST_FUNCTIONS = 512


def _function(code: CodeType) -> _Function:
    if (known := _functions.get(id(code))) is None:
        if len(_functions) >= _MOST_FUNCTIONS:
            _functions.clear()
        known = _functions[id(code)] = _Function(code)
    return known


def spot_of(frame: FrameType) -> Spot:
    return _function(frame.f_code).spots[frame.f_lasti // 2]  # an instruction is two bytes


def here(start: Spot, frames_up: int) -> Place:
    """The calls from the one that has `start`, where the recording began, or from the top of a script or cell."""
    frame: FrameType | None = sys._getframe(frames_up + 1)
    outermost, place = start[0], []
    while frame is not None:
        code = frame.f_code
        place.append(spot_of(frame))
        frame = None if code is outermost or code.co_name == "<module>" else frame.f_back
    place.reverse()
    return place


def learner_line() -> SourceLine:
    """The same as the engine's, for a caller who asks at every op: one line is always the same object."""
    frame = sys._getframe(4)  # the calls before it are always ours, and looking at one is dear
    while _is_ours[(filename := frame.f_code.co_filename)] and (outer := frame.f_back):
        frame = outer
    return _source_line(filename, frame.f_lineno)


def statement(place: Place) -> tuple[tuple[str, Position], ...]:
    """The learner's part of a place. Our own part varies with what has been cached or traced."""
    return tuple([(code.co_filename, position) for code, position in place if not _is_ours[code.co_filename]])


def _shared(first: Place, second: Place) -> int:
    count, most = 0, min(len(first), len(second))
    while count < most and first[count][0] is second[count][0] and first[count][1] == second[count][1]:
        count += 1
    return count


def _fork(first: Place, second: Place) -> tuple[CodeType, Position, Position] | None:
    """The function in which two places part, with the position of each. None if they do not part in one."""
    at = _shared(first, second)
    if at < min(len(first), len(second)) and first[at][0] is second[at][0]:
        return *first[at], second[at][1]
    return None


def is_further_on(first: Place, second: Place) -> bool:
    """Whether the second place stands after the first in the program's text."""
    fork = _fork(first, second)
    return fork is not None and fork[1] < fork[2]


def _leads_to(first: Place, second: Place) -> bool:
    """Whether the program can get from the first place to the second without going round a loop."""
    if (fork := _fork(first, second)) is None:
        return True
    code, one, other = fork
    return other in _function(code).flow.after(one)


def is_past(last: Place, place: Place, following: Place) -> bool:
    """On the way from one update to the following: whether the first one's turn is over by this place."""
    if _leads_to(last, following):  # as from one fit to the next: the call that made the first has ended
        return _shared(last, place) <= _shared(last, following)
    return not _leads_to(last, place)  # as from an `if` to its `else`


def has_left_the_loop(last: Place, again: Place, place: Place) -> bool:
    """A loop has come round from `last` to `again`. Whether a place further on lies outside it."""
    for depth in reversed(range(min(_shared(last, again) + 1, len(last), len(again)))):
        code, position = last[depth]
        loops = [loop for loop in _function(code).flow.loops if position in loop and again[depth][1] in loop]
        if loops and again[depth][0] is code:
            return _shared(last, place) < depth or place[depth][1] not in min(loops, key=len)
    return False


class Way(NamedTuple):
    """How the program can get from one place to another."""

    is_direct: bool  # without going round a loop
    is_in_a_loop: bool  # one loop holds both
    forks_in_library: bool  # the learner's code is the same up to where the two part


def way(first: Place, second: Place, start: Spot) -> Way:
    spans = [(code, position, position) for code, position in first[: _shared(first, second)]]
    if fork := _fork(first, second):
        spans.append(fork)
    is_in_a_loop = any(
        one in loop and other in loop and not (code is start[0] and start[1] in loop)
        for code, one, other in spans
        for loop in _function(code).flow.loops
    )
    return Way(_leads_to(first, second), is_in_a_loop, fork is not None and is_ours(fork[0].co_filename))


class _Flow:
    """The jumps of one function, read from its bytecode, as its source may not be at hand."""

    def __init__(self, code: CodeType, spots: list[Spot]) -> None:
        self._instructions = list(dis.get_instructions(code))
        self._positions = [spots[x.offset // 2][1] for x in self._instructions]
        self._index = {x.offset: i for i, x in enumerate(self._instructions)}
        self._after: dict[Position, set[Position]] = {}
        turns: dict[int, int] = {}  # from where each loop begins to its last jump back
        for i, x in enumerate(self._instructions):
            # The end of an exception's handler jumps back too, but that jump is not reached again from there.
            if x.opcode in _JUMPS and x.argval < x.offset and i in self._reached(self._index[x.argval]):
                turns[self._index[x.argval]] = i
        self.loops = [set(self._positions[first : last + 1]) for first, last in turns.items()]

    def _reached(self, first: int) -> set[int]:
        reached = {first}
        for i, x in enumerate(self._instructions[first:], first):
            if i in reached:
                if x.opcode in _JUMPS and x.argval > x.offset:
                    reached.add(self._index[x.argval])
                elif x.opcode in _JUMPS and (head := self._instruction_at(x.argval)).opname == "FOR_ITER":
                    reached.add(self._index[head.argval])  # that loop may end
                if x.opname not in _DEAD_ENDS:
                    reached.add(i + 1)
        return reached

    def _instruction_at(self, offset: int) -> dis.Instruction:
        """A long jump, as over a long loop's body, has prefixes."""
        return next(x for x in self._instructions[self._index[offset] :] if x.opname != "EXTENDED_ARG")

    def after(self, position: Position) -> set[Position]:
        """What can run after this, before any loop begins another turn."""
        if position not in self._after:
            reached = self._reached(self._positions.index(position))
            self._after[position] = {self._positions[i] for i in reached if i < len(self._positions)}
        return self._after[position]
