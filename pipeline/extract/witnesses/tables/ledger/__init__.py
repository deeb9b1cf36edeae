"""Transactions: rows of a date and an amount, as on a bank statement, whether or not the text has kept its columns.

`lines` finds each line's amounts, with its `dates` and `captions`. `patterns` proposes which lines
are rows, and `signs` which way each goes. `bridge` keeps the proposal that leads from one printed balance to the next,
`leftovers` looks at what that leaves unexplained, and `reader` copies the rows into the fields that `fields` matched.
"""

from pipeline.extract.witnesses.tables.ledger.fields import balance_named, unread
from pipeline.extract.witnesses.tables.ledger.reader import find_transactions

__all__ = ["balance_named", "find_transactions", "unread"]
