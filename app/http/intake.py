"""Records that are posted over HTTP go through the same pipeline as the daemon's."""

import logging
import threading
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...model.errors import TagtideError
from ...model.records import Record, Rejected
from ...stream.formats.decoding import NOTHING, decode
from ...stream.formats.limits import Unreadable
from ...stream.formats.options import ReadOptions
from ...stream.formats.parser import Parser
from ..facade import Tagtide
from .answers import Refusal

if TYPE_CHECKING:
    from ...stream.daemon import Daemon
    from ...stream.pipeline import Pipeline
    from ...stream.schedule import Schedule

log = logging.getLogger("tagtide")

MAX_RECORDS = 20_000


@dataclass(frozen=True, slots=True)
class Rejection:
    position: str
    reason: str
    record: str

    @classmethod
    def of(cls, rejected: Rejected) -> "Rejection":
        return cls(rejected.position, rejected.reason, rejected.payload.decode(errors="replace"))


@dataclass(frozen=True, slots=True)
class Receipt:
    """What became of the records of one request, all of which were committed together."""

    posts: int
    reposts: int
    duplicates: int
    removed: int
    rejected: int
    rejections: list[Rejection]


class Intake:
    """Beside a daemon, its output and its refreshes take in what is posted. Alone, it refreshes by itself."""

    def __init__(
        self, tide: Tagtide, daemon: "Daemon | None", reading: ReadOptions, refresh_seconds: float | None
    ) -> None:
        self._tide = tide
        self._daemon = daemon
        self._refresh_seconds = refresh_seconds
        self._parser = Parser(reading)
        self._own_schedule: Schedule | None = None
        self._turn = threading.Lock()

    def take(self, body: bytes, *, lines: bool) -> Receipt:
        with self._turn:
            records = self._from_lines(body) if lines else self._from_json(body)
            _check_count(len(records))
            if not records:
                return Receipt(0, 0, 0, 0, 0, [])
            self._pipeline.concepts.use_model(*self._schedule().model)
            outcome = self._pipeline.ingest(records)
        bad = [Rejection.of(record) for record in records if type(record) is Rejected]
        return Receipt(
            len(outcome.rows), outcome.reposts, outcome.duplicates, len(outcome.removed), len(bad), bad
        )

    def close(self) -> None:
        """The model reads what was posted last, since nothing else may be running that would."""
        with self._turn:
            if self._own_schedule is None:
                return
            try:
                log.info("bringing the model up to date before stopping")
                self._own_schedule.finish()
            finally:
                self._own_schedule.close()

    def _from_lines(self, body: bytes) -> list[Record]:
        lines = body.rstrip().split(b"\n", MAX_RECORDS)
        _check_count(len(lines))
        return [record for n, line in enumerate(lines, 1) for record in self._parser.parse(line, f"http:{n}")]

    def _from_json(self, body: bytes) -> list[Record]:
        try:
            value = decode(body)
        except Unreadable as error:
            cause = str(error).removesuffix(": name the encoding with --encoding")
            raise TagtideError(
                f"the body cannot be read: {cause} (JSON Lines need Content-Type: application/x-ndjson)"
            ) from None
        if value is NOTHING:
            raise TagtideError("the body is empty: send a record, or an array of records or texts")
        values: list[Any] = value if type(value) is list else [value]
        _check_count(len(values))
        parse = self._parser.parse_value
        return [record for n, item in enumerate(values, 1) for record in parse(item, f"http:{n}")]

    @cached_property
    def _pipeline(self) -> "Pipeline":
        from ...stream.pipeline import Pipeline

        announce = self._daemon is not None and self._daemon.pipeline.announce
        return Pipeline(self._tide.store, self._tide.ranking, announce=announce)

    def _schedule(self) -> "Schedule":
        if self._daemon is not None:
            return self._daemon.schedule
        if self._own_schedule is None:
            from ...stream.schedule import TimedSchedule

            self._own_schedule = TimedSchedule(self._tide.store, self._tide.embedding, self._refresh_seconds)
        return self._own_schedule


def _check_count(count: int) -> None:
    if count > MAX_RECORDS:
        raise Refusal(
            413, "too_large", f"a request holds at most {MAX_RECORDS:,} records: send them in parts"
        )
