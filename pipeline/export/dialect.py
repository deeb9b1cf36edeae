"""What a spreadsheet would take for a formula in a CSV."""

FORMULA = r"^\s*[=+@＝＋－＠-]|^[\t\r]"
NEGATIVE = r"^-[0-9]+([.,][0-9]+)?$"
"""Text that matches FORMULA but not NEGATIVE is written after an apostrophe."""
