import csv
import io
from xml.etree import ElementTree

import numpy as np
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.recount import query
from support.storyline import count
from tagtide import TagtideError
from tagtide.app.queries.files import write_csv


def graph_of(tide, **options):
    stream = io.StringIO()
    tide.export_graph(stream, **options)
    root = ElementTree.fromstring(stream.getvalue().encode())
    nodes = {node.get("id"): [v.get("value") for v in node[0]] for node in root.findall(".//{*}node")}
    edges = {
        frozenset((e.get("source"), e.get("target"))): float(e.get("weight"))
        for e in root.findall(".//{*}edge")
    }
    assert all(edge <= nodes.keys() for edge in edges)
    return nodes, edges


def test_the_graph_holds_the_exact_counts(tide, records):
    exact = {frozenset((a, b)): posts for a, b, posts in tide.counts("hashtag-hashtag")}
    nodes, edges = graph_of(tide)
    assert edges == exact == graph_of(tide, since="1999")[1]
    assert nodes["nasa"][0] == str(count(records, "nasa")) and nodes["nasa"][1] == nodes["orbit"][1] != ""
    nodes, edges = graph_of(tide, k=5, min_posts=100)
    assert len(nodes) == 5 and edges == {e: n for e, n in exact.items() if e <= nodes.keys() and n >= 100}
    nearest = tide.neighbors("soccer")[0]
    assert graph_of(tide, edges="neighbors")[1][frozenset(("soccer", nearest.hashtag))] == nearest.score


def test_the_projector_gets_a_label_for_each_vector(on_sqlite, tmp_path):
    on_sqlite.export_projector(tmp_path / "new", 12)
    header, *labels = (line.split("\t") for line in (tmp_path / "new/metadata.tsv").read_text().splitlines())
    known = on_sqlite.vectors()
    expected = known.matrix[[known.names.index(label[0][1:]) for label in labels]]
    assert header == ["hashtag", "posts", "topic"] and len(labels) == 12
    assert np.loadtxt(tmp_path / "new/vectors.tsv", delimiter="\t") == pytest.approx(expected, abs=1e-6)


def test_parquet_holds_every_post_with_its_concepts(tide, records, tmp_path):
    tide.export_posts(tmp_path / "posts.parquet")
    rows = pyarrow.parquet.read_table(tmp_path / "posts.parquet").to_pylist()
    assert [(r["id"], r["text"], r["hashtags"], r["created_at"].isoformat()) for r in rows] == [
        (r["id"], r["text"], r["planted"], r["created_at"]) for r in records
    ]
    stored = query(tide.store, "SELECT post_id, concept, score FROM post_concepts")
    assert {(r["id"], c["concept"], c["score"]) for r in rows for c in r["concepts"]} == set(
        map(tuple, stored)
    )
    tide.export_posts(tmp_path / "some.parquet", hashtag="womensday", since="2021")
    assert pyarrow.parquet.read_table(tmp_path / "some.parquet").num_rows == 25


def test_csv_keeps_text_as_text(fresh, tmp_path):
    texts = ['=1+1 "quoted" #café', "@user hello", "two\nlines, é", "a;=2*3"]
    fresh.learn({"id": f"-{n}", "text": text, "author": "+me"} for n, text in enumerate(texts))
    fresh.export_posts(tmp_path / "posts.csv")
    with (tmp_path / "posts.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert [row["text"] for row in rows] == ["'" + texts[0], "'" + texts[1], texts[2], "a;'=2*3"]
    assert (rows[0]["id"], rows[0]["author"], rows[0]["hashtags"]) == ("'-0", "'+me", "café")


@given(st.lists(st.text('=+-@ \t\r\n;,"a'), min_size=1, max_size=3), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_whatever_the_separator(texts, separator):
    stream = io.StringIO(newline="")
    write_csv(stream, ["text"], [texts])
    stream.seek(0)
    cells = [cell for row in csv.reader(stream, delimiter=separator) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


def test_a_failed_export_leaves_the_earlier_file(on_sqlite, tmp_path):
    target = tmp_path / "posts.csv"
    target.write_text("earlier")
    with pytest.raises(TagtideError, match="never been seen"):
        on_sqlite.export_posts(target, hashtag="nosuchtag")
    with pytest.raises(TagtideError, match="csv or parquet"):
        on_sqlite.export_posts(tmp_path / "posts.xlsx")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("posts.csv", "earlier")]
