"""Finds the entailment model on this machine. Only `pull` uses the network."""

from importlib.util import find_spec
from pathlib import Path

from snowcheck.config.nli import NliSettings, model_folder
from snowcheck.model.errors import SnowcheckError


def require_model(nli: NliSettings) -> Path | None:
    """The folder of the model, or None if it is switched off. Raises if it is wanted and missing."""
    if not nli.enabled:
        return None
    if missing := [name for name in ("torch", "transformers") if find_spec(name) is None]:
        raise SnowcheckError(f"--nli needs {missing[0]}. Install snowcheck with its `nli` extra.")
    if (folder := model_folder(nli)) is None:
        raise SnowcheckError(f"{nli.model}: this model is not on this machine. Run `snowcheck models pull`.")
    return folder
