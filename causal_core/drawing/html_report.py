"""One HTML file that holds a run's picture, errors, metrics and settings. It has no script and fetches nothing."""

from collections.abc import Iterable
from html import escape

import pandas as pd

from causal_core import __version__
from causal_core.drawing.recipe import python_lines
from causal_core.drawing.review import Review
from causal_core.drawing.scene import Scene
from causal_core.drawing.svg import picture_svg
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


def html_report(review: Review, scene: Scene) -> str:
    result, data, report = review.result, review.data, review.report
    method = METHODS[result.method].label if result.method in METHODS else result.method
    title = escape(f"{method}{', edited,' * result.edited} on {data.name}")
    figure, context = review.headline
    shown = f" The picture shows {len(scene.positions):,} of {len(result.nodes):,} variables."
    sections = {
        "Errors" if report else "Edges": _explained_edges(review),
        "Metrics": _table(metrics_table(report, data)) if report else "",
        "Settings": _table(pd.DataFrame(_settings(review, method).items(), columns=["Setting", "Value"])),
        "Notes": _bullets([*data.notes, *result.notes, *(report.notes if report else ())]),
        "Run it again": f"<pre><code>{escape(python_lines(review))}</code></pre>",
    }
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
        f"<title>{title}</title><style>{_STYLE}</style>\n<h1>{title}</h1>\n"
        f"<p><b>{figure}</b> {context}{shown * (len(scene.positions) < len(result.nodes))}</p>\n{picture_svg(scene)}\n"
        + "".join(f"<h2>{heading}</h2>\n{body}\n" for heading, body in sections.items() if body)
        + "</html>\n"
    )


def _explained_edges(review: Review) -> str:
    edges = review.highlights[:_MOST_EXPLAINED]
    if not edges:
        return ""
    table = pd.DataFrame({"Edge": [review.arrow(edge) for edge in edges]})
    if review.report:
        table["Status"] = [review.report.statuses[edge] for edge in edges]
    table["Confidence"] = [f"{review.confidence[edge]:.2f}" if edge in review.confidence else "" for edge in edges]
    table["Why"] = [review.explanations(edge)[0].sentence for edge in edges]
    rest = len(review.highlights) - len(edges)
    return _table(table) + (f"<p>{rest:,} more are not listed.</p>" if rest else "")


def _settings(review: Review, method: str) -> dict[str, object]:
    result, (rows, variables) = review.result, review.data.frame.shape
    return {
        "Data": f"{review.data.name}: {rows:,} rows × {variables:,} variables",
        "Method": f"{method}, which chose {result.chosen}" if result.chosen else method,
        **result.options,
        "Seed": result.seed,
        "Device": result.device,
        "Least confidence": f"{review.threshold:g}",
        "Prior knowledge": "yes" if result.knowledge else "none",
        "Version": f"Causal Explorer {__version__}",
    }


def _table(table: pd.DataFrame) -> str:
    def row(cells: Iterable[object], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(str(cell))}</{tag}>' for cell in cells)}</tr>\n"

    return f"<table>{row(table.columns, 'th')}{''.join(row(cells, 'td') for cells in table.to_numpy())}</table>"


def _bullets(notes: list[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(note)}</li>' for note in notes)}</ul>" if notes else ""
