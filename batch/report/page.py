"""`report.html`: one file with no script and nothing to fetch."""

from base64 import b64encode
from collections.abc import Iterator
from html import escape

from . import plots
from .results import Results, Table
from .tables import ABOUT, as_text, figures_of

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>tagtide evaluation</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1d252b; background: white; max-width: 66rem;
       margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { margin-top: 3rem; border-bottom: 2px solid #0b6e8a }
h3 { margin: 2.2rem 0 0 }
p { max-width: 50rem; margin: .4rem 0; color: #46525b }
a { color: #0b6e8a }
img { width: 100% }
div { overflow-x: auto }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums;
        overflow-wrap: normal }
th, td { padding: .2rem .6rem; text-align: right; border-bottom: 1px solid #dde2e6 }
td { white-space: nowrap }
th:first-child, td:first-child { text-align: left }
</style>
<h1>tagtide evaluation</h1>
<p>Every method gets the same posts and tokens. Figures are means over seeds, ± one standard deviation.</p>
"""


def _table(table: Table) -> Iterator[str]:
    yield "<div><table>"
    for number, row in enumerate(as_text(table)):
        tag = "td" if number else "th"
        yield "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in row) + "</tr>"
    yield "</table></div>"


def _corpus(results: Results, name: str) -> Iterator[str]:
    facts, tables = results.corpora[name], results.summary.get(name, {})
    labels = f"{facts.labels:,} labels" if facts.labels else "no labels, so nothing is clustered"
    posts = f"{facts.posts:,} posts, {facts.distinct_posts:,} of them distinct"
    yield f"<p>{posts}; {facts.hashtags:,} hashtags; {labels}.</p>"
    for key, about in ABOUT.items():
        if key not in tables:
            continue
        over_time = [row for row in results.rows if (row.corpus, row.table) == (name, key) and row.series]
        plotted = [figure for figure in about.plotted if figure in figures_of(tables[key])]
        image = plots.lines(over_time, about.plotted) if over_time else plots.bars(tables[key], plotted)
        yield f"<h3>{escape(about.title)}</h3><p>{escape(about.text)}</p>"
        source = f"data:image/svg+xml;base64,{b64encode(image).decode()}"
        yield f'<img alt="Plot: {escape(about.title)}" src="{source}">'
        yield from _table(tables[key])
    if skipped := results.skipped_on(name):
        yield "<h3>Skipped</h3><ul>" + "".join(f"<li>{escape(line)}</li>" for line in skipped) + "</ul>"


def page(results: Results) -> str:
    names = list(results.corpora)
    links = (f'<a href="#corpus-{number}">{escape(name)}</a>' for number, name in enumerate(names))
    parts = [_HEAD, f"<nav>{' · '.join(links)}</nav>"]
    for number, name in enumerate(names):
        parts += [f'<h2 id="corpus-{number}">{escape(name)}</h2>', *_corpus(results, name)]
    return "\n".join([*parts, "</html>\n"])
