"""Every count from scratch, in the plainest way, and the same counts as a store gives them."""

import math
from collections import Counter
from itertools import combinations

from sqlalchemy import text

from tagtide.model.text.tokenizer import Tokenizer
from tagtide.state.tables import HEADERS, read_counts


def recount(posts):
    tokens = Tokenizer().tokenize([post.text for post in posts])
    counts = {relation: Counter() for relation in HEADERS}
    for post, words, tags in zip(posts, tokens.words().lists(), tokens.hashtags().lists(), strict=True):
        counts["hashtag"].update((tag,) for tag in tags)
        counts["hashtag-post"].update((tag, post.id) for tag in tags)
        counts["hashtag-hashtag"].update(combinations(sorted(tags), 2))
        counts["hashtag-word"].update((tag, word) for tag in tags for word in words)
        for (i, first), (j, second) in combinations(enumerate(words), 2):
            if j - i <= 5 and first != second:
                counts["word-word"][min(first, second), max(first, second)] += 1
    sums = Counter()
    for (first, second), count in counts["word-word"].items():
        sums.update({first: count, second: count})
    for (first, second), count in counts["word-word"].items():
        if count * sums.total() > 2 * sums[first] * sums[second]:
            pmi = math.log(count * sums.total() / (sums[first] * sums[second]))
            counts["sppmi"][first, second] = pmi - math.log(2)
    return {
        relation: _rounded((*key, n) for key, n in sorted(cells.items()))
        for relation, cells in counts.items()
    }


def stored_counts(store):
    with store.read() as connection:
        return {relation: _rounded(read_counts(connection, relation)) for relation in HEADERS}


def query(store, sql):
    with store.read() as connection:
        return [tuple(row) for row in connection.execute(text(sql))]


def _rounded(rows):
    return [(*row[:-1], round(row[-1], 9)) for row in rows if row[-1] > 1e-12]
