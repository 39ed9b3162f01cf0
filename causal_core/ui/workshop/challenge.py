"""The challenge: look at the data, draw a graph, submit it."""

from dataclasses import replace
from itertools import combinations

import streamlit as st

from causal_core.data.dataset import Dataset
from causal_core.data.design import perturbations
from causal_core.drawing.scene import plain, side_by_side
from causal_core.errors import InputError, counted
from causal_core.evaluate.report import compare
from causal_core.graphs.graph import Edge, Graph
from causal_core.graphs.layout import circle
from causal_core.io.export import csv_bytes
from causal_core.lessons.challenge import LEVELS, Challenge, run_rivals, scoreboard
from causal_core.lessons.exhibits.experiments import Responses
from causal_core.lessons.exhibits.pairs import Scatter
from causal_core.ui.components import page_header, show_error
from causal_core.ui.graph.canvas import draw_scene
from causal_core.ui.job_status import job_result
from causal_core.ui.workshop.links import explore, lesson_button
from causal_core.ui.workshop.pictures import draw_picture
from causal_core.ui.workspace import Workspace

HEIGHT = 290
YOU, NOTHING = "You", "No edges at all"


def challenge_page(workspace: Workspace) -> None:
    page_header("The challenge", "Which graph made these data? You see the answer only after you submit.")
    challenge = _choose_level(workspace)
    data = challenge.data
    if data.truth:  # Asking `challenge` again could give another answer, if another tab submits just now.
        _show_refusal()
        _results(workspace, challenge, data)
        return
    evidence, board = st.columns(2, gap="large")
    with evidence:
        pair = _inspect(_controls(data))
    with board:
        _board(challenge, pair)
    if LEVELS[challenge.level].budget:
        _laboratory(challenge, data)
    with st.container(horizontal=True):
        st.button("Submit my graph", type="primary", on_click=challenge.submit)
        st.download_button("Download the data", lambda: csv_bytes(data.frame), "challenge.csv", on_click="ignore")
        lesson_button("All lessons", None, type="tertiary")


def _choose_level(workspace: Workspace) -> Challenge:
    challenges: dict[str, Challenge] = workspace.memory.setdefault("challenges", {})
    st.session_state.setdefault("level", workspace.memory.get("challenge level", next(iter(LEVELS))))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control("Level", list(LEVELS), required=True, key="level", label_visibility="collapsed")
        level = workspace.memory["challenge level"] = st.session_state["level"]
        challenge = challenges.setdefault(level, Challenge(level))
        st.caption(f"Round {challenge.round}. {LEVELS[level].hint}")
    return challenge


def _controls(data: Dataset) -> Dataset:
    found = perturbations(data)
    return replace(data, frame=data.frame.loc[found.controls, data.variables]) if found else data


def _laboratory(challenge: Challenge, data: Dataset) -> None:
    def perturb(variable: str) -> None:
        try:
            challenge.perturb(variable)
        except InputError as refusal:
            st.session_state["refusal"] = refusal

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f"**{counted(challenge.experiments_left, 'experiment')} left.**", width="content")
        for name in data.variables:
            is_spent = name in challenge.perturbed or not challenge.experiments_left
            st.button(f"Perturb {name}", on_click=perturb, args=(name,), disabled=is_spent)
    if challenge.perturbed:
        draw_picture(
            Responses().measure(data).picture, "What each experiment moved", key="challenge shifts", height=200
        )


def _inspect(data: Dataset) -> Edge:
    names, correlations = list(data.frame), data.frame.corr()
    left, right = st.columns(2)
    x, y = left.selectbox(
        "Pair, and its correlation",
        list(combinations(names, 2)),
        format_func=lambda pair: f"{pair[0]} and {pair[1]}: {correlations.loc[pair]:z.2f}",
        key=f"pair {data.name}",
    )
    others = [name for name in names if name not in (x, y)]
    given = right.multiselect("Hold fixed", others, placeholder="Nothing", key=f"given {data.name} {x}{y}")
    found = Scatter(x=x, y=y, given=tuple(given)).measure(data)
    draw_picture(found.picture, f"{y} against {x}", key="challenge pair", height=HEIGHT - 10)
    held = f" with {', '.join(given)} held fixed" if given else ""
    verdict = "too much for chance" if found.numbers["linked"] else "chance alone could give that"
    st.caption(f"Correlation{held}: **{found.numbers['correlation']:z.2f}**, {verdict}.")
    return x, y


