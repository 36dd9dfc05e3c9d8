"""Tell where one step ends and the next begins. A step is one turn of the learner's loop.

The surest sign is that a statement changes a variable for the second time. So weight decay, an update and a
constraint make one step, and so do two networks that train one after the other.
"""

from __future__ import annotations

import weakref
from collections.abc import Hashable

from learnflow.core.graph import Operation
from learnflow.core.variable import Cell
from learnflow.recording.observing import places
from learnflow.recording.observing.happenings import Changed, PlanRun
from learnflow.recording.observing.places import Place, Spot, Way

_BY_GRADIENT = "by a gradient"


class Turns:
    def __init__(self, start: Spot) -> None:
        self._start = start
        self.last_place: Place | None = None  # of the latest change
        self._last_site: Hashable = None
        self._statement: Hashable = None
        self._whole_step = 0  # the run of a graph that made the latest change, if that graph is one whole step
        self._sites: dict[Hashable, set[Cell]] = {}  # the statements that trained in this step, and what
        self._sites_before: set[Hashable] = set()  # those of the step before
        self._kinds: set[tuple[Cell, str]] = set()
        self._ever_trained: weakref.WeakSet[Cell] = weakref.WeakSet()
        self._ways: dict[tuple[Hashable, Hashable], Way] = {}

    def begins_a_step(self, changed: Changed, place: Place, after_new_gradients: bool, run: PlanRun | None) -> bool:
        """To be told of every change, in order."""
        call, cell = changed.call, changed.cell
        if place is not self.last_place:
            self._statement = places.statement(place)
        whole_step = run.serial if run and run.notes.is_one_step else 0
        site = (
            self._statement,
            call.definition.type,
            call.line if isinstance(call, Operation) and not whole_step else None,
        )
        kind = cell, _BY_GRADIENT if changed.gradient_kind in ("own", "adjusted") else call.definition.type
        # Decay that follows a new gradient is the start of that gradient's update.
        is_again = kind in self._kinds or (changed.gradient_kind == "presumed" and (cell, _BY_GRADIENT) in self._kinds)
        begins = not (whole_step and whole_step == self._whole_step) and (
            cell in self._sites.get(site, ()) or self._moved_on(site, place, cell, after_new_gradients, is_again)
        )
        self._whole_step = whole_step
        if begins:
            self._sites_before, self._sites, self._kinds = set(self._sites), {}, set()
        self._ever_trained.add(cell)
        self._sites.setdefault(site, set()).add(cell)
        self._kinds.add(kind)
        self.last_place, self._last_site = place, site
        return begins

    def repeat(self) -> None:
        """A step has gone just as the one before, and its changes were not told."""
        self._sites_before = set(self._sites)

    def _moved_on(self, site: Hashable, place: Place, cell: Cell, after_new_gradients: bool, is_again: bool) -> bool:
        """The less plain cases. `is_again` says that this step has changed the variable in this manner already."""
        if self.last_place is None or not (after_new_gradients or is_again):
            return False
        if site in self._sites:  # a loop over the variables; or the same loop again, for a new model
            return site in self._sites_before and cell not in self._ever_trained
        if (self._last_site, site) not in self._ways:
            self._ways[self._last_site, site] = places.way(self.last_place, place, self._start)
        way = self._ways[self._last_site, site]
        if not way.is_direct or (is_again and way.forks_in_library):
            return True
        has_left_a_loop = self._last_site in self._sites_before and site not in self._sites_before
        return is_again and has_left_a_loop if way.is_in_a_loop else is_again or has_left_a_loop
