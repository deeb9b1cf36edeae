"""Getting a server and a model."""

import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
import rattler
from rattler.exceptions import SolverError

from pipeline.errors import AnswerError, ServerError, UsageError
from pipeline.llm import connect, hosts, huggingface, names, private, provisioning
from pipeline.settings import Settings
from tests.support.standin import StandIn

ROOT = Path(__file__).parents[2]
LAYER = {"status": "pulling", "digest": "sha256:1", "total": 100, "completed": 50}
TOO_OLD = {
    "error": "pull model manifest: 412:\nThe model you are attempting to pull requires a newer version of Ollama."
}
LLAMA = {
    "config.json": '{"architectures": ["LlamaForCausalLM"]}',
    "model.safetensors": "weights",
    "tokenizer.json": "{}",
    "tokenizer_config.json": '{"chat_template": "<|im_start|>"}',
}
HUB = {
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": LLAMA,
    "HuggingFaceTB/SmolLM2-1.7B-Instruct-GGUF": {"smollm2-1.7b-instruct-q4_k_m.gguf": "weights"},
    "Some.One/Model-1B": LLAMA,
    "some/granite": LLAMA | {"config.json": '{"architectures": ["GraniteForCausalLM"]}'},
    "some/ready": dict.fromkeys(
        ["m-F16.gguf", "mmproj-Q4_K_M.gguf", "m-Q4_K_M-00001-of-00002.gguf", "m-Q8_0.gguf"], "weights"
    ),
    "some/onnx": {"config.json": "{}", "model.onnx": "weights"},
}


def reachable(name):
    return [{"status": "pulling manifest"}, LAYER, {"status": "success"}]


def unreachable(name):
    return [{"status": "pulling manifest"}, {"error": "pull model manifest: dial tcp: no such host"}]


def chosen(server, model=None, **more):
    with connect(Settings(host=[server.host] if server else [], model=model), **more) as connection:
        assert connection.context
        return connection.name


@pytest.fixture(autouse=True)
def downloads(monkeypatch, tmp_path):
    """Puts `HUB` in place of huggingface.co. Gives the weights that were downloaded."""
    weights = []

    def model_info(repository, timeout):
        return SimpleNamespace(sha="1", siblings=[SimpleNamespace(rfilename=file) for file in HUB[repository]])

    def download(repository, file, revision):
        if file.endswith((".gguf", ".safetensors")):
            weights.append(file)
        (tmp_path / file).write_text(HUB[repository][file])
        return str(tmp_path / file)

    monkeypatch.setattr("huggingface_hub.model_info", model_info)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    return weights


@pytest.fixture
def installed(monkeypatch, tmp_path):
    """No host is named, and the `ollama` on the path is a stand-in. Gives the file in which it notes each start."""
    starts = tmp_path / "starts"
    program = tmp_path / "ollama"
    program.write_text(f"""#!{sys.executable}
import os, sys
sys.path.insert(0, {str(ROOT)!r})
from tests.support.standin import StandIn
with open({str(starts)!r}, "a") as file:
    print(os.environ["OLLAMA_HOST"], os.environ["OLLAMA_NO_CLOUD"], file=file)
port = int(os.environ["OLLAMA_HOST"].split(":")[1])
version = "0.24.0"
pull = lambda name: [{TOO_OLD!r} if version == "0.24.0" else dict(status="success")]
answer = lambda request: os._exit(1) if request["prompt"] == "crash" else "1"
StandIn(answer, port=port, pull=pull, version=version).stopped.wait()
""")
    program.chmod(0o755)
    monkeypatch.delenv("OLLAMA_HOST")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(private, "cache", lambda: tmp_path)
    return starts


@pytest.fixture
def channel(installed, monkeypatch, tmp_path):
    """No `ollama` is on the path. Stands for conda-forge, with `offered` builds, and notes which were `installed`."""
    script = (tmp_path / "ollama").read_text()
    (tmp_path / "ollama").unlink()
    channel = SimpleNamespace(offered=[("0.24.0", "cpu_0")], installed=[], error=None, machine=[])

    async def solve(channels, specs, virtual_packages):
        builds = [
            rattler.PackageRecord("ollama", version, rattler.BuildString(build), 0, "noarch")
            for version, build in channel.offered
        ]
        if fitting := [build for build in builds if rattler.MatchSpec(specs[0]).matches(build)]:
            return fitting[:1]
        raise SolverError("No candidates were found.")

    async def install(packages, target_prefix, show_progress):
        [package] = packages
        program = target_prefix / "bin/ollama"
        program.parent.mkdir(parents=True, exist_ok=True)
        program.write_text(script.replace('version = "0.24.0"', f'version = "{package.version}"'))
        program.chmod(0o755)
        if channel.error:
            raise channel.error
        channel.installed.append(f"{package.version} {package.build}")

    def detect():
        found = [SimpleNamespace(name=rattler.PackageName(name)) for name in channel.machine]
        return [SimpleNamespace(into_generic=lambda each=each: each) for each in found]

    monkeypatch.setattr(rattler, "solve", solve)
    monkeypatch.setattr(rattler, "install", install)
    monkeypatch.setattr(rattler.VirtualPackage, "detect", detect)
    return channel


