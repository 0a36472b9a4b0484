"""Tables as people save them (CSV, TSV, xlsx) -> rows of text, with their row numbers."""

from clip_lab.reading.tables.reading import Row
from clip_lab.reading.tables.table import Table, read_table

__all__ = ["Row", "Table", "read_table"]
