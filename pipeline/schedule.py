"""One nightly job, as text for cron, systemd or the Windows Task Scheduler, and its line in the user's crontab."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.errors import RowmillError, UsageError

_CARRIED = re.compile(r"(ROWMILL|OLLAMA)_\w+|XDG_(CACHE|DATA)_HOME|HF_HOME|SSL_CERT_(FILE|DIR)|PYTHONPATH", re.ASCII)
_SECRET = re.compile(r"(KEY|PASSWORD|TOKEN|SECRET|EXTRA[-_]BODY)$", re.IGNORECASE)
_LOGIN = re.compile(r"://[^/\s]*@|^[^/\s]+:[^/\s]+@|[?&]password=")
_MARK = re.compile(r" # (rowmill-[0-9a-f]{10})$")


@dataclass(frozen=True)
class ScheduledJob:
    folder: Path
    at: str = "02:00"
    arguments: list[str] = field(default_factory=list)
    """The options that follow `rowmill extract FOLDER`."""
    cwd: Path = field(default_factory=Path.cwd)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"([01]?[0-9]|2[0-3]):[0-5][0-9]", self.at):
            raise UsageError(f"{self.at} is not a time of day. Give one such as 02:00.")
        for word in self.arguments:
            option, _, value = word.partition("=") if word.startswith("--") else ("", "", word)
            if _SECRET.search(option) or _LOGIN.search(value):
                raise UsageError(
                    f"{option or 'An address with a login'} would put a secret in the schedule, where others may read "
                    f"it. Set it in {Path(self.cwd, 'rowmill.toml')} instead."
                )

    @property
    def name(self) -> str:
        """A folder has one job."""
        return "rowmill-" + hashlib.sha256(os.fsencode(Path(self.cwd, self.folder).resolve())).hexdigest()[:10]

    @property
    def withheld(self) -> list[str]:
        """The variables that are set now but hold secrets, so that the job will run without them."""
        return [
            name
            for name, value in sorted(os.environ.items())
            if _CARRIED.fullmatch(name) and (_SECRET.search(name) or _LOGIN.search(value))
        ]

    def cron(self) -> str:
        hour, minute = map(int, self.at.split(":"))
        # Cron ends a command at a bare %. Some crons also halve doubled backslashes, so '' keeps those apart.
        command = self._shell().replace("\\", "\\''").replace("%", "\\%")
        return f"{minute} {hour} * * * {command} # {self.name}"

    def systemd(self) -> str:
        command = re.sub(r'[\\"]', r"\\\g<0>", self._shell()).replace("%", "%%").replace("$", "$$")
        return (
            f"# ~/.config/systemd/user/{self.name}.service\n"
            "[Unit]\nDescription=Rowmill nightly run\n\n"
            f'[Service]\nType=oneshot\nExecStart=/bin/sh -c "{command}"\n\n'
            f"# ~/.config/systemd/user/{self.name}.timer\n"
            f"[Timer]\nOnCalendar=*-*-* {self.at:0>5}:00\nPersistent=true\n\n"
            "[Install]\nWantedBy=timers.target\n\n"
            f"# Then: systemctl --user enable --now {self.name}.timer && loginctl enable-linger"
        )

    def windows(self) -> str:
        """For PowerShell. A task has no variables of its own and expands %NAME%, so Python sets itself up."""
        program = (
            f"import os, sys; os.chdir({str(Path(self.cwd).absolute())!a}); os.environ.update({self._variables()!a}); "
            f"sys.argv[1:] = {self._words()!a}; from pipeline.cli import main; main()"
        )
        python, line = (
            "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", text) + "'"
            for text in (sys.executable, subprocess.list2cmdline(["-P", "-c", program.replace("%", r"\x25")]))
        )
        return (
            f"$action = New-ScheduledTaskAction -Execute {python} -Argument {line}\n"
            f"$trigger = New-ScheduledTaskTrigger -Daily -At '{self.at:0>5}'\n"
            "$settings = New-ScheduledTaskSettingsSet -StartWhenAvailable "
            "-AllowStartIfOnBatteries -DontStopIfGoingOnBatteries\n"
            f"Register-ScheduledTask -TaskName {self.name} -Action $action -Trigger $trigger -Settings $settings -Force"
        )

    def _words(self) -> list[str]:
        return ["extract", str(Path(self.cwd, self.folder).absolute()), *self.arguments]

    def _variables(self) -> dict[str, str]:
        withheld = self.withheld
        return {k: v for k, v in sorted(os.environ.items()) if _CARRIED.fullmatch(k) and k not in withheld}

    def _shell(self) -> str:
        variables = self._variables()
        if ollama := shutil.which("ollama"):  # A scheduler's PATH is short, and the run may have to start the server.
            variables["PATH"] = os.pathsep.join([str(Path(ollama).absolute().parent), os.defpath])
        words = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
        # -P keeps a `pipeline.py` in the working folder from being taken for this package.
        words.append(shlex.join([sys.executable, "-P", "-m", "pipeline", *self._words()]))
        line = f"cd {shlex.quote(str(Path(self.cwd).absolute()))} && {' '.join(words)}"
        if re.search(r"[\r\n]", line):
            raise UsageError("A path, option or variable of this job holds a line break, which a schedule cannot.")
        return line


def install(job: ScheduledJob) -> None:
    """Add the job to the user's crontab, in place of any earlier one for its folder."""
    _save([*_without(job, _load()), job.cron()])


def remove(job: ScheduledJob) -> bool:
    """Whether the folder had a job."""
    lines = _load()
    if (kept := _without(job, lines)) != lines:
        _save(kept)
    return kept != lines


def installed() -> list[str]:
    """Rowmill's lines in the user's crontab."""
    return [line for line in _load() if _MARK.search(line) and not line.lstrip().startswith("#")]


def _without(job: ScheduledJob, lines: list[str]) -> list[str]:
    return [line for line in lines if not line.endswith(f" # {job.name}")]


def _load() -> list[str]:
    text = _crontab("-l")
    return text.removesuffix("\n").split("\n") if text else []


def _save(lines: list[str]) -> None:
    _crontab("-", "".join(f"{line}\n" for line in lines))


def _crontab(option: str, text: str = "") -> str:
    try:
        done = subprocess.run(
            ["crontab", option], input=os.fsencode(text), capture_output=True, env=os.environ | {"LC_ALL": "C"}
        )
    except OSError as error:
        raise RowmillError(
            f"crontab cannot be run: {error.strerror}. Install cron, or use the text for systemd or Windows."
        ) from error
    said = " ".join(done.stderr.decode(errors="replace").split())
    # Any other failure to read must not pass for an empty crontab, or saving would wipe the user's jobs.
    if done.returncode and not (option == "-l" and re.search("no crontab|can't open .*No such file", said)):
        remedy = " Move some options to rowmill.toml." if "too long" in said else ""
        raise RowmillError(f"crontab refused, and nothing was changed: {said}{remedy}")
    return os.fsdecode(done.stdout)
