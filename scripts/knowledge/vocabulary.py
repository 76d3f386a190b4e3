"""English word forms, each with its lemma, its frequency and how often it is each part of speech."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import log

import numpy as np
import Stemmer

from tagtide.model.concepts.pieces import SURE_NOUN
from tagtide.model.knowledge.english import English, Rival, Role, quantize
from tagtide.model.knowledge.keys import bare, bare_phrase, phrase_keys
from tagtide.model.text.lexicon import STOP_WORDS, hash64

from .sources import LISTS, Entry, read_list
from .wordnet import WordNet

_ROLES = {"noun": Role.NOUN, "plural": Role.NOUN, "verb": Role.VERB, "verb-s": Role.VERB, "ing": Role.VERB}
_ROLES |= {"past": Role.PAST, "adjective": Role.ADJECTIVE, "adverb": Role.ADVERB}
_RIVALS = {"verb": Rival.VERB, "verb-s": Rival.VERB_S, "ing": Rival.PARTICIPLE, "past": Rival.PARTICIPLE}
_MAX_ODDS = 3.5


def _with_s(word: str) -> str:
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")


def _inflect(lemma: str, part: str, irregular: list[str]) -> Iterator[tuple[str, str, float]]:
    """Each form of a lemma, with its kind and its usual share of the lemma's uses."""
    if part == "n":
        yield lemma, "noun", 0.7
        plural = lemma[:-3] + "men" if lemma.endswith("man") and lemma != "human" else _with_s(lemma)
        yield from ((form, "plural", 0.3) for form in dict.fromkeys([*irregular, plural]) if form != lemma)
    elif part == "v":
        stem = lemma.removesuffix("e")
        yield lemma, "verb", 0.35
        yield _with_s(lemma), "verb-s", 0.1
        for form in [form for form in irregular if form.endswith("ing")] or [
            lemma + "ing" if lemma.endswith("ee") else stem + "ing"
        ]:
            yield form, "ing", 0.2
        for form in [form for form in irregular if not form.endswith(("ing", "es"))] or [stem + "ed"]:
            yield form, "past", 0.3
    else:
        yield lemma, "adjective" if part == "a" else "adverb", 1
        yield from ((form, "adjective", 0.1) for form in irregular)


