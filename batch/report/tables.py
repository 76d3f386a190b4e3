"""What each table of the report means, and its cells as text."""

from dataclasses import dataclass

from .results import Spread, Table


@dataclass(frozen=True)
class About:
    title: str
    plotted: tuple[str, ...]
    text: str


_SEPARATION = ("H-score", "NMI", "neighbour precision")
_PSEUDO_WORDS = (
    "Two unrelated words of equal frequency become one, in the knowledge base and in the posts, before"
    " anything is learned. Accuracy is how often the method picks the sense of the word that a post really"
    " had. Chance is 0.5. The standard error is over pairs."
)

ABOUT = {
    "twins": About(
        "Twin test",
        ("recall", "recall 8-19", "CPU seconds"),
        "Each use of a hashtag gets one of two meaningless names. Recall is how often one twin is among"
        " the other's 10 nearest neighbours, for all pairs and by the uses of the original. The cosine"
        " columns judge the vectors alone, as they are and with their mean taken off.",
    ),
    "hashtag clustering": About(
        "Hashtag clustering",
        _SEPARATION,
        "A hashtag's label is its posts' commonest. H-score is the mean distance within labels over that"
        " between them. It rewards vectors that collapse, so read it with NMI (spherical k-means) and with"
        " the share of a hashtag's 10 neighbours that have its label.",
    ),
    "post clustering": About(
        "Post clustering", _SEPARATION, "The same measures, on up to 10,000 labelled posts."
    ),
    "coherence": About(
        "Topic coherence",
        ("top 5", "top 10", "top 20"),
        "Each dimension of the word vectors is a topic. The score is the mean PMI, in this corpus, between"
        " the words that weigh most on it.",
    ),
    "suggestion": About(
        "Suggesting hashtags for the last 3% of the posts",
        ("recall, stopped", "recall, live"),
        "Recall is the share of a post's hidden hashtags among 10 suggestions. Stopped: nothing is learned"
        " from the last 3%. Live: they are learned in 100 refreshes, each after its posts were tested.",
    ),
    "replay": About(
        "Test-then-train replay",
        ("recall", "churn", "CPU seconds"),
        "The corpus in time order, in 100 refreshes. Each post's hashtags are hidden and suggested before"
        " the post is learned. Churn is the share of top-10 neighbours that a refresh replaces.",
    ),
    "ablation": About(
        "Ablation",
        ("recall", "H-score", "NMI"),
        "Each objective with one relation switched off: twin recall and, with labels, hashtag clustering.",
    ),
    "text clustering": About(
        "Text clustering",
        ("NMI", "ARI", "purity"),
        "Spherical k-means on each representation of the labelled texts, with as many clusters as labels.",
    ),
    "pseudo-words": About("Pseudo-word test", ("accuracy",), _PSEUDO_WORDS),
    "pseudo-words, development half": About(
        "Pseudo-word test, development half", ("accuracy",), _PSEUDO_WORDS
    ),
}


def lower_is_better(figure: str) -> bool:
    return figure in ("H-score", "churn") or figure.startswith("CPU")


def figures_of(table: Table) -> list[str]:
    return list(
        dict.fromkeys(figure for row in sorted(table.values(), key=len, reverse=True) for figure in row)
    )


def cell(figure: str, spread: Spread | None) -> str:
    if spread is None:
        return ""
    digits = 0 if figure == "pairs" or spread.mean >= 100 else 2 if figure.startswith("CPU") else 3
    return f"{spread.mean:.{digits}f}" + (f" ±{spread.sd:.{digits}f}" if spread.sd else "")


def as_text(table: Table) -> list[list[str]]:
    """The header, then a row for each method."""
    figures = figures_of(table)
    rows = [
        [method, *(cell(f, row.get(f)) for f in figures), str(max(spread.seeds for spread in row.values()))]
        for method, row in table.items()
    ]
    return [["method", *figures, "seeds"], *rows]
