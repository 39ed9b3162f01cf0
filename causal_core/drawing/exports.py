"""Every file that a run can be saved as."""

from causal_core.drawing.focus import READABLE, readable_part
from causal_core.drawing.html_report import html_report
from causal_core.drawing.review import Review
from causal_core.drawing.scene import Scene
from causal_core.drawing.svg import picture_svg
from causal_core.errors import InputError, quoted
from causal_core.io.graphs import GRAPH_ENDINGS, graph_bytes

ENDINGS = (*GRAPH_ENDINGS, ".svg", ".html")


def check_ending(ending: str) -> None:
    if ending not in ENDINGS:
        raise InputError(f'A result cannot be written as "{ending}". End the file name in one of {quoted(ENDINGS)}.')


def export_bytes(ending: str, review: Review, scene: Scene | None = None, other: Review | None = None) -> bytes:
    """`scene` is the picture on the user's screen. Without it, the picture is the one that the page opens on.

    `other` is the run on the right of a picture of two runs.
    """
    check_ending(ending)
    if ending in GRAPH_ENDINGS:
        return graph_bytes(review.shown, ending, review.report.edges if review.report else None)
    if scene is None:
        nodes = (
            review.result.nodes
            if len(review.result.nodes) <= READABLE
            else readable_part(review.outline) or review.result.nodes[:READABLE]
        )
        scene = review.scene(nodes).at(review.layout(nodes))
    return (picture_svg(scene) if ending == ".svg" else html_report(review, scene, other)).encode()
