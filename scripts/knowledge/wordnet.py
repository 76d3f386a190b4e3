"""Reads Princeton WordNet's database files."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_SENSE_KEY_PARTS = dict(zip("12345", "nvara", strict=True))


@dataclass(eq=False)
class Synset:
    file: int
    """The lexicographer file, such as 18 for people."""
    lemmas: list[str]
    definition: str
    examples: str
    links: dict[str, list["Synset"]] = field(default_factory=lambda: defaultdict(list), repr=False)
    """By WordNet's pointer symbol: `@` hypernym, `@i` instance of, `~` hyponym, `;c` topic, `;u` usage."""

    @property
    def parents(self) -> list["Synset"]:
        return self.links["@i"] + self.links["@"]


class WordNet:
    def __init__(self, folder: Path) -> None:
        self.synsets: dict[tuple[str, str], Synset] = {}
        self.senses: dict[tuple[str, str], list[tuple[Synset, int]]] = defaultdict(list)
        """For a lower-case lemma and a part of speech: its synsets in WordNet's order, with tag counts."""
        self.irregular: dict[tuple[str, str], list[str]] = defaultdict(list)
        """The irregular forms of a lemma."""
        self._read_synsets(folder)
        rows = [line.split() for line in (folder / "index.sense").read_text().splitlines()]
        for key, offset, _, count in sorted(rows, key=lambda row: int(row[2])):
            lemma, kind = key.split("%")
            part = _SENSE_KEY_PARTS[kind[0]]
            self.senses[lemma.replace("_", " "), part].append((self.synsets[part, offset], int(count)))
        self.senses = dict(self.senses)
        for part, name in PARTS.items():
            for form, *lemmas in map(str.split, (folder / f"{name}.exc").read_text().splitlines()):
                for lemma in lemmas:
                    self.irregular[lemma, part].append(form)

    def _read_synsets(self, folder: Path) -> None:
        pointers = []
        for part, name in PARTS.items():
            for line in (folder / f"data.{name}").read_text().splitlines():
                if line.startswith(" "):
                    continue
                head, gloss = line.split(" | ", 1)
                fields = head.split()
                end = 4 + 2 * int(fields[3], 16)
                lemmas = [re.sub(r"\(\w+\)$", "", lemma).replace("_", " ") for lemma in fields[4:end:2]]
                definition, _, examples = gloss.partition('"')
                synset = Synset(int(fields[1]), lemmas, definition.strip("; :"), examples)
                self.synsets[part, fields[0]] = synset
                for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4):
                    pointers.append((synset, fields[at], (fields[at + 2].replace("s", "a"), fields[at + 1])))
        for synset, symbol, target in pointers:
            synset.links[symbol].append(self.synsets[target])

    def noun(self, reference: str) -> Synset:
        """`bank.2` is the second noun sense of "bank", and `bank` the first."""
        lemma, _, number = reference.partition(".")
        return self.senses[lemma.replace("_", " "), "n"][int(number or 1) - 1][0]

    def gloss_words(self) -> Counter[str]:
        """How often each word stands in lower case in definitions and examples."""
        text = " ".join(f"{synset.definition} {synset.examples}" for synset in self.synsets.values())
        return Counter(re.findall(r"\b[a-z]+\b", text))
