from contextlib import closing

from support.topics import Feed, Topics
from tagtide.model.embedding.settings import EmbeddingSettings
from tagtide.stream.priority import Priority
from tagtide.stream.schedule import TimedSchedule


def test_training_yields_wholly_only_to_a_backlog_and_only_once_there_is_a_model(store):
    topics = Topics()
    Feed(store).add(topics.rows(200))

    def after(behind):
        timed.observe(topics.posts(5), behind)
        return timed._trainer.priority

    with closing(TimedSchedule(store, EmbeddingSettings(dimensions=16), every=1e6)) as timed:
        assert timed._trainer.priority is Priority.NORMAL
        assert after(behind=True) is Priority.LOW
        timed.finish()
        assert (timed.model[0], timed._trainer.priority) == (1, Priority.NORMAL)
        assert (after(behind=True), after(behind=False)) == (Priority.IDLE, Priority.LOW)