def listening(host):
    try:
        return httpx.get(f"http://{host}/api/version", trust_env=False).is_success
    except httpx.TransportError:
        return False


def test_the_default_model_is_pulled_once(downloads):
    with StandIn(pull=reachable) as server:
        assert chosen(server) == chosen(server) == "qwen3.5:4b"
    assert (len(server.sent("/api/pull")), downloads) == (1, [])


@pytest.mark.parametrize("version", ["0.24.0", "0.40.16"])
def test_without_the_registry_the_fallback_is_imported_once_and_the_user_is_told(version, downloads, caplog):
    with StandIn(pull=unreachable, version=version) as server:
        assert chosen(server) == chosen(server) == names.FALLBACK
    [created] = server.sent("/api/create")
    assert downloads == list(created["files"]) == ["smollm2-1.7b-instruct-q4_k_m.gguf"]
    assert (created["template"], created.get("quantize")) == (huggingface.CHATML, None)
    assert "registry cannot be reached" in caplog.text


def test_the_fallback_is_converted_where_its_gguf_cannot_be_had(downloads, monkeypatch):
    monkeypatch.delitem(HUB, "HuggingFaceTB/SmolLM2-1.7B-Instruct-GGUF")
    with StandIn(pull=unreachable, version="0.34.0") as server:
        assert chosen(server) == names.FALLBACK
    assert downloads == ["model.safetensors"]


def test_one_whole_quantized_file_of_a_gguf_repository_is_taken(downloads):
    with StandIn(version="0.40.16") as server:
        assert chosen(server, "hf:some/ready") == "hf:some/ready"
    assert downloads == ["m-Q8_0.gguf"]


@pytest.mark.parametrize(
    ("name", "version", "why"),
    [
        ("Some.One/Model-1B", "0.34.1", "Ollama 0.34.1 no longer converts"),
        ("some/granite", "0.24.0", "cannot convert its architecture"),
        ("some/onnx", "0.24.0", "no safetensors"),
        ("some/missing", "0.24.0", "Check its name"),
    ],
)
def test_a_model_that_the_server_cannot_import_is_refused_before_its_download(name, version, why, downloads):
    with StandIn(version=version) as server, pytest.raises(ServerError, match=why):
        chosen(server, f"hf:{name}")
    assert downloads == []


def test_a_silent_registry_is_waited_for_only_briefly_once_the_fallback_is_there(monkeypatch):
    monkeypatch.setattr(provisioning, "RECHECK_SECONDS", 0.05)
    monkeypatch.setattr(provisioning, "REGISTRY_SECONDS", None)

    def silent(name):
        yield {"status": "pulling manifest"}
        server.stopped.wait(10)
        yield {"status": "success"}

    with StandIn(pull=silent, models={names.tag(names.FALLBACK): {}}) as server:
        assert chosen(server) == names.FALLBACK


def test_a_pause_within_a_download_is_waited_out(monkeypatch):
    monkeypatch.setattr(provisioning, "REGISTRY_SECONDS", 0.3)

    def verifying(name):
        yield LAYER
        time.sleep(0.5)
        yield {"status": "success"}

    with StandIn(pull=verifying) as server:
        assert chosen(server) == names.DEFAULT


@pytest.mark.parametrize("how", [{"model": "gemma3"}, {"name": "gemma3"}, {"used": names.DEFAULT}])
def test_a_model_that_was_named_or_used_never_drops_to_the_fallback(how, downloads):
    with StandIn(pull=unreachable) as server, pytest.raises(ServerError, match="registry cannot be reached"):
        chosen(server, **how)
    assert downloads == []


def test_a_pull_that_fails_for_another_reason_does_not_fall_back(downloads):
    server = StandIn(pull=lambda name: [LAYER, {"error": "digest mismatch"}])
    with server, pytest.raises(ServerError, match="could not be pulled"):
        chosen(server)
    assert downloads == []


@pytest.mark.parametrize(("model", "needed"), [(None, "Ollama 0.30.0 or newer"), ("gemma4", "a newer Ollama")])
def test_a_users_server_that_is_too_old_for_the_model_is_named_with_the_version_needed(model, needed, downloads):
    with StandIn(pull=lambda name: [TOO_OLD]) as server, pytest.raises(ServerError) as raised:
        chosen(server, model)
    assert f"needs {needed}, and {server.host} runs 0.24.0. Install" in str(raised.value)
    assert downloads == []


def test_an_out_keeps_its_model_unless_another_is_named():
    with StandIn(models={"standin": {}, names.DEFAULT: {}}) as server:
        assert chosen(server, used="standin") == "standin"
        assert chosen(server, names.DEFAULT, used="standin") == names.DEFAULT


def test_a_misspelt_model_is_named_in_the_error():
    with StandIn() as server, pytest.raises(ServerError, match="There is no model qwne"):
        chosen(server, "qwne")


