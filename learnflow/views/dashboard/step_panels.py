"""The panels that look inside a run: its graph, ops, stepper, gradient flow and mistakes."""

from __future__ import annotations

import json
import math
from collections.abc import Callable

import numpy as np

from learnflow.api.commands import as_typed
from learnflow.core.tensor import Array
from learnflow.recording.model import Diagnosis, OpRecord, Scalars
from learnflow.recording.run import GRADIENT_NORM, UPDATE_NORM, Run
from learnflow.recording.steps import StepDetail
from learnflow.views import lifetime
from learnflow.views.dashboard.curves import nearest
from learnflow.views.dashboard.panel import Choice, Panel, advice, swatch
from learnflow.views.graph import GraphView
from learnflow.views.graph.canvas import steps_in_words
from learnflow.views.graph.cards import brief
from learnflow.views.graph.drawing import shape_text
from learnflow.views.graph.facts import Facts
from learnflow.views.images import ramp
from learnflow.views.look import button, escape, live_svg, number, shorten
from learnflow.views.training.depth import evidence_chart
from learnflow.views.training.stepper import Stepper

HOW_TO_RECORD = f"""with lf.record("runs/first"):
    ...  # your training loop

# or in a terminal:
{as_typed("learnflow run")} --logdir runs/first train.py"""
_NO_OPS = advice("This run has no ops, as only learnflow records those. To record them:", HOW_TO_RECORD)
_STRIP_CELLS = 80
_MOST_DECADES = 10  # of the gradient norm's colours
_SHADES = [f"#{bytes(shade[:3]).hex()}" for shade in ramp("viridis", np.linspace(0, 1, 256))]


def _which_step(choice: Choice) -> str:
    step, kept = choice.detailed_step, steps_in_words(choice.focus.run.detailed_steps)
    if step is None:
        return ""
    nearest_to = f", the nearest to {choice.step} whose ops were kept" * (step != choice.step)
    return f'<p class="note"><b>Step {step}</b>{nearest_to}. <span class="soft">Kept: {kept}.</span></p>'


class GraphPanel(Panel):
    title, shows_one_run = "Graph", True

    def __init__(self, dispatch: Callable[[str], None]) -> None:
        super().__init__(dispatch)
        self._run: Run | None = None
        self.view: GraphView | Stepper | None = None

    def _new_view(self, run: Run, step: int | None) -> GraphView | Stepper | None:
        return GraphView(run, with_step_controls=False) if len(run.graph) else None

    def draw(self, choice: Choice) -> None:
        run, step = choice.focus.run, choice.detailed_step
        if run is not self._run or self.view is None:
            old, self._run, self.view = self.view, run, self._new_view(run, step)
            self.widget.children = [self.page, self.view] if self.view else [self.page]
            if old:
                old.close()
                lifetime.free([old])
        if view := self.view:
            version = id(view), step, len(run.graph), run.version
            self._remembered("view", version, lambda: view.show_step(step))
        self.page.html = _which_step(choice) if self.view else _NO_OPS


class StepperPanel(GraphPanel):
    title = "Stepper"

    def _new_view(self, run: Run, step: int | None) -> Stepper | None:
        return None if step is None else Stepper(run, step, with_step_controls=False)


