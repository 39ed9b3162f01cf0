"""Networks as safetensors files, which hold numbers and their description but no code."""

import json
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from causal_core.errors import InputError
from causal_core.io.export import write_atomically
from causal_core.methods.paire.network import Architecture, Network
from causal_core.methods.paire.training.presets import Recipe

SHIPPED = Path(__file__).with_name("paire.safetensors")
MOST_LAYERS = 100


def write_tensors(path: Path, tensors: dict[str, torch.Tensor], recipe: Recipe) -> None:
    write_atomically(path, save(tensors, {"recipe": json.dumps(asdict(recipe))}))


def read_tensors(path: Path) -> tuple[dict[str, torch.Tensor], Recipe]:
    try:
        with safe_open(path, "pt") as file:
            fields: dict[str, Any] = json.loads(file.metadata()["recipe"])
            fields = {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
            recipe = Recipe(architecture=Architecture(**fields.pop("architecture")), **fields)
            return {name: file.get_tensor(name).clone() for name in file.keys()}, recipe  # noqa: SIM118
    except (OSError, SafetensorError, ValueError, TypeError, KeyError, AttributeError) as error:
        raise _not_weights(path) from error


def load_network(path: str | Path | None, device: str) -> tuple[Network, Recipe]:
    """The shipped network by default. A file is read again only once it has changed."""
    path = SHIPPED if path is None else Path(path).expanduser()
    if not path.is_file():
        raise InputError(f'There is no file "{path}". Name the weights that `causal-explorer train` wrote.')
    return _load(path.resolve(), path.stat().st_mtime_ns, device)


@lru_cache(maxsize=4)
def _load(path: Path, changed: int, device: str) -> tuple[Network, Recipe]:
    tensors, recipe = read_tensors(path)
    try:
        if not _is_sensible(recipe):
            raise _not_weights(path)
        with torch.device("meta"):
            network = Network(recipe.architecture)
        network.load_state_dict(tensors, assign=True)
    except (RuntimeError, TypeError, ValueError) as error:
        raise _not_weights(path) from error
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise _not_weights(path)
    return network.to(device, torch.float32).requires_grad_(False), recipe


def _is_sensible(recipe: Recipe) -> bool:
    """The settings that the tensors' shapes do not vouch for."""
    shape = recipe.architecture
    counts = [shape.rows, shape.heads, *recipe.rounds, *recipe.variables, *recipe.rows]
    return (
        all(type(count) is int for count in counts)
        and len(recipe.variables) == len(recipe.rows) == 2
        and min(shape.rows, shape.heads, len(recipe.rounds)) > 0
        and shape.width % shape.heads == shape.node_width % shape.heads == 0
        and max(shape.blocks, shape.node_layers) <= MOST_LAYERS
    )


def _not_weights(path: Path) -> InputError:
    return InputError(f'"{path}" is damaged or does not hold PAIRE weights. Make it with `causal-explorer train`.')
