"""One HTML file that holds a run's picture, errors, metrics and settings. It has no script and fetches nothing."""

from collections.abc import Iterable, Sequence
from html import escape

import pandas as pd

from causal_core import __version__
from causal_core.drawing.differences import differences
from causal_core.drawing.recipe import python_lines
from causal_core.drawing.review import Review
from causal_core.drawing.scene import Scene
from causal_core.drawing.svg import picture_svg
from causal_core.errors import counted, listed
from causal_core.evaluate.glossary import metrics_table
from causal_core.methods.registry import METHODS

_MOST_EXPLAINED = 100
_STYLE = """
body { max-width: 66rem; margin: 2.5rem auto; padding: 0 1.5rem; font: 16px/1.5 system-ui, sans-serif; color: #1a2730 }
h1 { margin-bottom: 0; overflow-wrap: anywhere } h2 { margin-top: 2.2rem }
svg { display: block; max-width: 100%; height: auto; margin: auto }
table { border-collapse: collapse; width: 100%; font-size: 15px; font-variant-numeric: tabular-nums }
th, td { padding: .35rem .9rem .35rem 0; border-bottom: 1px solid #e3e9ed; text-align: left; vertical-align: top }
td:first-child { white-space: nowrap }
pre { padding: 1rem; max-height: 24rem; overflow: auto; white-space: pre-wrap; background: #f2f6f8 }
"""


def html_report(review: Review, scene: Scene, other: Review | None = None) -> str:
    """It speaks of what the picture shows. With `other`, that is two runs, and the truth has no part in it."""
    result, data, report = review.result, review.data, review.report
    title = escape(f"{_method(review)}{', edited,' * result.edited} on {data.name}")
    figure, context = review.headline
    shown = f" The picture and the list show {len(scene.variables):,} of {len(result.nodes):,} variables."
    if other:
        title, differing = escape(f"{' and '.join(name for name, _ in scene.panes)} on {data.name}"), differences(scene)
        figure, context = counted(len(differing), "pair"), "on which the two runs differ."
        sections = {"Differences": _table(differing) if len(differing) else ""}
        for (name, _), run in zip(scene.panes, (review, other), strict=True):
            sections[escape(name)] = _settings(run) + _bullets(run.result.notes) + _code(run)
    else:
        sections = {
            "Errors" if report else "Edges": _explained_edges(review, scene),
            "Hidden causes": _hidden_causes(review, scene),
            "Metrics of the whole graph": _table(metrics_table(report, data)) if report else "",
            "Settings": _settings(review),
            "Notes": _bullets([*data.notes, *result.notes, *(report.notes if report else ())]),
            "Run it again": _code(review),
        }
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
        f"<title>{title}</title><style>{_STYLE}</style>\n<h1>{title}</h1>\n"
        f"<p><b>{figure}</b> {context}{shown * (len(scene.variables) < len(result.nodes))}</p>\n{picture_svg(scene)}\n"
        + "".join(f"<h2>{heading}</h2>\n{body}\n" for heading, body in sections.items() if body)
        + "</html>\n"
    )


def _explained_edges(review: Review, scene: Scene) -> str:
    drawn = {(stroke.source, stroke.target) for stroke in scene.visible(scene.strokes)}
    in_view = [edge for edge in review.highlights if edge in drawn]
    edges, graph = in_view[:_MOST_EXPLAINED], review.shown.graph
    if not edges:
        return ""
    table = pd.DataFrame({"Edge": [review.arrow(edge) for edge in edges]})
    if review.report:
        table["Status"] = [review.report.statuses[edge] for edge in edges]
    for title, chances in (("Is there an edge?", graph.confidence), ("This way round?", graph.direction)):
        table[title] = [f"{chances[edge]:.2f}" if edge in chances else "" for edge in edges]
    table["Why"] = [review.explanations(edge)[0].sentence for edge in edges]
    if not review.report:
        table["Direction"] = [review.why_this_way(edge) for edge in edges]
    rest = len(in_view) - len(edges)
    return _table(table) + (f"<p>{rest:,} more are not listed.</p>" if rest else "")


def _hidden_causes(review: Review, scene: Scene) -> str:
    drawn = [name for name in scene.nodes_in(scene.visible(scene.strokes)) if name in scene.hidden]
    columns = {"Name": drawn, "Acts on": [listed(review.hidden[name].found, 30) for name in drawn]}
    if review.report:
        columns["Truly acts on"] = [listed(review.hidden[name].true, 30) for name in drawn]
    return f"<p>{review.hidden_score}</p>{_table(pd.DataFrame(columns))}" if drawn else ""


def _method(review: Review) -> str:
    return METHODS[review.result.method].label if review.result.method in METHODS else review.result.method


def _code(review: Review) -> str:
    return f"<pre><code>{escape(python_lines(review))}</code></pre>"


def _settings(review: Review) -> str:
    result, (rows, variables), method = review.result, review.data.frame.shape, _method(review)
    settings = {
        "Data": f"{review.data.name}: {rows:,} rows × {variables:,} variables",
        "Method": f"{method}, which chose {result.chosen}" if result.chosen else method,
        **result.options,
        "Seed": result.seed,
        "Device": result.device,
        "Least confidence": f"{review.threshold:g}",
        "Prior knowledge": "yes" if result.knowledge else "none",
        "Version": f"Causal Explorer {__version__}",
    }
    return _table(pd.DataFrame(settings.items(), columns=["Setting", "Value"]))


def _table(table: pd.DataFrame) -> str:
    def row(cells: Iterable[object], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(str(cell))}</{tag}>' for cell in cells)}</tr>\n"

    return f"<table>{row(table.columns, 'th')}{''.join(row(cells, 'td') for cells in table.to_numpy())}</table>"


def _bullets(notes: Sequence[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(note)}</li>' for note in notes)}</ul>" if notes else ""
