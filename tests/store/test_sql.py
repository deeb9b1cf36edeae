"""SQL lives in store/ alone."""

import ast
import re
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[2] / "pipeline"
SQL = re.compile(r"\b(SELECT .|(INSERT|REPLACE) INTO|DELETE FROM|UPDATE \w+ SET|PRAGMA \w)|\w (=|!=|IS NOT) \?(\s|$)")
RAW = {"db", "value", "column", "ids", "entries"}
"""The members of a Store that take SQL, or a part of it."""


def sql_lines(source):
    return [
        node.lineno
        for node in ast.walk(ast.parse(source))
        if (isinstance(node, ast.Constant) and isinstance(node.value, str) and SQL.search(node.value))
        or (isinstance(node, ast.Attribute) and node.attr in RAW and ast.unparse(node.value).endswith("store"))
    ]


@pytest.mark.parametrize("source", ['q = "SELECT n FROM records"', 'where = "hash = ?"', 'self._store.ids("stale")'])
def test_a_query_or_a_part_of_one_is_noticed(source):
    assert sql_lines(source) == [1]


def test_no_sql_is_outside_the_store():
    homes = PACKAGE / "store", PACKAGE / "export/database"  # The second speaks to the user's database, not to ours.
    files = [file for file in PACKAGE.rglob("*.py") if not any(map(file.is_relative_to, homes))]
    assert [f"{file}:{line}" for file in files for line in sql_lines(file.read_text(encoding="utf-8"))] == []
