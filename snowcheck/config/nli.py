"""The [nli] table: the entailment model."""

from pathlib import Path

from snowcheck.config.section import Section
from snowcheck.model.text import digest

DEFAULT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"
_DEFAULT_REVISION = "a150876415327c80daeff35ca6f68f5ed8cf5c24"


class NliSettings(Section, frozen=True):
    enabled: bool = False
    # A name on the Hugging Face Hub, or a folder.
    model: str = DEFAULT_MODEL
    # A commit, tag or branch. The default model's is pinned.
    revision: str | None = None


def model_revision(nli: NliSettings) -> str:
    return nli.revision or (_DEFAULT_REVISION if nli.model == DEFAULT_MODEL else "main")


def model_folder(nli: NliSettings) -> Path | None:
    """Where the model's files are on this machine, if they are. This never uses the network."""
    if (folder := Path(nli.model).expanduser()).is_dir():
        return folder
    try:
        from huggingface_hub import try_to_load_from_cache

        found = try_to_load_from_cache(nli.model, "config.json", revision=model_revision(nli))
    except (ImportError, ValueError):
        return None
    return Path(found).parent if isinstance(found, str) else None


def model_version(nli: NliSettings) -> str | None:
    """Names the weights in use, so that a changed model is never served a stale result."""
    if not nli.enabled:
        return None
    folder = model_folder(nli)
    if folder is None or folder.parent.name == "snapshots":
        return f"{nli.model}@{folder.name if folder else model_revision(nli)}"
    files = sorted((file.name, file.stat()) for file in folder.iterdir() if file.is_file())
    return f"{nli.model}@{digest(repr([(name, s.st_size, s.st_mtime_ns) for name, s in files]), 12)}"
