"""The report's plots, as SVG. They hold names of methods and figures only, never a user's text."""

from collections.abc import Sequence
from io import BytesIO

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from .results import Row, Table
from .tables import lower_is_better

_WIDTH = 10.5
_OURS, _OTHERS = "#0b6e8a", "#a9b1b8"


def _colour(method: str) -> str:
    return _OURS if method.startswith("tagtide") else _OTHERS


def _panels(figures: Sequence[str], height: float, share_y: bool) -> tuple[Figure, list[Axes]]:
    page = Figure((_WIDTH, height), layout="constrained")
    panels = list(page.subplots(1, len(figures), sharey=share_y, squeeze=False)[0])
    for panel, figure in zip(panels, figures, strict=True):
        panel.set_title(
            figure + (" (lower is better)" if lower_is_better(figure) else ""), loc="left", size=10
        )
        panel.spines[["top", "right"]].set_visible(False)
        panel.tick_params(labelsize=9)
    return page, panels


def _svg(page: Figure) -> bytes:
    file = BytesIO()
    with rc_context({"svg.hashsalt": "tagtide"}):
        page.savefig(file, format="svg", metadata={"Date": None})
    return file.getvalue()


def bars(table: Table, figures: Sequence[str]) -> bytes:
    """A panel for each figure and a bar for each method, with one standard deviation either way."""
    page, panels = _panels(figures, 0.7 + 0.24 * len(table), share_y=True)
    for panel, figure in zip(panels, figures, strict=True):
        for place, (method, row) in enumerate(table.items()):
            if spread := row.get(figure):
                panel.barh(place, spread.mean, 0.7, xerr=spread.sd, color=_colour(method))
        if figure == "accuracy":
            panel.axvline(0.5, color="black", linestyle=":", linewidth=1)
    panels[0].set_yticks(range(len(table)), list(table))
    panels[0].set_ylim(len(table) - 0.4, -0.6)
    return _svg(page)


def lines(rows: Sequence[Row], figures: Sequence[str]) -> bytes:
    """Each figure over the posts learned so far, with a line for each method and seed."""
    page, panels = _panels(figures, 3, share_y=False)
    for panel, figure in zip(panels, figures, strict=True):
        for row in rows:
            values = np.array(row.series[figure], float)
            panel.plot(
                np.array(row.series["posts"]), values, color=_colour(row.method), lw=1, label=row.method
            )
        panel.set_xlabel("posts learned", size=9)
        panel.xaxis.set_major_formatter(EngFormatter(sep=""))
        panel.set_ylim(bottom=0)
    by_method = {line.get_label(): line for line in panels[0].get_lines()}
    page.legend(
        handles=list(by_method.values()), loc="outside lower left", ncols=4, frameon=False, fontsize=9
    )
    return _svg(page)