class Vocabulary:
    def __init__(
        self, wordnet: WordNet, common: list[str], labelled: list[Entry], people: list[Entry]
    ) -> None:
        self.ranks = {word: rank for rank, word in enumerate(common)}
        self._written = wordnet.gloss_words()
        self.kinds: dict[str, Counter[str]] = defaultdict(Counter)
        """For each lower-case form, its tagged uses as each part of speech."""
        self._lemmas: dict[str, Counter[str]] = defaultdict(Counter)
        self.singulars: dict[str, str] = {}
        for (lemma, part), senses in wordnet.senses.items():
            tags = [count for synset, count in senses if lemma in synset.lemmas]
            seen = sum(self._written[lemma + ending] for ending in ("", "s", "ed")) + sum(tags)
            if tags and lemma.isalpha() and len(lemma) > 1 and (seen >= 2 or lemma in self.ranks):
                self._add(lemma, part, sum(tags) + 0.5 * len(tags) ** 0.5, wordnet.irregular[lemma, part])
        for entry in labelled:
            if entry.name.isalpha() and entry.name.islower():
                uses = 4 + 0.5 * self.kinds[entry.name].total()
                self._add(entry.name, "n", uses * min(entry.count, 1), [])
        self.kinds = dict(self.kinds)

        self._roles = {}
        for role, *words in map(str.split, read_list(LISTS / "roles.txt")):
            self._roles |= dict.fromkeys(words, Role[role])
        firsts = Counter(bare(entry.name.split()[0]) for entry in people if " " in entry.name)
        self.first_names = {
            name for name, uses in firsts.items() if uses >= 3 and len(name) > 2 and name in self.ranks
        }
        self.first_names -= {
            name for name in self.first_names if self.is_everyday(name, 12)
        } | self._roles.keys()
        in_names = {
            word for entry in labelled for word in bare_phrase(entry.name).split() if not word.isdigit()
        }
        self.forms = sorted({*self.kinds, *self.ranks, *in_names, *self._roles})
        self.lemmas = sorted({self.lemma(form) for form in self.forms})
        self._rows = {lemma: row for row, lemma in enumerate(self.lemmas)}
        self._forms = set(self.forms)

    def _add(self, lemma: str, part: str, uses: float, irregular: list[str]) -> None:
        for form, kind, share in _inflect(lemma, part, irregular):
            if form.isalpha() and (
                uses > 1 or form == lemma or kind == "plural" or self._written[form] or form in self.ranks
            ):
                self.kinds[form][kind] += uses * share
                self._lemmas[form][lemma] += uses * share
                if kind == "plural" and len(lemma) > 2:
                    self.singulars.setdefault(form, lemma)

    def lemma(self, form: str) -> str:
        return self._lemmas[form].most_common(1)[0][0] if self._lemmas.get(form) else form

    def is_everyday(self, form: str, uses: int = 2) -> bool:
        return form in STOP_WORDS or self._written[form] + self.kinds.get(form, Counter()).total() >= uses

    def rows(self, text: str) -> list[int]:
        """The topic rows of the words of a text, each once."""
        words = [word for word in bare_phrase(text).split() if word in self._forms and word not in STOP_WORDS]
        return list(dict.fromkeys(self._rows[self.lemma(word)] for word in words if len(word) > 1))

    def share(self, form: str) -> float:
        """Of running text: by Zipf's law from the encoder's ranks, and else from WordNet's glosses."""
        if form in self.ranks:
            return 0.08 / (self.ranks[form] + 3) if len(form) > 1 or form in "ai" else 1e-7
        return min(1e-6 * (1 + self._written[form]) ** 0.5, 3e-6) * (1 if self.lemma(form) == form else 0.4)

    def weights(self) -> np.ndarray:
        shares = np.zeros(len(self.lemmas))
        for form in self.forms:
            shares[self._rows[self.lemma(form)]] += self.share(form)
        return (4e-4 / (4e-4 + shares)).astype(np.float32)

    def english(self, topics: np.ndarray) -> English:
        keys = phrase_keys(self.forms)
        forms = [self.forms[at] for at in keys.argsort()]
        places = {form: at for at, form in enumerate(forms)}
        nouns, roles, rivals = zip(*map(self._grammar, forms), strict=True)
        stems = Stemmer.Stemmer("english").stemWords(self.lemmas)
        return English(
            keys=np.sort(keys),
            costs=np.array([round(-10 * log(self.share(form))) for form in forms], np.uint8),
            nouns=np.array(nouns, np.int8),
            roles=np.array(roles, np.uint8),
            rivals=np.array(rivals, np.uint8),
            singulars=np.array([places.get(self.singulars.get(form, ""), -1) for form in forms], np.int32),
            rows=np.array([self._rows[self.lemma(form)] for form in forms], np.int32),
            topics=quantize(topics),
            weights=self.weights().astype(np.float16).astype(np.float32),
            stems=np.array(list(map(hash64, stems)), np.int64),
        )

    def _grammar(self, form: str) -> tuple[int, Role, Rival]:
        kinds = self.kinds.get(form, Counter())
        role = _ROLES[kinds.most_common(1)[0][0]] if kinds else Role.NOUN
        role = self._roles.get(form, Role.FIRST_NAME if form in self.first_names else role)
        others = Counter({kind: uses for kind, uses in kinds.items() if kind not in ("noun", "plural")})
        if form in self._roles and role is not Role.TITLE:
            return -SURE_NOUN, role, Rival.ADJECTIVE
        if not others:
            return SURE_NOUN, role, Rival.NONE
        rival = _RIVALS.get(others.most_common(1)[0][0], Rival.ADJECTIVE)
        uses = kinds["noun"] + kinds["plural"]
        odds = (
            round(10 * np.clip(log(uses / others.total()), -_MAX_ODDS - 1, _MAX_ODDS)) if uses else -SURE_NOUN
        )
        return odds, role, rival
