"""A training loop asks a session for the same thing at every step, so its plan is made once."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from learnflow.core.context import observers, tuned
from learnflow.core.executor import Plan
from learnflow.core.session import Request, Session, run_quietly
from learnflow.core.tuning.eager import QUIET
from learnflow.core.tuning.straight import Runner

_MOST_PLANS = 256
_WITHOUT_PRINTING = ("VariableV2", "VarHandleOp")


def remembered_request(session: Session, fetches: Sequence[object], fed: Sequence[object]) -> Request:
    # A name is looked up by its text, and anything else by its identity. The request keeps it alive.
    key = tuple([x if type(x) is str else id(x) for x in (*fetches, "feeds", *fed)])
    request = session.requests.get(key)
    if request is None:
        if len(session.requests) >= _MOST_PLANS:
            del session.requests[next(iter(session.requests))]
        request = session.requests[key] = Request(session, fetches, fed)
        request.run = quietly(request.plan)
    return request


def quietly(plan: Plan) -> Runner:
    """What runs the plan with NumPy's warnings off. If nothing in it prints, it can have the cheaper quiet."""
    usual = partial(run_quietly, plan)
    if not tuned.request or not all(node.definition.is_plain or node.type in _WITHOUT_PRINTING for node in plan.nodes):
        return usual
    return lambda values: usual(values) if observers else QUIET.copy().run(plan.run, values)