class OpsPanel(Panel):
    title, shows_one_run = "Ops", True
    _selected = ("", 0)  # an op's name, and which of its executions

    def act(self, verb: str, subject: str, choice: Choice) -> None:
        if verb == "op":
            self._selected = subject, 0
        elif verb == "again":
            number, _, name = subject.partition(":")
            self._selected = name, int(number)
        super().act(verb, subject, choice)

    def html(self, choice: Choice) -> str:
        if choice.detailed_step is None:
            return _NO_OPS
        detail = choice.focus.run.detail(choice.detailed_step)
        ops, turns = self._paged(detail.ops, 100)
        facts = Facts(detail.graph, detail, choice.focus.run.mistakes)
        name, number_of_it = self._selected
        chosen = detail.executions.get(name, [])[number_of_it:][:1]
        card = "".join(facts.card(op).html() for op in chosen)
        headings = "".join(f"<th>{word}</th>" for word in ("Op", "Part", "Shape", "Value", "µs", "Line"))
        rows = "".join(self._row(op, detail, op in chosen) for op in ops)
        table = f'<div class="scroll"><table class="list ops"><tr>{headings}</tr>{rows}</table></div>'
        milliseconds = 1000 * sum(op.seconds for op in detail.ops)
        is_timed = all(op.seconds for op in detail.ops) and not facts.remarks()
        total = f"{len(detail.ops):,} ops" + f" took {number(milliseconds)} ms" * is_timed + "."
        return (
            f'{_which_step(choice)}<div class="bar">{button("Walk through this step", "tab:Stepper")}'
            f'<span class="soft">{total} Click one for its inputs and gradient.</span></div>'
            f'{"".join(map(advice, facts.remarks()))}{turns}<div class="beside">{table}{card}</div>'
        )

    def _row(self, op: OpRecord, detail: StepDetail, is_chosen: bool) -> str:
        again = detail.executions[op.name].index(op)
        action = f"again:{again}:{op.name}" if again else f"op:{op.name}"
        fault = " bad" * any(value.nan_count or value.inf_count for value in op.values)
        name, selected = (
            escape(op.name if len(op.name) <= 36 else f"…{op.name[-35:]}"),
            str(is_chosen).lower(),
        )
        name += f' <span class="small soft">{escape(op.type)}</span>' * (op.type.lower() not in op.name.lower())
        shapes = " ".join(shape_text(value.shape) for value in op.values[:2]) + " …" * (len(op.values) > 2)
        return (
            f'<tr data-action="{escape(action)}" tabindex="0" aria-selected="{selected}">'
            f"<td>{name}</td><td>{escape(detail.part_of(op))}</td>"
            f'<td class="code">{escape(shapes)}</td>'
            f'<td class="code{fault}">{escape(brief(op.values[0], 3)) if op.values else ""}</td>'
            f'<td class="code">{f"{1e6 * op.seconds:,.0f}" if op.seconds else "–"}</td>'
            f'<td class="code"><span class="soft">{op.lineno or ""}</span> '
            f"{escape(shorten(op.line, 60))}</td></tr>"
        )


class GradientsPanel(Panel):
    title, shows_one_run = "Gradients", True

    def html(self, choice: Choice) -> str:
        scalars = choice.focus.run.scalars
        variables = [tag.removeprefix(GRADIENT_NORM) for tag in list(scalars) if tag.startswith(GRADIENT_NORM)]
        variables = [name for name in variables if scalars[GRADIENT_NORM + name]]
        if not variables:
            return advice("This run has no gradients. They are kept for every step of training:", HOW_TO_RECORD)
        all_steps = np.concatenate([scalars[GRADIENT_NORM + name].steps for name in variables])
        limits = int(all_steps.min()), int(all_steps.max())
        decades = _decades(np.concatenate([scalars[GRADIENT_NORM + name].values for name in variables]))
        step = int(all_steps[nearest(all_steps, choice.step)])
        page, turns = self._paged(variables, 30)
        rows = ""
        for name in page:
            norms, sizes = scalars[GRADIENT_NORM + name], scalars.get(UPDATE_NORM + name)
            rows += f"<tr><td>{escape(name)}</td><td>{_strip(name, norms, limits, decades, choice)}</td>"
            rows += "".join(f'<td class="code">{_value_at(one, step)}</td>' for one in (norms, sizes)) + "</tr>"
        headings = [
            "Variable",
            f"Gradient norm, steps {limits[0]} to {limits[1]}",
            f"At step {step}" + f", the nearest to {choice.step}" * (step != choice.step),
            "Update size",
        ]
        key = " ".join(
            swatch(number(10.0**power), _colour(10.0**power, decades)) for power in range(decades[0], decades[1] + 1)
        )
        return (
            '<p class="note">Darker is smaller. Norms that shrink many times over from layer to layer are vanishing; '
            "ones that keep growing are exploding.</p>"
            f'{turns}<table class="list flow"><tr>{"".join(f"<th>{word}</th>" for word in headings)}</tr>{rows}</table>'
            f'<p class="note">{key} {swatch("nan or infinite", _colour(math.nan, decades))}</p>'
        )


