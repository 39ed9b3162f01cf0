"""Users' text stays text."""

import html
import re


def markdown_safe(text: object) -> str:
    """For all that Streamlit reads as Markdown: labels, radio options, tabs, captions, alerts and metrics.

    A backslash disarms Markdown's own marks. Emoji codes, arrows and bare links are found after that step,
    so an invisible word joiner breaks them up.
    """
    joined = re.sub(r"(:(?=\S)|@|(?<=www)(?=\.)|(?<=[<>])(?=[-=])|-(?=[->]))", "\\1\u2060", " ".join(str(text).split()))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", joined)


def plotly_safe(text: object) -> str:
    """For Plotly's titles, ticks and hover text, which take some HTML. Plotly decodes no named quotes."""
    return html.escape(str(text), quote=False).replace("%{", "&#37;{").replace("$", "&#36;")
