"""`rowmill explain`, on a store that a real run has made."""

import json
import re

import pytest
from typer.testing import CliRunner

from pipeline.cli import app

INVOICE = """\
Alder Supplies Ltd
Invoice
Invoice number: A-1001
Invoice date: 17 April 2024
Description        Quantity   Unit price    Amount
Oak boards                2        40.00     80.00
Pine nails                4         5.00     20.00
Subtotal                                    100.00
VAT 20%                                      20.00
Total                                   GBP 129.00
"""


def rowmill(*words):
    return CliRunner().invoke(app, [str(word) for word in words])


@pytest.fixture(scope="module")
def explain(tmp_path_factory):
    folder, out = tmp_path_factory.mktemp("in"), tmp_path_factory.mktemp("out")
    (folder / "alder.txt").write_text(INVOICE)
    assert rowmill("extract", folder, "--out", out, "--no-model").exit_code == 0
    id = json.loads(rowmill("list", "--json", "--out", out).stdout)["id"]
    return lambda *field: rowmill("explain", id[:6], *field, "--out", out)


def lines(result):
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


def test_it_says_why_a_record_is_queued_and_shows_one_fields_candidates(explain):
    said = lines(explain("total"))
    assert "problem [sum_fails] total: net_total 100.00 + tax_total 20.00 is 120.00, but total is 129.00." in said
    assert any(re.fullmatch(r"total: 129\.00 \(by labels\), confidence [01]\.\d{3}", line) for line in said)
    assert any(line.startswith("129.00 ") and 'after "total"' in line for line in said)
    assert not any(line.startswith("invoice_number") for line in said)


def test_it_shows_a_lists_columns_and_the_lines_left_out(explain):
    said = lines(explain("lines.0.amount"))
    assert "Oak boards 2 40.00 80.00" in said
    assert any(line.endswith("Subtotal 100.00") for line in said[said.index("Lines left out:") :])


def test_an_unknown_field_is_refused_with_the_known_ones(explain):
    result = explain("totl")
    assert result.exit_code == 2
    assert "has no field totl" in result.stderr and "invoice_number" in result.stderr
