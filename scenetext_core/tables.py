"""CSV for downloads, in which users' text stays text."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def to_csv(rows: Iterable[Mapping[str, object]], columns: Sequence[str] = ()) -> bytes:
    """`rows` under a header of `columns`, or else of their keys. The byte-order mark is for Excel."""
    rows = rows if columns else list(rows)
    names = list(columns or dict.fromkeys(name for row in rows for name in row))
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(map(_inert, names))
    writer.writerows([_inert(row.get(name)) for name in names] for row in rows)
    return buffer.getvalue().encode("utf-8-sig", errors="replace")


def _inert(value: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    is_formula = isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{value}" if is_formula else value