def _value_at(series: Scalars | None, step: int) -> str:
    """A variable may be trained at some steps only."""
    if not series:
        return ""
    place = nearest(steps := series.steps, step)
    return number(series.values[place]) + f' <span class="small soft">at {steps[place]}</span>' * int(
        steps[place] != step
    )


def _decades(norms: Array) -> tuple[int, int]:
    """The powers of ten between which the colours run."""
    powers = np.log10(norms[np.isfinite(norms) & (norms > 0)])
    high = min(math.ceil(powers.max()), 38) if powers.size else 0
    return max(math.floor(powers.min(initial=high - 1)), high - _MOST_DECADES), high


def _colour(norm: float, decades: tuple[int, int]) -> str:
    if not math.isfinite(norm):
        return "#ff3b1f"
    share = (math.log10(max(norm, 1e-300)) - decades[0]) / (decades[1] - decades[0])
    return _SHADES[min(max(round(share * 255), 0), 255)]


def _strip(name: str, norms: Scalars, limits: tuple[int, int], decades: tuple[int, int], choice: Choice) -> str:
    """A row of coloured cells. Each has the largest norm among its steps, so a spike is never lost."""
    steps: Array = norms.steps
    span = limits[1] - limits[0] + 1
    count = min(_STRIP_CELLS, span)
    largest = np.full(count, -np.inf)
    with np.errstate(invalid="ignore"):
        np.maximum.at(largest, ((steps - limits[0]) * count // span).clip(0, count - 1), norms.values[: len(steps)])
    filled = np.flatnonzero(largest != -np.inf)
    cells = "".join(f'<rect x="{i}" width="1.1" height="1" fill="{_colour(largest[i], decades)}"/>' for i in filled)
    middles = [limits[0] + (2 * int(i) + 1) * span // (2 * count) for i in filled]
    words = ["up to " * (span > count) + number(norm) for norm in largest[filled]]
    points = {
        "name": choice.focus.name,
        "colour": choice.focus.colour,
        "steps": middles,
        "values": words,
        "heights": [0] * len(words),
    }
    about = json.dumps({"edges": [0, count], "limits": [limits[0] - 0.5, limits[1] + 0.5], "runs": [points]})
    mark = f'<path class="now" d="M{(choice.step - limits[0] + 0.5) * count / span:.2f} 0v1"/>'
    return (
        f'<svg class="strip" viewBox="0 0 {count} 1" preserveAspectRatio="none" role="button" tabindex="0" '
        f'aria-label="{escape(name)}" data-action="ops:{choice.step}:" data-chart="{escape(about)}">{cells}{mark}</svg>'
    )


class MistakesPanel(Panel):
    title = "Mistakes"

    def html(self, choice: Choice) -> str:
        page = ""
        for name, run, colour in choice.shown:
            page += f'<h4 class="note">{swatch(name, colour)}</h4>'
            for mistake in run.mistakes[:50]:
                where = f'<span class="soft">at step {mistake.step}, whose ops were not kept</span>'
                if mistake.step in run.detailed_steps:
                    where = button(f"Ops at step {mistake.step}", f"ops:{mistake.step}:{name}")
                page += (
                    f'<div class="bar"><span class="bad">{escape(mistake.kind.capitalize())}</span>{where}</div>'
                    + advice(mistake.message, f"line {mistake.lineno}: {mistake.line}")
                )
                if isinstance(mistake, Diagnosis):
                    page += live_svg(evidence_chart(mistake), mistake.evidence.title)
            for problem in run.problems[:50]:
                page += advice(f"{'Left out' if problem in run.left_out else 'Damage in the log'}: {problem}")
            if not run.mistakes:
                page += advice(
                    "No silent mistake was found."
                    if run.detailed_steps
                    else "Only a run that learnflow recorded is checked for mistakes."
                )
        return page
