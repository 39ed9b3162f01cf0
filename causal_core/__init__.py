"""Causal Explorer's public interface. Each name loads on first use, which keeps the import instant."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "Dataset": "dataset",
    "Graph": "graphs.graph",
    "InputError": "errors",
    "Knowledge": "graphs.knowledge",
    "Project": "project",
    "Result": "result",
    "compare": "evaluate.report",
    "discover": "methods.discover",
    "fit_model": "generate.model",
    "load_example": "examples.gallery",
    "open_project": "project_file",
    "prepare": "preparation.pipeline",
    "read_data": "io.data",
    "read_graph": "io.graphs",
    "read_knowledge": "io.knowledge",
    "save_project": "project_file",
    "simulate": "simulation.scenario",
    "stability": "experiments.stability",
    "write_graph": "io.graphs",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
