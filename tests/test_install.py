"""The README's install commands work on a platform, or stop at once with the remedy."""

import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
obstacle = runpy.run_path(str(ROOT / "install_check.py"))["obstacle"]


@pytest.mark.parametrize(
    "platform",
    [
        ((3, 11), "Linux", "x86_64", (2, 28)),
        ((3, 14), "Linux", "aarch64", (2, 39)),
        ((3, 14), "Windows", "amd64", (11,)),
        ((3, 13), "Darwin", "x86_64", (22, 6, 0)),
        ((3, 13), "Darwin", "arm64", (22, 6, 0)),
        ((3, 14), "Darwin", "arm64", (23, 0, 0)),
    ],
)
def test_a_platform_with_wheels_is_let_through(platform):
    assert obstacle(*platform) == ""


@pytest.mark.parametrize(
    ("platform", "remedy"),
    [
        (((3, 15), "Linux", "x86_64", (2, 39)), "make PYTHON=python3.13"),
        (((3, 9), "Darwin", "arm64", (24, 0, 0)), "make PYTHON=python3.13"),
        (((3, 14), "Darwin", "x86_64", (24, 0, 0)), "make PYTHON=python3.13"),
        (((3, 14), "Darwin", "arm64", (22, 6, 0)), "make PYTHON=python3.13"),
        (((3, 12), "Darwin", "arm64", (21, 6, 0)), "Update macOS"),
        (((3, 13), "Windows", "arm64", (11,)), "Windows installer (64-bit)"),
        (((3, 12), "Linux", "x86_64", ()), "Debian 12"),
    ],
)
def test_a_platform_without_wheels_gets_its_remedy(platform, remedy):
    assert remedy in obstacle(*platform)


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
def test_make_stops_before_it_installs_anything(tmp_path, monkeypatch):
    for name in "Makefile", "install_check.py", "pyproject.toml", "constraints.txt":
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.version_info = (3, 15, 0)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    run = subprocess.run(["make", f"PYTHON={sys.executable}"], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode != 0
    assert "needs Python 3.11 to 3.14" in run.stderr
    assert not (tmp_path / ".tools").exists()


@pytest.mark.parametrize(("name", "last"), [("onnxruntime", "1.23.2"), ("opencv-python-headless", "4.11.0.86")])
def test_macs_are_pinned_to_the_last_versions_with_wheels_for_intel_and_macos_13(name, last):
    mac = {"sys_platform": "darwin", "python_version": "3.13", "python_full_version": "3.13.0"}
    pins = map(Requirement, (ROOT / "constraints.txt").read_text().splitlines())
    chosen = [str(pin.specifier) for pin in pins if pin.name == name and (not pin.marker or pin.marker.evaluate(mac))]
    assert chosen == [f"=={last}"]
