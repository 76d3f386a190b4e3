import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.reading import ids, only, parse, replay, saved, texts
from tagtide.model.errors import TagtideError
from tagtide.stream.formats import blocks, unpack

ROWS = [
    ["1", "2024-01-02 09:05:00", 'Café, "crème"; a|b #jazz'],
    ["2", "2024-01-02 09:06:00", "two\nlines\t#nba"],
    ["3", "2024-01-02 09:07:00", ""],
]
EXPECTED = [(id_, 1_704_186_300 + 60 * index, text) for index, (id_, _, text) in enumerate(ROWS)]
HEADER = ["id", "created_at", "text"]


def table(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


SAVED = {
    "clean": table(),
    "byte-order mark": table().encode("utf-8-sig"),
    "UTF-16 with tabs": table(delimiter="\t").encode("utf-16"),
    "semicolons": table(delimiter=";"),
    "bars": table(delimiter="|"),
    "carriage returns": table(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "doubled carriage returns": table(lineterminator="\r\r\n"),
    "no last line end": table().rstrip(),
    "separator line": "sep=;\n" + table(delimiter=";"),
    "title": "Tweets, exported today\n\n" + table(),
    "padded title": table([["Tweets", "", ""], ["Date:", "today", ""], HEADER, *ROWS]),
    "empty rows": table([[], HEADER, ["", "", ""], ROWS[0], [], *ROWS[1:], ["", "", ""]]),
    "other names": table([[" ID", "Created At ", " TEXT"], *ROWS]),
    "index column": table([["", *HEADER], *([index, *row] for index, row in enumerate(ROWS))]),
    "R row names": table([HEADER, *([index, *row] for index, row in enumerate(ROWS, 1))]),
    "trailing delimiters": table([HEADER, *([*row, ""] for row in ROWS)]),
    "joined files": table([HEADER, ROWS[0]]) + "\ufeff" + table([HEADER, *ROWS[1:]]),
    "totals": table([HEADER, *ROWS, ["Total", "", ""]]),
    "date and time": table([["id", "date", "time", "text"], *([a, *b.split(), c] for a, b, c in ROWS)]),
    "guarded ids": table([HEADER, *([f'="{id_}"', *rest] for id_, *rest in ROWS)]),
}


@pytest.mark.parametrize("name", ["a.csv", "export"])
@pytest.mark.parametrize("way", SAVED)
def test_a_table_as_people_save_it(tmp_path, caplog, way, name):
    records = replay(saved(tmp_path, name, SAVED[way]))
    assert [(post.id, post.created_at, post.text) for post in records] == EXPECTED
    assert caplog.messages == []


def test_positions_are_lines_of_the_file(tmp_path):
    records = replay(saved(tmp_path, "a.csv", SAVED["title"]))
    assert [post.position.rpartition(":")[2] for post in records] == ["4", "5", "7"]


def test_rounded_ids_keep_both_posts_with_one_warning(tmp_path, caplog):
    records = replay(saved(tmp_path, "a.csv", "id,text\n1.2316E+18,a\n1.2316E+18,b\n"))
    assert texts(records) == ["a", "b"]
    assert "1.2316E+18 was rounded" in only(caplog.messages)


def test_broken_emoji_keep_their_posts_with_one_warning_that_counts_them(tmp_path, caplog):
    content = b'id,text\n1,a \xed\xa0\xbd #x\n2,fine \xef\xbf\xbd\n3,"\xf0\x9f\n\xf0\x9f"\n'
    assert ids(replay(saved(tmp_path, "a.csv", content))) == ["1", "2", "3"]
    assert "2 posts" in only(caplog.messages)
    assert "--encoding" in only(caplog.messages)


def test_half_an_emoji_in_utf_16_keeps_its_post(tmp_path):
    content = "id,text\n1,a \ud83d #x\n".encode("utf-16", "surrogatepass")
    assert texts(replay(saved(tmp_path, "a.csv", content))) == ["a \ufffd #x"]


@pytest.mark.parametrize(
    ("name", "form"), [("a.csv", 'id,text\n1,fine\n2,"x\n{}"\n'), ("a.txt", "fine\n{}\n")]
)
@pytest.mark.parametrize("text", ["café", "it\u2019s", "«aquí» \u2026", "það"])
def test_text_in_another_encoding_is_rejected_with_its_bytes(tmp_path, name, form, text):
    path = saved(tmp_path, name, form.format(text).encode("cp1252"))
    fine, rejected = replay(path)
    assert fine.text == "fine" and "--encoding" in rejected.reason
    retried, right = only(parse(rejected.payload, encoding="cp1252")), replay(path, encoding="cp1252")[1]
    assert (retried.platform, retried.id, retried.text) == (right.platform, right.id, right.text)


def test_a_named_encoding(tmp_path):
    path = saved(tmp_path, "a.csv", "text\ncafé, “x”\n".encode("cp1252"))
    assert texts(replay(path, encoding="cp1252")) == ["café, “x”"]


@pytest.mark.parametrize("header", ["id,kind,words", "id,body,message"])
def test_no_clear_text_column_lists_the_columns_and_names_the_option(tmp_path, header):
    path = saved(tmp_path, "a.csv", f"{header}\n1,post,hello\n")
    with pytest.raises(TagtideError, match=f"--text-field.*{str(header.split(','))[1:-1]}"):
        replay(path)
    assert texts(replay(path, text_field=header.split(",")[2].upper())) == ["hello"]


def test_an_option_that_names_no_column(tmp_path):
    with pytest.raises(TagtideError, match="--time-field when names no column"):
        replay(saved(tmp_path, "a.csv", table()), time_field="when")


def test_the_limits_of_a_table(tmp_path):
    with pytest.raises(TagtideError, match="more columns than the limit"):
        replay(saved(tmp_path, "a.csv", "text" + ",x" * 2000 + "\n"))
    records = replay(saved(tmp_path, "b.csv", f"id,text\n1,{'a' * 200_000}\n2,b\n"))
    assert ids(records) == [None, "2"]
    assert "limit" in records[0].reason


def test_a_table_with_no_header(tmp_path):
    path = saved(tmp_path, "a.txt", table(ROWS, delimiter="\t"))
    with pytest.raises(TagtideError, match="--columns"):
        replay(path)
    assert texts(replay(path, columns=tuple(HEADER))) == [row[2] for row in ROWS]


def test_stray_quotes_cost_no_row(tmp_path):
    typed = ['"Open and never closed', "plain", '"Hi" she said', '5" nail', "a\rb", '"last']
    content = "id\ttext\tn\n" + "".join(f"{number}\t{text}\t0\n" for number, text in enumerate(typed))
    assert texts(replay(saved(tmp_path, "a.tsv", content))) == [text.replace("\r", " ") for text in typed]


def test_two_stray_quotes_do_not_swallow_the_rows_between(tmp_path):
    assert texts(replay(saved(tmp_path, "a.tsv", 'id\ttext\n1\t"a\n2\tb\n3\tc"\n'))) == ['"a', "b", 'c"']


def test_aligned_columns(tmp_path):
    records = replay(saved(tmp_path, "a.csv", 'id , text  , n\n1  , "a b" , 0\n'))
    assert (ids(records), texts(records)) == (["1"], ["a b"])


def test_backslash_quotes_and_the_escapes_of_r(tmp_path):
    content = 'id,text\n1,"a \\"b\\", c"\n2,#caf<U+00E9> <U+0001F600> <U+D83D>\n'
    assert texts(replay(saved(tmp_path, "a.csv", content))) == ['a "b", c', "#café 😀 <U+D83D>"]


def test_a_row_of_the_wrong_width_is_rejected_alone(tmp_path):
    records = replay(saved(tmp_path, "a.csv", "id,text,n\n1,a,0\n2,b, and c,0\n3\n4,d\n"))
    assert ids(records) == ["1", None, None, "4"]
    assert "4 cells and the header 3" in records[1].reason
    assert b"and c" in records[1].payload


def test_a_rejected_row_can_be_retried(tmp_path):
    _, rejected = replay(saved(tmp_path, "a.csv", "Tweet ID,date,text\n1,,a\n2,soon,b\n"))
    post = only(parse(rejected.payload, time_field=""))
    assert (post.platform, post.id, post.text) == ("twitter", "2", "b")


def test_quotes_that_never_close_take_one_pass(tmp_path):
    assert len(replay(saved(tmp_path, "a.csv", "id,text\n" + 'x","y\n' * 30_000))) == 30_000


cells = st.text('ab,;"\n\r\té#', min_size=1, max_size=12).filter(str.strip)


@given(st.lists(cells, min_size=1, max_size=8), st.sampled_from(",;\t|"), st.integers(20, 60))
def test_any_table_is_read_back_whatever_the_size_of_a_block(tmp_path, monkeypatch, typed, delimiter, size):
    for module in (blocks, unpack):
        monkeypatch.setattr(module, "PIECE_BYTES", size)
    content = table([["id", "text"], *enumerate(typed)], delimiter=delimiter)
    assert texts(replay(saved(tmp_path, "a.csv", content))) == typed