def _board(challenge: Challenge, pair: Edge) -> None:
    x, y = pair
    with st.container(gap="xxsmall"):
        st.caption("Use these buttons, or click a cause and then its effect.")
        with st.container(horizontal=True):
            st.button(f"{x} → {y}", on_click=_draw, args=(challenge, x, y))
            st.button(f"{y} → {x}", on_click=_draw, args=(challenge, y, x))
            st.button(
                f"{x} – {y}", on_click=_draw, args=(challenge, x, y, False), help="Joined, in no known direction."
            )
            st.button("No edge", on_click=_erase, args=(challenge, *pair))

    def clicked(names: list[str]) -> None:
        known = [name for name in names if name in challenge.graph.nodes]
        cause = st.session_state.pop("cause", None)
        if len(known) == 1 and cause is None:
            st.session_state["cause"] = known[0]
        elif len(known) == 1 and cause != known[0]:
            _draw(challenge, cause, known[0])
        elif len(known) == 2:
            st.session_state[f"pair {challenge.name}"] = tuple(sorted(known))

    graph = challenge.graph
    if st.session_state.get("cause") not in graph.nodes:
        st.session_state.pop("cause", None)
    selected = [st.session_state["cause"]] if "cause" in st.session_state else []
    scene = plain(graph).at(circle(graph.nodes))
    draw_scene(scene, key="board", height=HEIGHT, frame=challenge.name, selected=selected, on_select=clicked)
    _show_refusal()


def _show_refusal() -> None:
    if refusal := st.session_state.pop("refusal", None):
        show_error(refusal)


def _draw(challenge: Challenge, source: str, target: str, arrow: bool = True) -> None:
    try:
        challenge.draw(source, target, arrow=arrow)
        st.session_state[f"pair {challenge.name}"] = tuple(sorted((source, target)))
    except InputError as refusal:
        st.session_state["refusal"] = refusal


def _erase(challenge: Challenge, a: str, b: str) -> None:
    try:
        challenge.erase(a, b)
    except InputError as refusal:
        st.session_state["refusal"] = refusal


def _results(workspace: Workspace, challenge: Challenge, data: Dataset) -> None:
    assert data.truth
    job = workspace.jobs.get("challenge")
    puzzle = challenge.name, challenge.perturbed
    if job is None or job.work.share != puzzle:
        job = workspace.submit("challenge", run_rivals, replace(data, truth=None), share=puzzle)
    picture, table = st.columns([2, 1])
    with table:
        rivals = job_result(job, "Scoring the methods", lambda: workspace.jobs.pop("challenge", None))
        graphs = {YOU: challenge.graph, **(rivals or {})}
        st.dataframe(scoreboard(graphs | {NOTHING: Graph(data.truth.nodes, ())}, data.truth), hide_index=True)
        st.caption("Fewest errors wins, then fewest undecided edges.")
    with picture:
        player = st.selectbox("Whose graph", list(graphs), width=220, label_visibility="collapsed")
        scene = side_by_side(compare(graphs[player], data.truth), (player, "True"))
        draw_scene(scene.at(circle(data.truth.nodes), 0.7), key="answer", height=HEIGHT)
    with st.container(horizontal=True):
        next_round = {challenge.level: challenge.next_round()}
        st.button("Next round", type="primary", on_click=workspace.memory["challenges"].update, args=(next_round,))
        if st.button("Explore this data"):
            explore(workspace, data)
        lesson_button("All lessons", None, type="tertiary")
