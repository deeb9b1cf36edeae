"""Getting a server and a model."""

import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest

from pipeline.errors import AnswerError, ServerError, UsageError
from pipeline.llm import connect, hosts, huggingface, names, private, provisioning
from pipeline.settings import Settings
from tests.support.standin import StandIn

ROOT = Path(__file__).parents[2]
LAYER = {"status": "pulling", "digest": "sha256:1", "total": 100, "completed": 50}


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
    """The repositories asked for, each of which is a small ChatML model."""
    asked = []
    folder = tmp_path / "weights"
    folder.mkdir()
    (folder / "model.safetensors").write_bytes(b"weights")
    (folder / "config.json").write_text('{"architectures": ["LlamaForCausalLM"]}')
    (folder / "tokenizer.json").write_text("{}")
    (folder / "tokenizer_config.json").write_text('{"chat_template": "<|im_start|>"}')
    monkeypatch.setattr(huggingface, "_download", lambda repository: asked.append(repository) or folder)
    return asked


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
StandIn(lambda request: os._exit(1) if request["prompt"] == "crash" else "1", port=port).stopped.wait()
""")
    program.chmod(0o755)
    monkeypatch.delenv("OLLAMA_HOST")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(private, "cache", lambda: tmp_path)
    return starts


def listening(host):
    try:
        return httpx.get(f"http://{host}/api/version", trust_env=False).is_success
    except httpx.TransportError:
        return False


def test_the_default_model_is_pulled_once(downloads):
    with StandIn(pull=reachable) as server:
        assert chosen(server) == chosen(server) == "qwen3.5:4b"
    assert (len(server.sent("/api/pull")), downloads) == (1, [])


def test_without_the_registry_the_fallback_is_imported_once_and_the_user_is_told(downloads, caplog):
    with StandIn(pull=unreachable) as server:
        assert chosen(server) == chosen(server) == names.FALLBACK
    assert downloads == ["HuggingFaceTB/SmolLM2-1.7B-Instruct"]
    assert "registry cannot be reached" in caplog.text


def test_a_silent_registry_gets_only_a_glance_once_the_fallback_is_there(monkeypatch):
    monkeypatch.setattr(provisioning, "GLANCE_SECONDS", 0.05)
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


@pytest.mark.parametrize(
    "lines", [[LAYER, {"error": "digest mismatch"}], [{"error": "412: requires a newer version of Ollama"}]]
)
def test_a_pull_that_fails_for_another_reason_does_not_fall_back(lines, downloads):
    with StandIn(pull=lambda name: lines) as server, pytest.raises(ServerError, match="could not be pulled"):
        chosen(server)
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
    [created] = server.sent("/api/create")
    assert created["model"] == "hf-some-one/model-1b:rowmill"
    assert set(created["files"]) == {"model.safetensors", "config.json", "tokenizer.json", "tokenizer_config.json"}
    assert (created["template"], created["parameters"]) == (huggingface.CHATML, {"stop": ["<|im_end|>"]})


@pytest.mark.parametrize(
    ("kind", "expected"), [("qwen3_5", {"renderer": "qwen3.5", "parser": "qwen3.5"}), ("gemma3", {})]
)
def test_other_families_do_not_get_the_chatml_template(kind, expected, tmp_path):
    (tmp_path / "config.json").write_text(f'{{"model_type": "{kind}"}}')
    assert huggingface.prompting(tmp_path) == expected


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


def test_a_failed_install_says_what_to_do_and_a_good_one_is_kept(installed, monkeypatch, tmp_path):
    script = (tmp_path / "ollama").read_text()
    (tmp_path / "ollama").unlink()
    outcomes = iter([OSError("no network"), None])

    async def install(prefix):
        (prefix / "bin").mkdir(parents=True, exist_ok=True)
        (prefix / "bin/ollama").write_text(script)
        (prefix / "bin/ollama").chmod(0o755)
        if error := next(outcomes):
            raise error

    monkeypatch.setattr(private, "_install", install)
    with pytest.raises(ServerError, match=r"no network.*--host"):
        chosen(None, "standin")
    assert chosen(None, "standin") == "standin"
    assert private.program(install=False) == str(tmp_path / "ollama/bin/ollama")
