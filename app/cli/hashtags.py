"""`hashtag`, `words`, `examples`, `volume`, `search`, `complete`, `sppmi` and `map`."""

from typing import Annotated

import typer

from ...model.errors import TagtideError
from ..facade import Tagtide
from ..queries.results import FoundPost, Step
from .display import harmless, print_json, print_table
from .options import DEFAULT_STORE, Db, Json
from .query_options import Count, Since, Tag, Until, show, tags

_BAR = 40


def hashtag(
    tag: Tag, since: Since = None, until: Until = None, json: Json = False, db: Db = DEFAULT_STORE
) -> None:
    """Show how much TAG is used, by how many, and with what."""
    with Tagtide(db, create=False) as tide:
        found = tide.overview(tag, since=since, until=until)
    if json:
        print_json(found)
        return
    signs = found.campaign
    among = "" if signs.posts == found.posts else f" in a sample of {signs.posts:,} posts"
    facts = {
        "hashtag": f"#{found.spelling}" + " (muted)" * found.muted,
        "merged with": tags(found.merged),
        "posts": f"{found.posts:,}",
        "reposts": f"{found.reposts:,}",
        "first seen": found.first_seen and f"{found.first_seen:%Y-%m-%d %H:%M}",
        "last seen": found.last_seen and f"{found.last_seen:%Y-%m-%d %H:%M}",
        "distinct authors": signs.authors and f"{signs.authors:,}{among}",
        "distinct texts": f"{signs.texts:,}{among}",
        "commonest tag set": f"{signs.tag_set_share:.0%} of the posts",
        "used with": ", ".join(f"#{one.hashtag} ({one.posts:,})" for one in found.used_with),
    }
    print_table([], [row for row in facts.items() if row[1]])


def words(
    tag: Tag,
    k: Count = 10,
    since: Since = None,
    until: Until = None,
    json: Json = False,
    db: Db = DEFAULT_STORE,
) -> None:
    """Show the words that mark the posts of TAG out from the rest."""
    with Tagtide(db, create=False) as tide:
        show(tide.related_words(tag, k, since=since, until=until), json)


def examples(
    tag: Tag,
    k: Count = 10,
    since: Since = None,
    until: Until = None,
    json: Json = False,
    db: Db = DEFAULT_STORE,
) -> None:
    """Show posts that are typical of TAG and differ from each other."""
    with Tagtide(db, create=False) as tide:
        _show_posts(tide.example_posts(tag, k, since=since, until=until), json)


def volume(
    tag: Annotated[str | None, typer.Argument(help="Without it, the whole stream.")] = None,
    step: Annotated[Step | None, typer.Option(help="By default, what fits the span.")] = None,
    since: Since = None,
    until: Until = None,
    json: Json = False,
    db: Db = DEFAULT_STORE,
) -> None:
    """Show the posts of TAG over time."""
    with Tagtide(db, create=False) as tide:
        found = tide.volume(tag, step, since=since, until=until)
    if json:
        print_json(found)
        return
    form = {"hour": "%Y-%m-%d %H:%M", "month": "%Y-%m", "year": "%Y"}.get(found.step, "%Y-%m-%d")
    most = max((point.posts + point.reposts for point in found.points), default=0) or 1
    print_table(
        [found.step, "posts", "reposts", "share", ""],
        [
            (
                f"{p.start:{form}}",
                p.posts,
                p.reposts,
                p.share,
                "*" * round(_BAR * (p.posts + p.reposts) / most),
            )
            for p in found.points
        ],
    )


def search(
    text: Annotated[list[str] | None, typer.Argument(help="Free text.")] = None,
    posts: Annotated[bool, typer.Option("--posts", help="Find posts, not hashtags.")] = False,
    concept: Annotated[str | None, typer.Option(help="Find by this concept, not by text.")] = None,
    k: Count = 10,
    since: Since = None,
    until: Until = None,
    json: Json = False,
    db: Db = DEFAULT_STORE,
) -> None:
    """Find hashtags or posts by free text or by concept."""
    if bool(text) == bool(concept):
        raise TagtideError("give either a text to search for, or --concept")
    wanted = concept or " ".join(text or ())
    with Tagtide(db, create=False) as tide:
        if posts:
            find_posts = tide.posts_by_concept if concept else tide.search_posts
            _show_posts(find_posts(wanted, k, since=since, until=until), json)
        else:
            find = tide.hashtags_by_concept if concept else tide.search_hashtags
            show(find(wanted, k, since=since, until=until), json)


def complete(
    prefix: Annotated[str, typer.Argument(help="Without it, the commonest of all.")] = "",
    k: Count = 10,
    json: Json = False,
    db: Db = DEFAULT_STORE,
) -> None:
    """List the commonest hashtags that begin with PREFIX."""
    with Tagtide(db, create=False) as tide:
        show(tide.complete(prefix, k), json)


def sppmi(
    word: Annotated[str, typer.Argument(help="In any of its forms.")],
    k: Count = 10,
    min_pairs: Annotated[int, typer.Option(min=1, help="Only words that stood near it so often.")] = 1,
    since: Since = None,
    until: Until = None,
    json: Json = False,
    db: Db = DEFAULT_STORE,
) -> None:
    """Show the words with the highest shifted positive PMI with WORD."""
    with Tagtide(db, create=False) as tide:
        show(tide.sppmi(word, k, min_count=min_pairs, since=since, until=until), json)


def hashtag_map(
    k: Annotated[int, typer.Option("-k", help="How many hashtags, up to 10,000.")] = 2000,
    json: Json = False,
    db: Db = DEFAULT_STORE,
) -> None:
    """Give the commonest hashtags a place in the plane and a topic."""
    with Tagtide(db, create=False) as tide:
        found = tide.hashtag_map(k)
    show(found if json else found.points, json)


def _show_posts(found: list[FoundPost], json: bool) -> None:
    if json or not found:
        show(found, json)
        return
    for post in found:
        print(harmless(f"{post.created_at:%Y-%m-%d %H:%M}  {post.id}  {post.author or ''}").rstrip())
        print(f"  {harmless(post.text)}")
