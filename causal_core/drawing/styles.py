"""How each kind of edge looks. Kinds that appear together differ in both colour and line."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Style:
    label: str
    meaning: str
    light: str
    dark: str
    dashes: tuple[float, ...] = ()
    width: float = 1.4


_GREY, _BLUE, _AMBER, _RED = (
    ("#848f9d", "#76828f"),
    ("#1d6fe0", "#5aa9ff"),
    ("#c27c00", "#ffd04a"),
    ("#b8123f", "#ff6450"),
)
_VIOLET, _PALE = ("#5b3a8c", "#e9e4ff"), ("#b7bec9", "#4d5663")
_TEAL = "#0a7d6c", "#4fd1b5"
_DASHED, _DOTTED, _DASH_DOT, _LONG = (8, 6), (0.5, 5.5), (11, 5, 0.5, 5), (15, 4)

STYLES = {
    "correct": Style("Correct", "In both graphs, in the same direction.", *_GREY),
    "reversed": Style("Reversed", "The right pair, pointing the wrong way.", *_AMBER, _DASH_DOT, 2.6),
    "extra": Style("Extra", "Predicted, but not in the true graph.", *_RED, _DASHED, 2.6),
    "missing": Style("Missing", "In the true graph, but not predicted.", *_BLUE, _DOTTED, 3.0),
    "undecided": Style("Undecided", "The right pair, left without a direction.", *_VIOLET, _LONG, 1.7),
    "given": Style("Given", "Required by prior knowledge, so it earns no credit.", *_GREY, (), 4.0),
    "untested": Style("Untested", "From a source that the reference does not cover.", *_PALE, (3, 4), 1.4),
    "edge": Style("Edge", "An arrow points from cause to effect. A plain line has no known direction.", *_GREY),
    "raises": Style("Raises", "More of the cause goes with more of the effect.", *_BLUE),
    "lowers": Style("Lowers", "More of the cause goes with less of the effect.", *_RED, _DASHED),
    "unsigned": Style(
        "No single sign", "The effect rises and falls, is faint, or involves unordered categories.", *_GREY, _LONG
    ),
    "hidden": Style("Hidden", "Hidden causes: something unmeasured acts on these variables.", *_TEAL, (3, 4), 1.5),
}

MARKS = {"reversed": "R", "extra": "+", "missing": "−", "undecided": "?", "given": "G", "untested": "·"}
MARKS |= {"raises": "+", "lowers": "−", "hidden": "H"}
"""What a cell of the matrix shows beside its colour."""

BETWEEN_RUNS = {
    "correct": ("In both", "Both runs have this edge, and agree on its direction."),
    "reversed": ("Opposite", "The runs point this edge in opposite directions."),
    "extra": ("Only left", "Only the run on the left has this edge."),
    "missing": ("Only right", "Only the run on the right has this edge."),
    "undecided": ("One undirected", "Both runs have this pair, and only one gives it a direction."),
}
"""The label and meaning of each status when neither graph is the truth."""
