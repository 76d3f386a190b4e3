import unicodedata

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from support.reading import hashtags, only, parse
from tagtide.model.text.names import fold, hashtag_name
from tagtide.model.text.scanner import extract_hashtags
from tagtide.model.text.tokenizer import Tokenizer


def tags_of(text):
    return only(Tokenizer().tokenize([text]).hashtags().lists())


def words_of(text):
    return only(Tokenizer().tokenize([text]).words().lists())


def test_every_hashtag_case_of_twitter_text(data):
    suite = yaml.safe_load((data / "formats/twitter_text_extract.yml").read_text("utf-8"))["tests"]
    cases = [case for name, group in suite.items() if name.startswith("hashtags") for case in group]
    assert len(cases) == 76
    for case in cases:
        expected = [tag["hashtag"] if isinstance(tag, dict) else tag for tag in case["expected"]]
        assert extract_hashtags(case["text"]) == expected, case["description"]
        assert tags_of(case["text"]) == list(dict.fromkeys(map(fold, expected))), case["description"]


@pytest.mark.parametrize("tag", ["हिन्दी", "น้ำท่วม", "می\u200cخواهم", "東京タワー", "القدس", "mañana", "a_1"])
def test_a_tag_in_any_script_is_whole(tag):
    assert extract_hashtags(f"now #{tag}, then") == [tag]
    assert tags_of(f"now #{tag}, then") == [hashtag_name(f"#{tag}")]


@pytest.mark.parametrize(
    ("spellings", "name"),
    [
        (["＃ｊａｚｚ", "#Jazz", "#JAZZ"], "jazz"),
        (["#café", unicodedata.normalize("NFD", "#café"), "#CAFÉ"], "café"),
        (["#Straße", "#STRASSE"], "strasse"),
    ],
)
def test_spellings_are_one_tag_and_are_kept_for_display(spellings, name):
    tokens = Tokenizer().tokenize(spellings)
    assert tokens.hashtags().lists() == [[name]] * len(spellings)
    assert tokens.spellings().lists() == [[spelling[1:]] for spelling in spellings]
    assert tags_of(" ".join(spellings)) == [name]


def test_tags_are_extracted_before_they_are_normalised():
    assert tags_of("#brand™ #news… #½") == ["brand", "news"]


@pytest.mark.parametrize(
    "text",
    ["#1", "#\ufe0f\u20e3", "#\u20e3go", "example.com/#top", "https://a.org/x#top", "C#", "C# F#", "#"],
)
def test_no_tag(text):
    assert tags_of(f"see {text} here") == []


def test_entities_give_no_word_and_no_tag():
    post = only(parse({"id_str": "1", "text": "R&amp;D it&#39;s salt &amp; pepper"}))
    assert words_of(post.text) == ["r&d", "salt", "pepper"]
    assert hashtags([post]) == [[]]


def test_each_text_has_one_result_even_if_empty():
    tokens = Tokenizer().tokenize(["", "https://t.co/abc", "🎉🎉", "@ana", "the of", "zzqx #a"])
    assert tokens.words().lists() == [[], [], [], [], [], ["zzqx"]]
    assert tokens.hashtags().lists() == [[], [], [], [], [], ["a"]]


def test_english_stemming_leaves_other_languages_alone():
    assert words_of("niños canción") == ["niños", "canción"]
    assert words_of("مرحبا بالعالم") == ["مرحبا", "بالعالم"]
    assert words_of("東京都 #地震") == ["東京", "京都"]
    assert tags_of("#elecciones #running") == ["elecciones", "running"]


PIECES = [
    "#",
    "＃",
    "@",
    " ",
    "\n",
    "a",
    "É",
    "1",
    "_",
    ".",
    "/",
    "&",
    "http://",
    "東",
    "\u200c",
    "🎉",
    "com",
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=6))
def test_a_batch_has_the_tags_of_its_texts_scanned_whole(batch):
    expected = [list(dict.fromkeys(map(fold, extract_hashtags(text)))) for text in batch]
    assert Tokenizer().tokenize(batch).hashtags().lists() == expected
