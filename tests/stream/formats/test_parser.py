import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.reading import hashtags, ids, only, parse, texts
from tagtide.model.errors import TagtideError
from tagtide.model.records import Delete, DeleteAuthor, Gap, Post, Rejected, Repost
from tagtide.stream.formats import limits
from tagtide.stream.formats.forwarded import encode_record
from tagtide.stream.formats.options import ReadOptions
from tagtide.stream.formats.parser import Parser


def test_a_plain_record():
    record = {"id": 7, "text": "hi", "created_at": "1970-01-02T00:00:00Z", "author": "ana", "lang": "en"}
    assert parse(record) == [Post("7", "hi", 86_400.0, "here", "plain", "ana", "en")]


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("R&amp;D it&#39;s &#x41;", "R&D it's A"),
        ("&amp;amp; &amp;lt;", "&amp; &lt;"),
        ("&notable &notable; &amp AT&T", "&notable &notable; &amp AT&T"),
        ("&#0; &#xD800;", "\ufffd \ufffd"),
    ],
)
def test_entities_are_decoded_once(typed, read):
    assert texts(parse({"id": "1", "text": typed}) + parse({"id_str": "1", "text": typed})) == [read, read]


@pytest.mark.parametrize("bad", [rb"\ud83d", rb"\u0000", b"\0"])
def test_a_lone_surrogate_or_nul_costs_one_character(bad):
    post = only(
        parse(
            b'{"id": "%b", "text": "a%b \\ud83d\\ude00", "x": ["%b"]}' % (bad, bad, bad), pass_through=("x",)
        )
    )
    assert (post.id, post.text, post.extra) == ("\ufffd", "a\ufffd 😀", {"x": ["\ufffd"]})


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        (b'{"id": "1", "text": "cut', "not valid JSON"),
        (b"null", "not a JSON object"),
        (b"[]", "not a JSON object"),
        (b'"words"', "not a JSON object"),
        (b"{}", "--text-field"),
        (b'{"id": "1", "text": "caf\xe9"}', "--encoding"),
        (b'{"id": "1", "text": null}', "no text"),
        (b'{"id": "1", "text": 5}', "not a string"),
        (b'{"id": [], "text": "a"}', "the id"),
        (b'{"text": "a", "created_at": "soon"}', "--time-field"),
        (b'{"body": "a", "content": "b"}', "'body', 'content'"),
        (None, "tombstone"),
    ],
)
def test_a_bad_message_is_rejected_with_its_position_and_reason(payload, cause):
    rejected = only(parse(payload))
    assert (rejected.position, rejected.payload) == ("here", payload or b"")
    assert cause in rejected.reason


@pytest.mark.parametrize(
    ("payload", "options"),
    [
        (b'{"words": "caf\xc3\xa9"}', {"text_field": "words"}),
        (b'{"text": "caf\xe9"}', {"encoding": "cp1252"}),
        (b"caf\xc3\xa9", {"format": "text"}),
        (b'{"text": "caf\xc3\xa9", "date": "01/02/2024"}', {"date_order": "day-first"}),
    ],
)
def test_a_rejected_payload_can_be_retried_with_an_option(payload, options):
    assert texts(parse(only(parse(payload)).payload, **options)) == ["café"]


def test_one_bad_record_of_a_page_is_rejected_alone():
    records = parse({"data": [{"id": "1", "text": "a"}, {"id": "2", "text": 5}, {"id": "3", "text": "c"}]})
    assert ids(records) == ["1", None, "3"]
    assert records[1].position == "here/2"


def test_a_record_with_no_id_is_identified_by_its_content():
    same, other = {"text": "a", "author": "x"}, {"text": "a", "author": "y"}
    assert ids(parse(same)) == ids(parse(same)) != ids(parse(other))
    assert Parser().parse_value("a &amp; b", "here") == parse({"text": "a &amp; b"})


def test_options_name_nested_fields_and_tags():
    record = {
        "key": 3,
        "m": {"words": "hi", "at": 86_400},
        "text": "not this",
        "labels": ["#a b", "1"],
        "n": 2,
    }
    options = {"text_field": "m.words", "id_field": "KEY", "time_field": "m.at", "tags_field": "labels"}
    assert parse(record, **options, pass_through=("n", "m.at", "absent")) == [
        Post("3", "hi", 86_400.0, "here", tags=("a_b",), extra={"n": 2, "m.at": 86_400})
    ]


def test_a_misspelt_field_is_warned_of_once(caplog):
    parser = Parser(ReadOptions(time_field="whne"))
    parser.parse_value({"text": "a", "when": 1}, "1")
    parser.parse_value({"text": "a", "when": 1, "more": 2}, "2")
    assert "--time-field whne" in only(caplog.messages)


