"""Whether a file or a pipe gave anything of use."""

import logging

from msgspec import Struct

from ...model.records import Record, Rejected

log = logging.getLogger("tagtide")


class Outcome(Struct, omit_defaults=True):
    """Stored with a file's position, so that a file which failed fails again when it is replayed."""

    accepted: bool = False
    first_rejection: str | None = None

    def note(self, records: list[Record]) -> None:
        if self.accepted or not records:
            return
        self.accepted = not all(isinstance(record, Rejected) for record in records)
        if self.accepted:
            self.first_rejection = None
        elif self.first_rejection is None and isinstance(first := records[0], Rejected):
            self.first_rejection = f"{first.position}: {first.reason}"

    def fault(self, name: str) -> str | None:
        return self.first_rejection and f"every record of {name} was rejected. {self.first_rejection}"

    def note_end(self, name: str, filtered: int) -> None:
        """Giving nothing is no failure, but it may be a surprise."""
        if filtered and not self.accepted:
            log.warning("%s: --languages left out every post; add und to keep posts that state none", name)
            self.accepted, self.first_rejection = True, None
        elif not self.accepted and self.first_rejection is None:
            log.warning("%s holds no posts", name)
