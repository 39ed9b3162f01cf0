"""Widgets built from an options dataclass."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import streamlit as st

from causal_core.options import Option, describe_options
from causal_core.ui.text import markdown_safe


def options_form(options: type, key: str, *, only: Collection[str] | None = None, columns: int = 3) -> dict[str, Any]:
    """One widget for each option, or for each in `only`. Gives the values that differ from the defaults."""
    shown = [option for option in describe_options(options) if option.app and (only is None or option.name in only)]
    values = {}
    for start in range(0, len(shown), columns):
        for option, column in zip(shown[start:], st.columns(columns, vertical_alignment="bottom"), strict=False):
            with column:
                values[option.name] = _widget(option, f"{key} option {option.name}")
    return {option.name: values[option.name] for option in shown if values[option.name] != option.default}


def fill_form(key: str, values: Mapping[str, Any]) -> None:
    """Set the form that is about to be drawn to `values`, and the rest of it to the defaults."""
    for name in [name for name in st.session_state if str(name).startswith(f"{key} option ")]:
        del st.session_state[name]
    for name, value in values.items():
        st.session_state[f"{key} option {name}"] = "\n".join(value) if isinstance(value, tuple) else value


def change_of(widget: Callable[..., Any], label: str, options: Collection[Any], current: Any, **look: Any) -> Any:
    """A choice that always shows `current`. What the user picks instead is returned once, and otherwise None.

    So a pick that is refused is not tried again, and a change made in another tab is not undone.
    """
    key = look.pop("key", f"choice of {label}")
    picked = st.session_state.pop(f"{key} picked", None)
    st.session_state[key] = current

    def note() -> None:
        st.session_state[f"{key} picked"] = st.session_state[key]

    widget(label, options, key=key, on_change=note, **look)
    return picked if picked != current and picked in options else None


def confirm_deletion(label: str, question: str, delete: Callable[[], None], key: str) -> None:
    """`key` names what would go, so that a second click cannot delete what takes its place."""
    with st.popover(label, type="tertiary", key=f"delete {key}"):
        st.markdown(f"{markdown_safe(question)} This cannot be undone.")
        st.button("Yes, delete", type="primary", key=f"confirm {key}", on_click=delete)


def _widget(option: Option, key: str) -> Any:
    label = option.name.replace("_", " ").capitalize()
    common: dict[str, Any] = {"help": option.help, "key": key, "persist_state": "session"}
    if option.choices or (option.kind is bool and option.default is None):
        choices = [*([None] if option.default is None else []), *(option.choices or (True, False))]
        return st.selectbox(label, choices, choices.index(option.default), format_func=_choice_label, **common)
    if option.kind is bool:
        return st.toggle(label, option.default, **common)
    if option.kind is tuple:
        lines = st.text_area(label, placeholder="One name on each line", **common).replace(",", "\n").splitlines()
        return tuple(filter(None, map(str.strip, lines))) or option.default
    if option.kind is str:
        return st.text_input(label, option.default, **common) or option.default
    low, high, value = (None if x is None else option.kind(x) for x in (option.low, option.high, option.default))
    number_format = "%g" if option.kind is float else None
    return st.number_input(label, low, high, value, format=number_format, placeholder="Automatic", **common)


def _choice_label(choice: object) -> str:
    return "Automatic" if choice is None else str(choice)
