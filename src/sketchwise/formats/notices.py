"""What one run of reading has met, so that it is said once."""

import logging

from sketchwise.core.errors import InputError

log = logging.getLogger(__name__)


class Notices:
    """Shared by all the files of a run, so that a folder of like files gives one line and not thousands."""

    def __init__(self) -> None:
        self.places: dict[str, str] = {}  # where each thing that was left out was first met
        self.first_fault: type[InputError] | None = None  # the kind of error that `read` raises

    def left_out(self, what: str, where: str) -> None:
        if what not in self.places:
            self.places[what] = where
            log.warning("note: %s: left out %s", where, what)


class QuietNotices(Notices):
    """Says nothing, for a caller that passes `places` on."""

    def left_out(self, what: str, where: str) -> None:
        self.places.setdefault(what, where)
