import json
import os
import re
import shlex
import subprocess

import pytest

from pipeline import schedule
from pipeline.errors import RowmillError, UsageError
from pipeline.schedule import ScheduledJob

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses sh")

AWKWARD = 'it\'s "100%" $HOME `x` \\% \\\\ é #1'
ECHO = """
import json, os, sys
def main():
    print(json.dumps([os.getcwd(), sys.argv[1:], os.environ.get("ROWMILL_MODEL")]))
"""
CRONTAB = """#!/bin/sh
if [ -e "$0.broken" ]; then echo "permission denied" >&2; exit 1; fi
if [ "$1" = - ]; then cat >"$0.txt"; elif [ -e "$0.txt" ]; then cat "$0.txt"
else echo "no crontab for you" >&2; exit 1; fi
"""


@pytest.fixture
def crontab(tmp_path, monkeypatch):
    """The file behind a stand-in, so that no test touches the real crontab."""
    (tmp_path / "crontab").write_text(CRONTAB)
    (tmp_path / "crontab").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.defpath}")
    return tmp_path / "crontab.txt"


def as_cron(job, halves=False):
    escaped = r"\\([%\\])" if halves else r"\\(%)"
    command = job.cron().split(" ", 5)[5]
    assert "%" not in re.sub(escaped, "", command)
    return ["/bin/sh", "-c", re.sub(escaped, r"\1", command)]


def as_debian_cron(job):
    return as_cron(job, halves=True)


def as_systemd(job):
    line = re.search("ExecStart=(.*)", job.systemd())[1]
    assert not re.search("[%$]", line.replace("%%", "").replace("$$", ""))
    return shlex.split(line.replace("%%", "%").replace("$$", "$"))


def as_windows(job):
    python, line = (text.replace("''", "'") for text in re.findall("'((?:[^']|'')*)'", job.windows())[:2])
    assert "%" not in line
    program = line.removeprefix('-P -c "').removesuffix('"')
    return [python, "-P", "-c", re.sub(r'(\\+)"', lambda m: "\\" * (len(m[1]) // 2) + '"', program)]


@pytest.mark.parametrize("scheduler", [as_cron, as_debian_cron, as_systemd, as_windows])
def test_the_job_runs_from_a_bare_environment_with_awkward_paths(tmp_path, monkeypatch, scheduler):
    (package := tmp_path / "pipeline").mkdir()
    (package / "__init__.py").touch()
    (package / "cli.py").write_text(ECHO)
    (package / "__main__.py").write_text("from pipeline.cli import main; main()")
    (cwd := tmp_path / AWKWARD).mkdir()
    (cwd / "pipeline.py").write_text("raise SystemExit('the wrong module')")
    monkeypatch.setenv("ROWMILL_MODEL", AWKWARD)
    monkeypatch.delenv("PYTHONPATH", raising=False)  # The job would keep it, and miss the package above.
    command = scheduler(ScheduledJob("inbox", "02:00", ["--out", AWKWARD], cwd))
    seen = subprocess.check_output(command, env={"PYTHONPATH": str(tmp_path)}, cwd="/")
    assert json.loads(seen) == [str(cwd), ["extract", str(cwd / "inbox"), "--out", AWKWARD], AWKWARD]


def test_no_secret_is_written_into_a_job(tmp_path, monkeypatch):
    secrets = {"OLLAMA_API_KEY": "hush", "ROWMILL_HOST": "https://me:hush@example.com", "ROWMILL_PASSWORD": "hush"}
    for name, value in (secrets | {"OLLAMA_HOST": "127.0.0.1:7", "UNRELATED": "hush"}).items():
        monkeypatch.setenv(name, value)
    job = ScheduledJob(tmp_path)
    assert set(secrets) <= set(job.withheld)
    for text in (job.cron(), job.systemd(), job.windows()):
        assert "hush" not in text and "127.0.0.1:7" in text
    for arguments in (["--password", "hush"], ["--api-key=hush"], ["--host", secrets["ROWMILL_HOST"]]):
        with pytest.raises(UsageError, match=r"rowmill\.toml") as refusal:
            ScheduledJob(tmp_path, arguments=arguments)
        assert "hush" not in str(refusal.value)


@pytest.mark.parametrize(("folder", "at"), [("in", "24:00"), ("in", "2"), ("in", "02:60"), ("two\nlines", "02:00")])
def test_what_cron_cannot_hold_is_refused(folder, at):
    with pytest.raises(UsageError):
        ScheduledJob(folder, at).cron()


def test_installing_twice_replaces_and_other_lines_are_left_alone(tmp_path, crontab):
    theirs = b"# caf\xe9\n\nMAILTO=ops\n5 4 * * * backup 50\\%  \n"
    crontab.write_bytes(theirs)
    for job in (
        ScheduledJob(tmp_path / "a", "2:00"),
        ScheduledJob(tmp_path / "b", "03:00"),
        ScheduledJob("a", "23:05", cwd=tmp_path),
    ):
        schedule.install(job)
    assert [line.split(" *")[0] for line in schedule.installed()] == ["0 3", "5 23"]
    assert [schedule.remove(ScheduledJob(tmp_path / name)) for name in "aab"] == [True, False, True]
    assert crontab.read_bytes() == theirs


def test_a_crontab_that_cannot_be_read_is_not_taken_for_an_empty_one(tmp_path, crontab):
    assert schedule.installed() == []
    crontab.with_suffix(".broken").touch()
    with pytest.raises(RowmillError, match="permission denied"):
        schedule.installed()


def test_a_machine_without_cron_is_told_so(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(RowmillError, match="Install cron"):
        schedule.install(ScheduledJob(tmp_path))


def test_the_windows_task_starts_and_goes_on_when_on_battery():
    [settings] = [line for line in ScheduledJob("inbox").windows().splitlines() if line.startswith("$settings =")]
    assert {"-AllowStartIfOnBatteries", "-DontStopIfGoingOnBatteries"} <= set(settings.split())
