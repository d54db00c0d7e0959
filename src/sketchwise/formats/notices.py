"""Saying once what could not be carried."""

import logging

log = logging.getLogger(__name__)


class Notices:
    """One for each run of reading or writing, so that a folder of like files gives one line and not thousands."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def left_out(self, what: str, where: str) -> None:
        if what not in self._said:
            self._said.add(what)
            log.warning("note: %s: left out %s", where, what)
