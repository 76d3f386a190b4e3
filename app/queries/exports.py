"""Files for other tools: Gephi, the TensorFlow projector, data frames and spreadsheets."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TextIO
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import msgspec
import numpy as np

from ...model.analytics.profiles import best
from ...model.cells import Cells, pack
from ...model.cooccurrence import hashtag_hashtag
from ...model.embedding.settings import NEIGHBORS
from ...model.errors import TagtideError
from ...model.identity import post_key
from ...model.ragged import Ragged
from ...state import schema
from ...state.neighbors import stored_neighbors
from ...state.queries import names, posts
from ...state.status import model_version
from ...state.vocabulary import names_of
from .atlas import atlas
from .files import replacing, write_csv
from .snapshot import Snapshot

_GEXF = "http://gexf.net/1.3"
_NOT_IN_XML = re.compile("[\x00-\x1f\ufffe\uffff]")
_NEIGHBOR_EDGES = 10

POST_COLUMNS = (
    "key", "platform", "id", "created_at", "arrived_at", "author", "language", "text", "hashtags", "terms",
    "concepts",
)  # fmt: skip


def write_graph(view: Snapshot, stream: TextIO, k: int, edges: str, min_posts: int) -> None:
    """GEXF 1.3. An edge's weight is the posts that two hashtags share, or their score as neighbours."""
    if edges not in ("together", "neighbors"):
        raise TagtideError(f"edges join hashtags that are used together, or neighbors; not {edges!r}")
    if edges == "neighbors" and not view.period.is_whole:
        raise TagtideError("the model's neighbours are those of now: for a period, export --edges together")
    counts = view.counts()
    nodes = counts[best(counts.values * view.audible(counts.keys), k)]
    named, topics = view.names(nodes.keys), {}
    if model_version(view.connection):
        found = atlas(view, k)
        topics = {name: " ".join(found.topics[n]) for name, n in zip(found.names, found.topic, strict=True)}

    root = Element("gexf", xmlns=_GEXF, version="1.3")
    graph = SubElement(root, "graph", defaultedgetype="undirected")
    declared = SubElement(graph, "attributes", {"class": "node"})
    for title, kind in (("posts", "long"), ("topic", "string")):
        SubElement(declared, "attribute", id=title, title=title, type=kind)
    parent = SubElement(graph, "nodes")
    for hashtag, count in zip(nodes.keys.tolist(), nodes.values.tolist(), strict=True):
        name = named[hashtag]
        values = SubElement(SubElement(parent, "node", id=_xml(name), label=_xml(name)), "attvalues")
        for title, value in (("posts", str(count)), ("topic", topics.get(name, ""))):
            SubElement(values, "attvalue", {"for": title, "value": _xml(value)})
    parent = SubElement(graph, "edges")
    links = (
        _together(view, named, min_posts) if edges == "together" else _neighbors(view, set(named.values()))
    )
    for number, ((source, target), weight) in enumerate(links.items()):
        SubElement(
            parent, "edge", id=str(number), source=_xml(source), target=_xml(target), weight=str(weight)
        )
    indent(root, " ")
    stream.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    ElementTree(root).write(stream, "unicode")


def _xml(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)


def _together(view: Snapshot, named: dict[int, str], min_posts: int) -> dict[tuple[str, str], float]:
    ids = sorted(named)
    if view.period.is_whole and not view.rules.merged:
        first, second, shared = (np.array(column, np.int64) for column in names.pairs(view.connection, ids))
        cells = Cells.gather(pack(first, second), shared)
    else:
        cells = Cells.empty()
        for numbers in posts.all_numbers(view.connection, view.period):
            hashtags = view.read(numbers).hashtags
            cells = Cells.sum([cells, hashtag_hashtag(hashtags.where(np.isin(hashtags.values, ids)))])
    cells = cells[(cells.rows < cells.columns) & (cells.values >= min_posts) & np.isin(cells.columns, ids)]
    columns = (cells.rows.tolist(), cells.columns.tolist(), cells.values.tolist())
    return {(named[first], named[second]): shared for first, second, shared in zip(*columns, strict=True)}


