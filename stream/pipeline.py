"""A post's way from a parsed record into the store."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ..model.batch import Events, MicroBatch
from ..model.concepts.conceptualizer import Conceptualizer
from ..model.concepts.settings import RankingSettings
from ..model.errors import TagtideError
from ..model.records import Move, Record
from ..model.text.tokenizer import RULES_VERSION, Tokenizer
from ..state.commit import Outcome, commit
from ..state.outbox import Message
from ..state.store import Store, read_head
from .analysis import analyse, conceptualize
from .enriched import Announcer, announce_removals
from .live import LiveConcepts


@dataclass(frozen=True, slots=True)
class Prepared:
    batch: MicroBatch
    announce: Callable[[Outcome], Sequence[Message]]


def prepare(
    records: Iterable[Record],
    tokenizer: Tokenizer,
    conceptualizer: Conceptualizer,
    *,
    now: float,
    model_version: int,
    announce: bool,
) -> Prepared:
    """The work on a batch that needs no lock, and can be done on any machine."""
    events = Events.sort(records)
    tokens = tokenizer.tokenize([post.text for post in events.posts], [post.tags for post in events.posts])
    meanings = conceptualize(conceptualizer, tokens)
    batch = MicroBatch(events, analyse(events.posts, tokens, meanings), now)
    return Prepared(batch, Announcer(batch, meanings, model_version) if announce else announce_removals)


class Pipeline:
    """For one thread at a time. With `announce`, each post's enriched record goes into the outbox."""

    def __init__(
        self,
        store: Store,
        ranking: RankingSettings | None = None,
        *,
        announce: bool = False,
        clock: Callable[[], float] = time.time,
    ) -> None:
        with store.read() as connection:
            rules = read_head(connection).text_rules
        if rules != RULES_VERSION:
            raise TagtideError(
                f"{store.name} was counted under tokeniser rules {rules}, not {RULES_VERSION}:"
                " replay its posts into a new store, or keep writing to it with the release that made it"
            )
        self.store = store
        self.clock = clock
        self.announce = announce
        self.concepts = LiveConcepts(store, ranking or RankingSettings())
        self._tokenizer = Tokenizer()

    def prepare(self, records: Iterable[Record], conceptualizer: Conceptualizer) -> Prepared:
        """Another thread may commit an earlier batch meanwhile."""
        return prepare(
            records,
            self._tokenizer,
            conceptualizer,
            now=self.clock(),
            model_version=self.concepts.model_version,
            announce=self.announce,
        )

    def ingest(
        self,
        records: Iterable[Record],
        moves: Sequence[Move] = (),
        *,
        expire_before: float | None = None,
        retried: Sequence[int] = (),
    ) -> Outcome:
        """Tokenise, conceptualize and commit one micro-batch."""
        prepared = self.prepare(records, self.concepts.current())
        return commit(
            self.store, prepared.batch, moves, prepared.announce, expire_before=expire_before, retried=retried
        )
