"""A function with many branches is hard to read. Split it, and name its parts."""

from pathlib import Path

from radon.complexity import add_inner_blocks, cc_visit
from radon.visitors import Function

ROOT = Path(__file__).parents[1]
LIMIT = 15


def too_complex(source):
    blocks = add_inner_blocks(cc_visit(source))
    return {b.fullname: b.complexity for b in blocks if isinstance(b, Function) and b.complexity > LIMIT}


def test_no_function_is_too_complex():
    found = {
        str(p.relative_to(ROOT)): too_complex(p.read_text(encoding="utf-8")) for p in ROOT.glob("pipeline/**/*.py")
    }
    assert found
    assert {path: functions for path, functions in found.items() if functions} == {}


def test_functions_within_functions_and_methods_count_too():
    body = "return " + " or ".join("x" * (LIMIT + 1))
    source = f"def outer():\n def inner(x): {body}\nclass Class:\n def method(x): {body}"
    assert too_complex(source) == {"outer.inner": LIMIT + 1, "Class.method": LIMIT + 1}
