"""Imports point one way, as docs/architecture.md lists the packages."""

import re
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "pipeline"
LAYERS = [
    "__init__ __main__",
    "cli",
    "review schedule",
    "run",
    "read extract enrich store export",
    "llm problems",
    "schema values document record settings",
    "config words",
    "errors",
]


def test_a_package_imports_only_from_the_layers_below_it():
    depth = {name: level for level, names in enumerate(LAYERS) for name in names.split()}
    upward = []
    for file in PACKAGE.rglob("*.py"):
        own = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        named = re.findall(r"(?m)^ *from pipeline(?:\.| import )([a-z_]+)", file.read_text(encoding="utf-8"))
        upward += [f"{file.name} imports {name}" for name in named if name != own and depth[name] <= depth[own]]
    assert upward == []
