"""Import a model's safetensors from huggingface.co into an Ollama server."""

import logging
import re
from pathlib import Path
from typing import Any

import ollama
import orjson

from pipeline.errors import ServerError
from pipeline.llm import names
from pipeline.llm.native import OllamaServer, adding
from pipeline.llm.server import LOOKUP_SECONDS

log = logging.getLogger(__name__)

IMPORT_SECONDS = 3600.0
SMALL_BYTES = 2 * 10**9
"""Models with smaller weights than this lose too much at four bits."""

_WANTED = re.compile(r"(?!consolidated)[^/]+\.(safetensors|json|jinja|model)")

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


def import_model(store: OllamaServer, name: str) -> None:
    folder = _download(name.removeprefix("hf:"))
    files = sorted(path for path in folder.iterdir() if _WANTED.fullmatch(path.name))
    weights = sum(path.stat().st_size for path in files if path.suffix == ".safetensors")
    quantize = "q8_0" if weights < SMALL_BYTES else "q4_K_M"
    log.info("Converting %s to %s. This is done once, and can take a few minutes.", name, quantize)
    with store.translated():
        try:
            with adding({}, IMPORT_SECONDS):
                blobs = {path.name: store.client.create_blob(path) for path in files}
            with adding(prompting(folder), IMPORT_SECONDS):
                list(store.client.create(names.tag(name), files=blobs, quantize=quantize, stream=True))
        except ollama.ResponseError as error:
            raise ServerError(f"Ollama cannot convert {name} ({error.error}). Name another with --model.") from None
    if (store.show(names.tag(name)) or {}).get("template", "").strip() == "{{ .Prompt }}" and not prompting(folder):
        log.warning("Ollama knows no chat template for %s, so it will follow instructions poorly.", name)


def prompting(folder: Path) -> dict[str, Any]:
    """How to prompt this model, where Ollama would not work it out for itself."""
    config = folder / "config.json"
    if config.exists() and orjson.loads(config.read_bytes()).get("model_type", "").startswith("qwen3_5"):
        return {"renderer": "qwen3.5", "parser": "qwen3.5"}
    templates = [*folder.glob("tokenizer_config.json"), *folder.glob("chat_template.*")]
    if any(b"<|im_start|>" in path.read_bytes() for path in templates):
        return {"template": CHATML, "parameters": {"stop": ["<|im_end|>"]}}
    return {}


def _download(repository: str) -> Path:
    """File by file: the threads of `snapshot_download` would hold up Ctrl-C until the weights had arrived."""
    from huggingface_hub import hf_hub_download, model_info

    log.info("Downloading %s from huggingface.co.", repository)
    try:
        found = model_info(repository, timeout=LOOKUP_SECONDS)
        wanted = [file.rfilename for file in found.siblings or () if _WANTED.fullmatch(file.rfilename)]
        if not any(name.endswith(".safetensors") for name in wanted):
            raise FileNotFoundError("it has no safetensors weights; for GGUF, use --model hf.co/OWNER/REPO")
        paths = [hf_hub_download(repository, name, revision=found.sha) for name in wanted]
    except Exception as error:  # The hub's errors, those of its HTTP library and those of the disk.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ServerError(
            f"{repository} could not be downloaded from huggingface.co ({cause}). "
            "Check its name and the network; a gated model needs HF_TOKEN."
        ) from error
    return Path(paths[0]).parent
