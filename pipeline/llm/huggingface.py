"""Import a model from huggingface.co into an Ollama server: as a ready GGUF file, or else by having it converted."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import ollama
import orjson

from pipeline.errors import ServerError
from pipeline.llm import names
from pipeline.llm.native import OllamaServer, request_extras
from pipeline.llm.server import LOOKUP_SECONDS

log = logging.getLogger(__name__)

IMPORT_SECONDS = 3600.0
SMALL_BYTES = 2 * 10**9
"""Models with smaller weights than this lose too much at four bits."""
CONVERTS_BEFORE = "0.34.1"
"""From this version on, Ollama does not convert safetensors to GGUF."""

_WEIGHTS = r"(?!consolidated)[^/]+\.safetensors"
_SETTINGS = r"(?!consolidated)[^/]+\.(json|jinja|model)"
_PROMPTING = r"config\.json|tokenizer_config\.json|chat_template\.\w+"
_GGUF = r"(?i)(?!.*(mmproj|-of-\d+\.))[^/]+\.gguf"  # Neither an image projector nor a part of a split file.
_QUANTIZATIONS = ("q4_k_m", "q8_0", "q5_k_m", "q6_k", "q4_0")
"""In order of preference."""
_NO_TENSORS = (2).to_bytes(8, "little") + b"{}"

# Ollama finds a model's tool calls by the text that follows the first `if .ToolCalls`.
CHATML = """\
{{- if or .System .Tools }}<|im_start|>system
{{ .System }}
{{- if .Tools }}

These functions are available:
<tools>
{{- range .Tools }}
{{ . }}
{{- end }}
</tools>
To use them, answer with a list of calls in this form and nothing else:
<tool_call>[{"name": "function_name", "arguments": {"parameter": "value"}}]</tool_call>
{{- end }}<|im_end|>
{{ end }}
{{- range .Messages }}
{{- if eq .Role "assistant" }}<|im_start|>assistant
{{ .Content }}
{{- if .ToolCalls }}<tool_call>[
{{- range $index, $call := .ToolCalls }}{{ if $index }}, {{ end -}}
{"name": "{{ $call.Function.Name }}", "arguments": {{ $call.Function.Arguments }}}
{{- end }}]</tool_call>
{{- end }}<|im_end|>
{{ else if eq .Role "tool" }}<|im_start|>user
<tool_response>{{ .Content }}</tool_response><|im_end|>
{{ else if eq .Role "user" }}<|im_start|>user
{{ .Content }}<|im_end|>
{{ end }}
{{- end }}<|im_start|>assistant
"""


class Repository(NamedTuple):
    name: str
    revision: str | None
    files: list[str]

    def matching(self, pattern: str) -> list[str]:
        return [file for file in self.files if re.fullmatch(pattern, file)]


def import_model(server: OllamaServer, name: str) -> None:
    """Raises `ServerError` before any weights are downloaded, if the server could not use them."""
    source = _look_up(name.removeprefix("hf:"))
    quantize = None
    if ready := _ready_gguf(source):
        files = _download_weights(*ready)
    else:
        _require_conversion(server, source)
        files = _download_weights(source, source.matching(f"{_WEIGHTS}|{_SETTINGS}"))
        quantize = "q8_0" if sum(path.stat().st_size for path in files) < SMALL_BYTES else "q4_K_M"
        log.info("Converting %s to %s. This is done once, and can take a few minutes.", name, quantize)
    settings = prompting(_download(source, source.matching(_PROMPTING)))
    if error := _create(server, names.tag(name), files, settings, quantize):
        raise ServerError(f"Ollama cannot import {name} ({error}). Name another with --model.")
    if not settings and (server.show(names.tag(name)) or {}).get("template", "").strip() == "{{ .Prompt }}":
        log.warning("Ollama knows no chat template for %s, so it will follow instructions poorly.", name)


def prompting(files: Sequence[Path]) -> dict[str, Any]:
    """How to prompt the model that has these settings files, where Ollama would not work it out for itself."""
    contents = {path.name: path.read_bytes() for path in files}
    if orjson.loads(contents.pop("config.json", b"{}")).get("model_type", "").startswith("qwen3_5"):
        return {"renderer": "qwen3.5", "parser": "qwen3.5"}
    if any(b"<|im_start|>" in content for content in contents.values()):
        return {"template": CHATML, "parameters": {"stop": ["<|im_end|>"]}}
    return {}


def _ready_gguf(source: Repository) -> tuple[Repository, list[str]] | None:
    """One GGUF file of this repository, or of its owner's REPO-GGUF. Never a stranger's copy."""
    if not source.matching(_GGUF):
        with suppress(ServerError):  # Most models have no such repository.
            source = _look_up(f"{source.name}-GGUF")
    files = source.matching(_GGUF)
    preferred = [file for quantization in _QUANTIZATIONS for file in files if quantization in file.lower()]
    return (source, (preferred or files)[:1]) if files else None


def _require_conversion(server: OllamaServer, source: Repository) -> None:
    if not source.matching(_WEIGHTS) or "config.json" not in source.files:
        why = "it has no safetensors model to convert"
    elif server.at_least(CONVERTS_BEFORE):
        why = f"Ollama {server.release} no longer converts safetensors"
    elif not _knows_architecture(server, source):
        why = f"Ollama {server.release} cannot convert its architecture"
    else:
        return
    raise ServerError(
        f"No GGUF file could be had from {source.name} or {source.name}-GGUF, and {why}. "
        "Name a repository that has one, with --model hf:OWNER/REPO, or a model of Ollama's library."
    )


def _knows_architecture(server: OllamaServer, source: Repository) -> bool:
    """Start a conversion with no tensors and no tokenizer. It must fail, but Ollama checks the architecture first."""
    with TemporaryDirectory() as folder:
        (empty := Path(folder, "model.safetensors")).write_bytes(_NO_TENSORS)
        error = _create(server, "rowmill-probe", [empty, *_download(source, ["config.json"])], {}, None)
    return "unsupported architecture" not in error


def _create(
    server: OllamaServer, tag: str, files: Sequence[Path], settings: dict[str, Any], quantize: str | None
) -> str:
    """Ollama's complaint, or "" if it made the model."""
    with server.translated():
        try:
            with request_extras({}, IMPORT_SECONDS):
                blobs = {path.name: server.client.create_blob(path) for path in files}
            with request_extras(settings, IMPORT_SECONDS):
                list(server.client.create(tag, files=blobs, quantize=quantize, stream=True))
        except ollama.ResponseError as error:
            return str(error.error)
    return ""


def _look_up(name: str) -> Repository:
    from huggingface_hub import model_info

    with _hub_errors(name):
        found = model_info(name, timeout=LOOKUP_SECONDS)
    return Repository(name, found.sha, [file.rfilename for file in found.siblings or ()])


def _download_weights(repository: Repository, files: list[str]) -> list[Path]:
    log.info("Downloading %s from huggingface.co.", repository.name)
    return _download(repository, files)


def _download(repository: Repository, files: list[str]) -> list[Path]:
    """File by file: the threads of `snapshot_download` would hold up Ctrl-C until the weights had arrived."""
    from huggingface_hub import hf_hub_download

    with _hub_errors(repository.name):
        return [Path(hf_hub_download(repository.name, file, revision=repository.revision)) for file in files]


@contextmanager
def _hub_errors(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub's errors, those of its HTTP library and those of the disk.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ServerError(
            f"{name} could not be downloaded from huggingface.co ({cause}). "
            "Check its name and the network; a gated model needs HF_TOKEN."
        ) from error