def test_python_values():
    value = {
        "id": 1.0,
        "text": "a\ud800",
        "created_at": datetime(1970, 1, 2, tzinfo=UTC),
        "lang": float("nan"),
    }
    assert Parser().parse_value(value, "here") == [Post("1", "a\ufffd", 86_400.0, "here")]
    value["self"] = value
    assert only(Parser().parse_value(value, "here")).reason == limits.TOO_DEEP


def test_the_language_filter_keeps_deletes():
    messages = [{"id": name, "text": "a", "lang": name} for name in ("en", "EN-gb", "fr")]
    messages += [{"id": "none", "text": "a"}, {"op": "delete", "id": "gone"}]
    assert ids(parse(messages, languages=("en",))) == ["en", "EN-gb", "gone"]
    assert ids(parse(messages, languages=("fr,und",))) == ["fr", "none", "gone"]


def test_plain_deletes_and_edits():
    assert parse({"id": 1, "deleted": True}) == [Delete("1", "plain", "here")]
    assert parse({"id": 1, "op": "delete", "platform": "X"}) == [Delete("1", "twitter", "here")]
    assert only(parse({"id": 1, "text": "a", "deleted": False, "edited_at": 5})).edited_at == 5


def nested(levels):
    return b'{"text": "a", "x": %b}' % (b"[" * (levels - 1) + b"]" * (levels - 1))


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda size: {"text": "a" * size}, limits.MAX_TEXT_LENGTH),
        (lambda size: {"text": " ".join(f"#t{number}" for number in range(size))}, limits.MAX_HASHTAGS),
        (lambda size: {"id": "1" * size, "text": "a"}, limits.MAX_NAME_LENGTH),
        (lambda size: {"author": "a" * size, "text": "a"}, limits.MAX_NAME_LENGTH),
        (nested, limits.MAX_NESTING),
        (lambda size: b'{"text": "a"}'.ljust(size), limits.MAX_RECORD_BYTES),
    ],
)
def test_each_limit_is_exact(make, limit):
    assert isinstance(only(parse(make(limit))), Post)
    assert "limit" in only(parse(make(limit + 1))).reason


def test_a_page_whose_tweets_share_originals_has_a_limit():
    page = {"data": [{"id": "1", "text": "a"}] * limits.MAX_PAGE, "includes": {"tweets": [{"id": "2"}]}}
    assert len(parse(page)) == limits.MAX_PAGE
    assert "limit" in only(parse({**page, "data": page["data"] * 2})).reason


def test_repeats_and_brackets_in_a_text_pass_no_limit():
    assert hashtags(parse({"text": '#a [\\"{' * 1000})) == [["a"]]


@pytest.mark.parametrize("options", [{"encoding": "klingon"}, {"timezone": "Mars/Olympus"}])
def test_a_bad_option_is_named(options):
    with pytest.raises(TagtideError, match=f"--{only(options)}"):
        Parser(ReadOptions(**options))


names = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=8) | st.just(
    "&amp;"
)
times = st.none() | st.floats(0, 4e9)
extras = st.none() | st.dictionaries(names, st.integers() | names, max_size=2)
any_post = st.builds(
    Post, names, names, times, names, names, names, names, st.tuples(names), times, names, extras
)
any_record = st.one_of(
    any_post,
    st.builds(Repost, names, any_post, times, names, names),
    st.builds(Delete, names, names, names),
    st.builds(DeleteAuthor, names, names, names),
    st.builds(Rejected, names, names, st.binary()),
    st.builds(Gap, names, names, st.none() | st.integers(0, 9)),
)


@given(any_record)
def test_a_forwarded_record_comes_back_equal(record):
    assert parse(encode_record(record)) == [record]


def test_a_forwarded_record_is_held_to_the_limits():
    assert "limit" in only(parse(encode_record(Repost("1", Post("x" * 600, "a"))))).reason


KEYS = (  # noqa: SIM905
    "id id_str text full_text created_at user data includes tweets referenced_tweets type retweeted_status"
    " delete status content uri account reblog tags name did kind commit collection operation rkey record"
    " facets features post reason payload event tweet op tagtide_record edit_history_tweet_ids langs date"
).split()
WORDS = ["retweeted", "delete", "update", "app.bsky.feed.post", "post", "\ud800", "\0", "1", "²", "9" * 400]
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=7),
)


@given(any_json.map(json.dumps).map(str.encode) | st.binary())
def test_no_input_raises_and_every_record_is_fit_to_store(payload):
    for record in parse(payload):
        assert parse(encode_record(record)) == [record]
        assert rb"\u0000" not in encode_record(record).replace(rb"\\", b"")
