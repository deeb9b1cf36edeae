"""Model names: the default, the fallback, those to refuse, and what a server calls an import."""

import re

from pipeline.errors import UsageError

DEFAULT = "qwen3.5:4b"
DEFAULT_NEEDS = "0.30.0"
"""The oldest Ollama to which the registry gives the default model."""
FALLBACK = "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct"


def check(name: str) -> None:
    """Ollama forwards even a question about a cloud model, so these are refused before any request."""
    if re.search(r":(.*-)?cloud(:|$)", name.strip(), re.I):
        raise UsageError(
            f"{name} is a cloud model, so documents would leave this machine. Name a local model with --model."
        )
    if name.startswith("hf:") and not re.fullmatch(r"hf:\w[\w.-]*/\w[\w.-]*", name, re.A):
        raise UsageError(f"{name} does not name a Hugging Face repository. Write it as hf:OWNER/REPO.")


def tag(name: str) -> str:
    """What Ollama calls this model."""
    if not name.startswith("hf:"):
        return name
    owner, repository = name.removeprefix("hf:").lower().split("/")
    return f"hf-{owner.replace('.', '-')}/{repository}:rowmill"
