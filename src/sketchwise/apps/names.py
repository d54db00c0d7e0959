"""Lists of labels, as the command line and the server both take them."""

import csv

from sketchwise.core.errors import UsageError


def names_in(lists: list[str] | None) -> tuple[str, ...] | None:
    """Return the names between commas and line breaks. One that holds a comma is quoted, as in CSV.

    >>> names_in(['cat, "a, b"', "dog"])
    ('cat', 'a, b', 'dog')
    """
    if lists is None:
        return None
    try:
        rows = csv.reader("\n".join(lists).splitlines(), skipinitialspace=True)
        return tuple(name for row in rows for name in row if name)
    except csv.Error:
        raise UsageError("labels should be names with commas between them") from None
