"""The rows of a `list[Model]` field, from the page's geometry.

`pieces` cuts each line into values and phrases, `regions` finds the stretches of lines that may be tables, `columns`
sorts their pieces into columns, `roles` gives each field a column, `rows` picks the lines that are rows, and `cells`
copies what they hold. Where headings and arithmetic name no columns, `naming` asks the model, and
`teaching` takes them from a correction. `repeats` finds rows where the text has lost its columns, and
`single_spaced` cuts such rows where they multiply. `completeness` looks for rows that were missed.
`ledger` reads statements.
"""

from pipeline.extract.witnesses.tables.naming import name_columns
from pipeline.extract.witnesses.tables.search import find_tables
from pipeline.extract.witnesses.tables.table import Table
from pipeline.extract.witnesses.tables.teaching import columns_of

__all__ = ["Table", "columns_of", "find_tables", "name_columns"]
