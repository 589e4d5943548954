"""Upload a finished run to the Hugging Face Hub."""

import logging
from pathlib import Path

from huggingface_hub import CommitOperationAdd, HfApi, get_token

from ...engines.folders import COUNT_FILES
from ...model.errors import UsageError
from .card import CARD, for_the_hub
from .checkpoints import MODEL_FILES
from .folder import RECORD
from .plot import PLOT

logger = logging.getLogger(__name__)

# By name, so that nothing else that a user keeps in the folder is published.
_FILES = {
    *MODEL_FILES,
    *COUNT_FILES,
    *("recipe.yaml", RECORD, PLOT),
    *(path.name for path in (Path(__file__).parents[2] / "model").glob("*.py")),
}


def prepare(name: str, public: bool) -> str:
    """Find out before training whether the upload can work. Creates the repository, and returns its full id."""
    if not get_token():
        raise UsageError(
            "--push-to-hub needs a login. Run `hf auth login`, or set HF_TOKEN, with a token that can write."
        )
    api = HfApi()
    try:
        repository = api.create_repo(name, private=not public, exist_ok=True).repo_id
        api.auth_check(repository, write=True)
        found = api.model_info(repository)
    except Exception as error:  # a bad name, a refusal, or any failure of the network
        raise UsageError(
            f"Can't push to {name}: {_cause(error)}\n"
            "Check the name (owner/name) and the connection, and run `hf auth login` with a token that can write there."
        ) from error
    if not found.private and not public:
        raise UsageError(f"{repository} is public already. Give --public to upload there, or name another repository.")
    if found.private and public:
        raise UsageError(f"{repository} is private already. Make it public in its settings, or leave out --public.")
    if any(file.rfilename == "config.json" for file in found.siblings or []):
        logger.warning("%s holds a model already. The upload will be its next version.", repository)
    return repository


def upload(folder: Path, repository: str) -> None:
    """In one commit, so that the repository never holds half a model."""
    try:
        files = [CommitOperationAdd(path.name, path) for path in sorted(folder.iterdir()) if path.name in _FILES]
        if (folder / CARD).is_file():
            files.append(CommitOperationAdd(CARD, for_the_hub((folder / CARD).read_bytes(), repository)))
        HfApi().create_commit(repository, files, commit_message="Upload the trained model")
    except Exception as error:
        raise UsageError(
            f"The upload to {repository} failed: {_cause(error)}\n"
            f"The model is safe in {folder}. Run the same command again: it will only upload."
        ) from error
    logger.info("Uploaded to %s.", repository)


def _cause(error: Exception) -> str:
    return " ".join(str(error).split())[:300] or type(error).__name__