def _neighbors(view: Snapshot, nodes: set[str]) -> dict[tuple[str, str], float]:
    links = {}
    for name in sorted(nodes):
        found = stored_neighbors(view.connection, name, NEIGHBORS)
        for neighbor in [one for one in found if one.hashtag in nodes][:_NEIGHBOR_EDGES]:
            links[min(name, neighbor.hashtag), max(name, neighbor.hashtag)] = neighbor.score
    return links


def write_projector(view: Snapshot, folder: Path, k: int) -> None:
    """The two files that the projector's "Load" asks for. They are split at tabs, and know no quoting."""
    found = atlas(view, k)
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / "vectors.tsv") as path:
        np.savetxt(path, found.vectors, "%.6f", "\t")
    rows = zip(found.names, found.posts, (" ".join(found.topics[n]) for n in found.topic), strict=True)
    lines = [f"#{_xml(name)}\t{count}\t#{_xml(topic)}\n" for name, count, topic in rows]
    with replacing(folder / "metadata.tsv") as path:
        path.write_text("".join(["hashtag\tposts\ttopic\n", *lines]), "utf-8", newline="")


def enriched_posts(view: Snapshot, hashtag: str | None) -> Iterator[list[tuple[Any, ...]]]:
    """Rows under POST_COLUMNS, in the order of arrival, a bounded piece at a time."""
    pieces: Iterable[Sequence[int]] = posts.all_numbers(view.connection, view.period)
    if hashtag is not None:
        own = view.numbers([view.find(hashtag)])
        pieces = (own[start : start + 50_000] for start in range(0, len(own), 50_000))
    return (_enriched(view, numbers) for numbers in pieces)


def _enriched(view: Snapshot, numbers: Sequence[int]) -> list[tuple[Any, ...]]:
    rows = posts.read(view.connection, numbers)
    terms = Ragged.from_blobs([row.terms for row in rows])
    term_names = names_of(view.connection, schema.terms, np.unique(terms.values).tolist())
    term_lists = terms.split([term_names[term] for term in terms.values.tolist()])
    return [
        (
            post_key(row.platform, row.id, row.text_hash),
            row.platform,
            row.id,
            datetime.fromtimestamp(row.created_at, UTC),
            datetime.fromtimestamp(row.arrived_at, UTC),
            row.author,
            row.language,
            row.text,
            hashtags,
            own_terms,
            list(msgspec.json.decode(row.concepts).items()),
        )
        for row, hashtags, own_terms in zip(rows, view.hashtag_lists(rows), term_lists, strict=True)
    ]


def write_posts_csv(pieces: Iterable[list[tuple[Any, ...]]], stream: TextIO) -> None:
    rows = (
        (*plain, " ".join(hashtags), "|".join(terms), "|".join(f"{name}:{score}" for name, score in concepts))
        for piece in pieces
        for *plain, hashtags, terms, concepts in piece
    )
    write_csv(stream, POST_COLUMNS, rows)


def write_posts_parquet(pieces: Iterable[list[tuple[Any, ...]]], path: Path) -> None:
    try:
        import pyarrow as pa
        import pyarrow.parquet as pq
    except ImportError:
        raise TagtideError("Parquet needs pyarrow: install tagtide with its [parquet] extra") from None
    text, time = pa.string(), pa.timestamp("us", "UTC")
    concept = pa.struct([("concept", text), ("score", pa.float64())])
    kinds = (
        text,
        text,
        text,
        time,
        time,
        text,
        text,
        text,
        pa.list_(text),
        pa.list_(text),
        pa.list_(concept),
    )
    layout = pa.schema(list(zip(POST_COLUMNS, kinds, strict=True)))
    with pq.ParquetWriter(path, layout, compression="zstd") as writer:
        for piece in pieces:
            writer.write_table(pa.table(list(zip(*piece, strict=True)), schema=layout))
