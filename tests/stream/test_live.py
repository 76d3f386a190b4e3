import pytest

from tagtide.model.concepts.settings import RankingSettings
from tagtide.model.records import Delete, Post
from tagtide.model.text.tokenizer import Tokenizer
from tagtide.state import segments
from tagtide.stream.live import LiveConcepts
from tagtide.stream.pipeline import Pipeline
from tagtide.stream.schedule import merge_segments

TEXT = "A guitar, a piano, a dog and a horse by the river"


def scores(live):
    return live.current().rank(Tokenizer().tokenize([TEXT])).term_scores.tolist()


@pytest.mark.parametrize("merged", [False, True])
def test_a_follower_ranks_as_a_worker_that_has_just_started(store, monkeypatch, merged):
    monkeypatch.setattr(segments, "UNMERGED_BATCHES", 0)
    monkeypatch.setattr(segments, "_FEWEST_TO_MERGE", 2)
    writer, follower = Pipeline(store), LiveConcepts(store, RankingSettings())
    writer.ingest([Post("first", "a horse and a dog"), Post("gone", "a piano by the river")])
    before = scores(follower)
    for number in range(12):
        writer.ingest([Post(str(number), "guitar and piano with a drum"), Delete("gone")])
    if merged:
        merge_segments(store)
    assert scores(follower) == pytest.approx(scores(LiveConcepts(store, RankingSettings())))
    assert scores(follower) != pytest.approx(before)
