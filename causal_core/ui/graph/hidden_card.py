"""One hidden cause: what it acts on, its value in each row, and what it may be."""

from functools import partial
from itertools import count

import pandas as pd
import streamlit as st

from causal_core.drawing.review import Review
from causal_core.errors import listed
from causal_core.evaluate.hidden_values import ROW_ORDER, estimate_hidden, resemblances
from causal_core.graphs.edits import add_hidden, remove_hidden, rename_hidden
from causal_core.graphs.result import Result
from causal_core.io.export import csv_bytes
from causal_core.ui.graph import plots
from causal_core.ui.graph.cards import PLOT_HEIGHT, badge, edit_button, show_outcome, undo_button
from causal_core.ui.graph.state import GraphState
from causal_core.ui.perturbations.evidence import cause_evidence
from causal_core.ui.text import markdown_safe

_MOST_NAMED = 15


def hidden_card(state: GraphState, review: Review, name: str) -> None:
    cause = review.hidden[name]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        status = badge(cause.status) if review.report else ""
        st.markdown(f"**{markdown_safe(name)}** &nbsp;:green-badge[Hidden cause] {status}", width="stretch")
        if cause.found:
            _name_box(state, review, name)
            edit_button("Remove", name, state.edit, review.result, partial(remove_hidden, cause=name), [])
        undo_button(state, review)
    show_outcome(state)
    if cause.found:
        st.markdown(markdown_safe(_what_it_does(review, name)))
    if cause.true:
        found = (
            f'It matches the true hidden cause "{cause.true_name}", which' if cause.found else "The result lacks it. It"
        )
        st.markdown(markdown_safe(f"{found} acts on {listed(cause.true, _MOST_NAMED)}."))
    cause_evidence(review.data, review.result, name)
    if cause.found and name in review.relations.hidden:
        _values(review, name, review.relations.hidden[name])


def add_hidden_cause(state: GraphState, review: Review, variable: str) -> None:
    key, graph = f"graph fellows of {variable}", review.shown.graph
    name = next(free for n in count(1) if (free := f"Hidden {n}") not in (*review.hidden, *graph.nodes))

    def change(result: Result) -> Result:
        return add_hidden(result, name, *estimate_hidden(review.data, graph, [variable, *st.session_state[key]]))

    def add() -> None:
        state.edit(review.result, change, [name])

    with st.popover("Add a hidden cause"), st.form(f"{key} form", border=False):
        others = [other for other in graph.nodes if other != variable]
        st.multiselect(f"Something unmeasured acts on {markdown_safe(variable)} and on", others, key=key, width=320)
        st.form_submit_button("Add it", on_click=add)


def _name_box(state: GraphState, review: Review, name: str) -> None:
    key = f"graph name of {name}"

    def rename() -> None:
        new, st.session_state[key] = st.session_state[key].strip(), ""
        if new and state.edit(review.result, partial(rename_hidden, cause=name, name=new), [new]):
            for layout in (*state.layouts.values(), *state.project.current.layouts.values()):
                layout |= {new: layout[name]} if name in layout else {}

    prompt = "Give it a name"
    st.text_input(prompt, key=key, on_change=rename, placeholder=prompt, label_visibility="collapsed", width=170)


def _what_it_does(review: Review, name: str) -> str:
    children, signs = review.hidden[name].found, review.result.graph.signs
    up, down = ([child for child in children if signs.get((name, child)) == sign] for sign in (1, -1))
    sentence = f"Something unmeasured acts on {listed(children, _MOST_NAMED)}."
    if up and down:
        return f"{sentence} Where it raises {listed(up, 5)}, it lowers {listed(down, 5)}."
    return sentence + " It moves them the same way." * (len(up + down) == len(children))


def _values(review: Review, name: str, values: pd.Series) -> None:
    alike = resemblances(values, review.data, review.shown.graph)[:3]
    if alike:
        spelled = [f"**{markdown_safe(each.name)}** (which explains {each.share:.0%} of it)" for each in alike]
        st.markdown(f"This looks like {', or '.join(spelled)}.")
    column = next((each for each in alike if each.name != ROW_ORDER), None)
    figure = plots.hidden_figure(values, name, column.column if column else None, column.name if column else "")
    plots.show_plot(figure, PLOT_HEIGHT, "The hidden cause's estimated value in each row", key="graph hidden values")
    table = pd.DataFrame({"row": values.index + 1, "value": values.to_numpy()})
    with st.container(horizontal=True, vertical_alignment="center"):
        unlike = "" if alike else " No annotation or left-out column resembles them."
        st.caption(
            f"The values are estimated from its children, so their scale and sign are arbitrary.{unlike}",
            width="stretch",
        )
        st.download_button("Values (CSV)", partial(csv_bytes, table), "hidden-cause.csv", "text/csv", on_click="ignore")
