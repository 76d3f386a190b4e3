"""Derives the built-in knowledge base, model/knowledge/data/*.bin. docs/concepts.md says what it needs."""

import argparse
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path

import numpy as np

from tagtide.model.knowledge import archive
from tagtide.model.knowledge.assembly import Entries, assemble, empty_base
from tagtide.model.knowledge.base import KnowledgeBase
from tagtide.model.knowledge.english import quantize
from tagtide.model.knowledge.strings import Strings
from tagtide.model.ragged import Ragged
from tagtide.model.vectors import unit

from . import sources
from .encoder import Encoder
from .selection import Selection, given_names
from .topics import Topics, incidence
from .vocabulary import Vocabulary
from .wordnet import WordNet

VAGUE_WEIGHT = 0.25
PLACES = ("city", "continent", "country", "island", "us state")


def build_base(
    entries: list[sources.Entry], vocabulary: Vocabulary, topics: Topics, vague: set[str]
) -> KnowledgeBase:
    used = dict.fromkeys(entry.sense for entry in entries)
    placed = [sense for sense in used if sense in topics.rows]
    ids = {sense: number for number, sense in enumerate(placed)}
    # Senses with no vector of their own differ only in their concepts.
    plain = list(dict.fromkeys(sense.concepts for sense in used if sense not in ids))
    plain_ids = {concepts: len(placed) + number for number, concepts in enumerate(plain)}
    lists = [sense.concepts for sense in placed] + plain
    names = sorted({name for concepts in lists for name in concepts})
    numbers = {name: number for number, name in enumerate(names)}
    concepts = [[numbers[name] for name in each] for each in lists]
    vectors = topics.senses[[topics.rows[sense] for sense in placed]]
    named = incidence(list(map(vocabulary.rows, names)), len(topics.words)) @ topics.words
    base = replace(
        empty_base(),
        sense_concepts=Ragged.from_lists(concepts),
        sense_cues=Ragged.from_lists([vocabulary.rows(sense.cues) for sense in placed] + [[]] * len(plain)),
        sense_topics=quantize(vectors),
        concepts=Strings.pack(names),
        concept_weights=np.array([VAGUE_WEIGHT if name in vague else 1 for name in names], np.float32),
        concept_places=np.isin(names, PLACES),
        concept_topics=quantize(
            unit(incidence(concepts[: len(placed)], len(names)).T @ vectors) + 0.5 * unit(named)
        ),
    )
    table = Entries(
        [entry.name.lower() for entry in entries],
        np.arange(len(entries)),
        np.array(
            [ids[each.sense] if each.sense in ids else plain_ids[each.sense.concepts] for each in entries],
            np.int32,
        ),
        np.array([entry.count for entry in entries], np.float16).astype(np.float32),
        np.array([entry.case for entry in entries], np.uint8),
    )
    return assemble(base, table, "builtin")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    parser.add_argument(
        "--brands", type=Path, required=True, help="the unpacked name-suggestion-index package"
    )
    parser.add_argument("--cache", type=Path, required=True, help="an .npz file for the encoder's vectors")
    parser.add_argument("--output", type=Path, default=sources.LISTS / "data")
    options = parser.parse_args()

    wordnet, encoder = WordNet(options.wordnet), Encoder(options.cache)
    taxonomy = sources.Taxonomy(wordnet)
    labelled = [*sources.everyday_entries(), *sources.name_entries()]
    entries = [
        *labelled,
        *sources.wordnet_entries(wordnet, taxonomy),
        *sources.place_entries(),
        *sources.brand_entries(options.brands),
    ]
    people = [entry for entry in entries if entry.source in ("person", "famous")]
    vocabulary = Vocabulary(wordnet, encoder.common_words(), labelled, people)
    entries += given_names(vocabulary)
    topics = Topics(encoder, vocabulary, entries)
    base = build_base(
        Selection(vocabulary, topics, taxonomy.vague).select(entries), vocabulary, topics, taxonomy.vague
    )
    english = archive.pack(vocabulary.english(topics.words))
    base = replace(
        base, version=f"builtin-{blake2b(base.version.encode() + english, digest_size=4).hexdigest()}"
    )
    for name, data in (("english.bin", english), ("base.bin", archive.pack(base))):
        draft = options.output / f"{name}.new"
        draft.write_bytes(data)
        draft.replace(options.output / name)
        print(f"{name}: {len(data):,} bytes")
    print(
        f"{base.version}: {len(base):,} terms, {len(base.counts):,} senses of terms,"
        f" {len(base.concept_sizes):,} concepts"
    )
    print(
        f"{len(vocabulary.forms):,} word forms, {len(vocabulary.lemmas):,} word vectors,"
        f" {len(base.sense_topics):,} sense vectors"
    )


if __name__ == "__main__":
    main()
