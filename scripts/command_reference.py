"""Rewrites the reference at the end of docs/commands.md from the commands' own help.

python scripts/command_reference.py
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from tagtide.app.cli import all_commands

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
MARK = "<!-- Below this line, the page is written by scripts/command_reference.py. -->\n"
EVERYWHERE = ("db", "config")


def table(parameters: Sequence[Any]) -> Iterator[str]:
    if parameters:
        yield "| Option | Default | Meaning |\n|---|---|---|"
    for parameter in parameters:
        name = ", ".join(parameter.opts) if parameter.param_type_name == "option" else parameter.name.upper()
        kind = parameter.bare_type
        choices = ", ".join(f"`{choice}`" for choice in get_args(kind)) if get_origin(kind) is Literal else ""
        meaning = f"{parameter.help or ''}{f' One of {choices}.' if choices else ''}".strip().replace(
            "|", r"\|"
        )
        unset = parameter.default is None or parameter.default is False or parameter.default == ""
        yield f"| `{name}` | {'' if unset else f'`{parameter.default}`'} | {meaning} |"
    if parameters:
        yield ""


def reference() -> Iterator[str]:
    groups: dict[str, list[Any]] = {}
    for words, command in all_commands():
        panels: dict[str | None, list[Any]] = {}
        for parameter in command.params:
            if parameter.name not in EVERYWHERE and not parameter.hidden:
                panels.setdefault(parameter.rich_help_panel, []).append(parameter)
        own = panels.pop(None, [])
        groups |= {str(name): parameters for name, parameters in panels.items()}
        links = ", ".join(f"[{name.lower()}](#{name.lower()}-options)" for name in map(str, panels))
        yield f"\n### tagtide {words}\n"
        yield (
            " ".join(command.help.split()) + (f" It also takes the {links} options." if links else "") + "\n"
        )
        yield from table(own)
    for name, parameters in groups.items():
        yield f"\n### {name} options\n"
        yield from table(parameters)


def page() -> str:
    written = "\n".join(reference()).replace("\n\n\n", "\n\n")
    return PAGE.read_text("utf-8").partition(MARK)[0] + MARK + written


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
