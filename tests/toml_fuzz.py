"""Hand-written TOML with mistakes in it."""

from hypothesis import strategies as st

VALUES = [
    "0",
    "-1",
    "2.5",
    "nan",
    "true",
    '""',
    '"$x"',
    '"{{"',
    "[]",
    "[1]",
    "[[]]",
    '["a"]',
    "{}",
    "{a=1}",
    "2020-01-01",
]


@st.composite
def mutations(draw, text):
    """The text with a line or two dropped, or given another value."""
    lines = text.splitlines()
    for _ in range(draw(st.integers(1, 2))):
        place = draw(st.integers(0, len(lines) - 1))
        key, assigns, _ = lines[place].partition(" = ")
        lines[place] = f"{key} = {draw(st.sampled_from(VALUES))}" if assigns else ""
    return "\n".join(lines)
