"""What one run of reading has met, so that it is said once."""

import logging

from sketchwise.core.errors import InputError

log = logging.getLogger(__name__)


class Notices:
    """Shared by all the files of a run, so that a folder of like files gives one line and not thousands."""

    def __init__(self) -> None:
        self._said: set[str] = set()
        self.first_fault: type[InputError] | None = None  # the kind of error that `read` raises

    def left_out(self, what: str, where: str) -> None:
        if what not in self._said:
            self._said.add(what)
            log.warning("note: %s: left out %s", where, what)
