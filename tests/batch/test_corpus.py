from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tagtide
from support.corpora import write_records
from tagtide.batch.corpus import Corpus, retyped
from tagtide.batch.loading import corpus_names, load, read_posts
from tagtide.model.errors import TagtideError
from tagtide.model.ragged import Named
from tagtide.model.text.tokenizer import Tokenizer
from tagtide.stream.formats.options import ReadOptions

PIECES = st.sampled_from(
    ["#Jazz", "#jazz", "#café", "running", "runs", "the", "12", "@me", "https://t.co/x", "!"]
)


@given(st.lists(st.lists(PIECES, max_size=8).map(" ".join), max_size=6))
def test_a_corpus_has_the_tokens_that_the_pipeline_counts(texts):
    corpus, tokens = Corpus.from_texts("", texts), Tokenizer().tokenize(texts)
    assert Named(corpus.word_names, corpus.words).lists() == tokens.words().lists()
    assert Named(corpus.hashtag_names, corpus.hashtags).lists() == tokens.hashtags().lists()


def test_sentences_keep_hashtags_in_their_places():
    corpus = Corpus.from_texts("", ["late #Jazz nights #blues #jazz"])
    assert corpus.sentences() == [["late", "#jazz", "night", "#blues"]]


def test_a_post_whose_words_repeat_is_dropped():
    corpus = Corpus.from_texts(
        "", ["red fox #a", "blue fox", "RT @me: foxes red #b"], ["x", None, "y"]
    ).distinct()
    assert (corpus.texts, corpus.labels.tolist()) == (["red fox #a", "blue fox"], [0, -1])


def test_retyping_takes_every_spelling_and_no_longer_hashtag():
    assert retyped("#Jazz, #jazzy ＃ＪＡＺＺ jazz", "jazz", "#x") == "#x, #jazzy #x jazz"


def test_loading_orders_by_time_and_obeys_deletes(tmp_path):
    late = {"id": "1", "text": "late", "created_at": "2024-01-02T00:00:00Z", "topic": 0}
    early = {"id": "2", "text": "early", "created_at": "2024-01-01T00:00:00Z", "topic": "b"}
    gone = {"id": "3", "text": "gone", "created_at": "2024-01-01T00:00:00Z"}
    path = write_records(tmp_path / "posts.jsonl", [late, early, late, gone, {"op": "delete", "id": "3"}])
    corpus = load("posts", [path], ReadOptions(), "topic")
    assert corpus.texts == ["early", "late"]
    assert [corpus.label_names[label] for label in corpus.labels] == ["b", "0"]


def test_loading_keeps_the_posts_that_a_store_keeps(tmp_path):
    def tweet(number, text):
        return {"id_str": number, "text": text, "user": {"screen_name": "ann"}}

    def toot(text, edited_at):
        content = f"<p>{text}</p>"
        return {
            "id": "5",
            "uri": "https://a.example/5",
            "account": {},
            "content": content,
            "edited_at": edited_at,
        }

    records = [
        toot("second #thought", "2024-01-02T00:00:00Z"),
        toot("first #thought", None),
        {"tweet_id": "8", "text": "RT @ann: the #whole…", "retweeted_id": "7"},
        tweet("7", "the #whole text"),
        {"id": "1", "text": "two  #spaces"},
        {"id": "1", "text": "two #spaces"},
        {"id": "1", "text": "the same id, another #text"},
    ]
    path = write_records(tmp_path / "posts.jsonl", records)
    texts = [post.text for post in read_posts([path], ReadOptions())]
    assert texts == ["second #thought", "the #whole text", "two  #spaces", "the same id, another #text"]
    with tagtide.open(tmp_path / "tagtide.db") as tide:
        assert tide.learn(records).reposts == 1
        assert tide.status().posts == len(texts)


def test_labels_are_read_from_a_table(tmp_path):
    (tmp_path / "posts.csv").write_text("Text,Label\nfirst post,a\nsecond post,\n")
    assert load("", [tmp_path / "posts.csv"], ReadOptions()).labels.tolist() == [0, -1]


def test_a_table_needs_no_label_column_unless_one_is_named(tmp_path):
    (tmp_path / "posts.csv").write_text("id,text\n1,first post\n")
    assert load("", [tmp_path / "posts.csv"], ReadOptions()).label_names == []
    with pytest.raises(TagtideError, match="topic"):
        load("", [tmp_path / "posts.csv"], ReadOptions(), "topic")


def test_files_of_one_name_stay_apart():
    paths = [Path("a/posts.jsonl.gz"), Path("b/posts.csv"), Path("2024.01.jsonl")]
    assert corpus_names(paths) == ["a/posts.jsonl.gz", "b/posts.csv", "2024.01"]