def test_an_hf_model_is_imported_with_a_template_that_calls_tools():
    with StandIn() as server:
        assert chosen(server, "hf:Some.One/Model-1B") == "hf:Some.One/Model-1B"
    created = server.sent("/api/create")[-1]
    assert created["model"] == "hf-some-one/model-1b:rowmill"
    assert set(created["files"]) == {"model.safetensors", "config.json", "tokenizer.json", "tokenizer_config.json"}
    assert (created["template"], created["parameters"]) == (huggingface.CHATML, {"stop": ["<|im_end|>"]})


@pytest.mark.parametrize(
    ("kind", "expected"), [("qwen3_5", {"renderer": "qwen3.5", "parser": "qwen3.5"}), ("gemma3", {})]
)
def test_other_families_do_not_get_the_chatml_template(kind, expected, tmp_path):
    (tmp_path / "config.json").write_text(f'{{"model_type": "{kind}"}}')
    assert huggingface.prompting([tmp_path / "config.json"]) == expected


@pytest.mark.parametrize("name", ["hf:", "hf:owner", "hf:../x", "hf:a/b/c"])
def test_a_malformed_repository_is_bad_usage(name):
    with pytest.raises(UsageError, match="OWNER/REPO"):
        chosen(None, name)


def test_ollama_host_is_used_and_then_the_default_port(installed, monkeypatch):
    with StandIn() as usual, StandIn() as named:
        monkeypatch.setattr(hosts, "DEFAULT_URL", usual.host)
        with monkeypatch.context() as patch:
            patch.setenv("OLLAMA_HOST", named.host)
            chosen(None, "standin")
        assert named.traffic
        assert not usual.traffic
        chosen(None, "standin")
        assert usual.sent("/api/generate")
    assert not installed.exists()


def test_no_server_is_started_when_the_named_one_is_dead(installed, monkeypatch, dead_host):
    monkeypatch.setenv("OLLAMA_HOST", dead_host)
    with pytest.raises(ServerError, match=dead_host):
        chosen(None, "standin")
    assert not installed.exists()


def test_a_private_server_starts_on_loopback_restarts_after_a_crash_and_stops(installed, monkeypatch):
    monkeypatch.setattr("pipeline.llm.pool.FIRST_WAIT", 0.1)
    with connect(Settings(model="standin")) as model:
        with pytest.raises(AnswerError, match="down twice"):
            model.generate("", "crash", {"type": "integer"}, max_tokens=5)
        assert model.generate("", "fine", {"type": "integer"}, max_tokens=5).text == "1"
    host, no_cloud = installed.read_text().split()[:2]
    assert (host.split(":")[0], no_cloud) == ("127.0.0.1", "1")
    assert not listening(host)


def test_a_private_server_does_not_outlive_a_killed_run(installed, tmp_path):
    script = f"""
import pathlib, time
from pipeline.llm import private
private.cache = lambda: pathlib.Path({str(tmp_path)!r})
server = private.PrivateServer(2048)
print(server.version(), flush=True)
time.sleep(60)"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, cwd=ROOT) as run:
        assert run.stdout.readline().startswith(b"Ollama")
        host = installed.read_text().split()[0]
        assert listening(host)
        run.kill()
    assert any(not listening(host) or time.sleep(0.1) for _ in range(200))


def test_a_program_that_does_not_start_points_to_its_log(installed, tmp_path):
    (tmp_path / "ollama").write_text(f"#!{sys.executable}\nraise SystemExit('no such library')")
    with pytest.raises(ServerError, match=r"ollama\.log"):
        chosen(None, "standin")
    assert "no such library" in (tmp_path / "ollama.log").read_text()


def test_a_failed_install_says_what_to_do_and_a_good_one_is_kept(channel, tmp_path):
    channel.error = OSError("no network")
    with pytest.raises(ServerError, match=r"no network.*--host"):
        chosen(None, "standin")
    channel.error = None
    assert chosen(None, "standin") == "standin"
    assert private.program(install=False) == str(tmp_path / "ollama/bin/ollama")


@pytest.mark.parametrize(
    ("machine", "newest_cuda", "expected"),
    [
        ([], "0.32.0", "0.32.15 cpu_0"),
        (["__cuda"], "0.32.0", "0.32.0 cuda_130"),
        (["__cuda"], "0.17.0", "0.32.15 cpu_0"),
    ],
)
def test_the_gpu_build_is_installed_where_there_is_a_gpu_and_it_is_recent(machine, newest_cuda, expected, channel):
    channel.machine, channel.offered = machine, [("0.32.15", "cpu_0"), (newest_cuda, "cuda_130")]
    private.program(install=True)
    assert channel.installed == [expected]


def test_our_own_server_is_upgraded_for_a_model_that_needs_it(channel):
    with pytest.raises(ServerError, match=r"needs Ollama 0\.30\.0"):
        chosen(None)
    channel.offered = [("0.32.15", "cpu_0")]
    assert chosen(None) == names.DEFAULT
    assert channel.installed == ["0.24.0 cpu_0", "0.32.15 cpu_0"]


def test_the_users_own_program_is_never_upgraded(installed, monkeypatch):
    monkeypatch.setattr(private, "_packages", lambda: pytest.fail("conda-forge was asked"))
    with pytest.raises(ServerError, match=r"needs Ollama 0\.30\.0"):
        chosen(None)
