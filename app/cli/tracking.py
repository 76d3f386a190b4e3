"""`expand`, `variants`, `merge` and `mute`."""

from typing import Annotated, Any

import typer

from ...model.errors import TagtideError
from ..facade import Tagtide
from ..queries.arguments import separated
from ..queries.files import write_csv
from ..queries.results import Curation, Expansion
from .command import Command
from .display import print_json, print_table, text_output
from .options import DEFAULT_STORE, Db, Json
from .query_options import Count, Since, Until, tags

Undo = Annotated[bool, typer.Option("--undo", help="Take it back for these hashtags.")]

_COLUMNS = (
    "hashtag", "seed", "score", "posts", "extra_posts", "unwanted_share", "posts_read", "authors", "texts",
    "tag_set_share", "variants",
)  # fmt: skip


class _NotTakesMany(Command):
    """Reads `--not a b` as `--not a --not b`. Left alone, the parser would make `b` a seed."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread, listing = [], False
        for word in args:
            if word.startswith("-"):
                listing = word.partition("=")[0] == "--not"
            elif listing and spread[-1] != "--not":
                spread.append("--not")
            spread.append(word)
        return super().parse_args(ctx, spread)


def expand(
    seeds: Annotated[list[str], typer.Argument(metavar="SEED...", help="Hashtags on the subject to track.")],
    unwanted: Annotated[
        list[str] | None,
        typer.Option("--not", metavar="TAG...", help="Hashtags or words whose subject is not wanted."),
    ] = None,
    k: Annotated[int, typer.Option("-k", help="How many hashtags besides the seeds.")] = 20,
    since: Since = None,
    until: Until = None,
    csv: Annotated[bool, typer.Option("--csv", help="Write CSV, for a spreadsheet.")] = False,
    rule: Annotated[bool, typer.Option("--rule", help="Write a rule for a filtered stream.")] = False,
    json: Json = False,
    db: Db = DEFAULT_STORE,
) -> None:
    """Make a tracking list from seed hashtags."""
    if csv + rule + json > 1:
        raise TagtideError("choose one of --csv, --rule and --json")
    with Tagtide(db, create=False) as tide:
        found = tide.expand(separated(seeds), k, unwanted=separated(unwanted or []), since=since, until=until)
    if json:
        print_json(found)
    elif rule:
        print(found.rule)
    elif csv:
        rows = (
            (t.hashtag, t.seed, t.score, t.posts, t.extra_posts, t.unwanted_share, t.campaign.posts,
             t.campaign.authors, t.campaign.texts, t.campaign.tag_set_share, " ".join(t.variants))
            for t in found.hashtags
        )  # fmt: skip
        with text_output(None) as stream:
            write_csv(stream, _COLUMNS, rows)
    else:
        _show_expansion(found)


expand.command_class = _NotTakesMany  # pyright: ignore[reportFunctionMemberAccess]


def variants(
    tag: Annotated[str | None, typer.Argument(help="Without it, those that hide the most posts.")] = None,
    k: Count = 20,
    json: Json = False,
    db: Db = DEFAULT_STORE,
) -> None:
    """Suggest spellings to merge, such as #covid19 and #covid_19."""
    with Tagtide(db, create=False) as tide:
        found = tide.variants(tag, k)
    if json:
        print_json(found)
    elif found:
        others = (", ".join(f"#{v.hashtag} ({v.posts:,})" for v in group.variants) for group in found)
        rows = [
            (f"#{group.hashtag}", group.posts, listed) for group, listed in zip(found, others, strict=True)
        ]
        print_table(["hashtag", "posts", "variants"], rows)
        print("\nConfirm with: tagtide merge HASHTAG VARIANT...")
    else:
        print("nothing found")


def merge(
    hashtags: Annotated[
        list[str] | None, typer.Argument(metavar="[HASHTAG VARIANT...]", help="Without any, list the merges.")
    ] = None,
    undo: Undo = False,
    json: Json = False,
    db: Db = DEFAULT_STORE,
) -> None:
    """Have queries count each VARIANT as HASHTAG."""
    names = separated(hashtags or [])
    if len(names) == 1 and not undo:
        raise TagtideError("name a hashtag and then its variants, as in: tagtide merge covid19 covid_19")
    with Tagtide(db, create=False) as tide:
        _show_curation(tide.merge(*names) if names and not undo else tide.unmerge(*names), json)


def mute(
    hashtags: Annotated[list[str] | None, typer.Argument(help="Without any, list the muted ones.")] = None,
    undo: Undo = False,
    json: Json = False,
    db: Db = DEFAULT_STORE,
) -> None:
    """Have queries leave these hashtags out of their results."""
    with Tagtide(db, create=False) as tide:
        _show_curation((tide.unmute if undo else tide.mute)(*separated(hashtags or [])), json)


def _show_curation(found: Curation, json: bool) -> None:
    if json:
        print_json(found)
        return
    rows = [(f"#{variant}", f"counts as #{hashtag}") for variant, hashtag in found.merged.items()]
    print_table([], rows + [(f"#{name}", "is muted") for name in found.muted] or [("no merges or mutes",)])


def _show_expansion(found: Expansion) -> None:
    header = ["hashtag", "score", "posts", "extra", "unwanted", "authors", "texts", "tag set", "variants"]
    rows = [
        (f"#{t.hashtag}" + " (seed)" * t.seed, t.score, t.posts, t.extra_posts, _percent(t.unwanted_share),
         _percent(t.campaign.authors / t.campaign.posts) if t.campaign.authors else "",
         _percent(t.campaign.texts / t.campaign.posts), _percent(t.campaign.tag_set_share), tags(t.variants))
        for t in found.hashtags
    ]  # fmt: skip
    has_authors = any(t.campaign.authors for t in found.hashtags)
    shown = [at for at, title in enumerate(header) if has_authors or title != "authors"]
    print_table([header[at] for at in shown], [[row[at] for at in shown] for row in rows])
    voices = "authors or texts" if has_authors else "texts"
    share = f", {found.unwanted_share:.1%} of them unwanted" if found.unwanted else ""
    print(f"\nThe hashtags that were found are in {found.posts:,} posts{share}.")
    print(f"Few distinct {voices} for the posts, or one tag set in most, are signs of a campaign.")


def _percent(share: float) -> str:
    return f"{share:5.0%}"
