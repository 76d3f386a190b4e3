"""The command line. Only the module of the command that is run gets imported."""

import os
import sys
import tomllib
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import typer

from ...model.errors import TagtideError
from .command import Command, Group
from .options import as_command

# Under each heading of --help, the words of each command, and its function as `module:name`.
PANELS = {
    "Learn from posts": {
        "demo": "demo:demo",
        "run": "run:run",
        "replay": "run:replay",
        "refresh": "run:refresh",
        "forward": "forward:forward",
    },
    "Ask about a hashtag or a text": {
        "neighbors": "queries:neighbors",
        "suggest": "embeddings:suggest",
        "concepts": "concepts:concepts",
        "hashtag": "hashtags:hashtag",
        "words": "hashtags:words",
        "examples": "hashtags:examples",
        "volume": "hashtags:volume",
        "sppmi": "hashtags:sppmi",
    },
    "Ask about the collection": {
        "search": "hashtags:search",
        "complete": "hashtags:complete",
        "topics": "embeddings:topics",
        "map": "hashtags:hashtag_map",
        "trends": "history:trends",
        "compare": "history:compare",
        "serve": "serve:serve",
    },
    "Track and curate": {
        "expand": "tracking:expand",
        "variants": "tracking:variants",
        "merge": "tracking:merge",
        "mute": "tracking:mute",
    },
    "Look after a store": {
        "status": "status:status",
        "export vectors": "embeddings:export_vectors",
        "export counts": "queries:export_counts",
        "export posts": "exports:posts",
        "export graph": "exports:graph",
        "export projector": "exports:projector",
        "rejected": "upkeep:rejected",
        "forget": "upkeep:forget",
        "check": "upkeep:check",
        "backup": "upkeep:backup",
        "kb show": "concepts:kb_show",
        "kb import": "concepts:kb_import",
        "kb reset": "concepts:kb_reset",
    },
    "Evaluate": {
        "evaluate embeddings": "evaluate:embeddings",
        "evaluate concepts": "evaluate:concepts",
        "datasets": "evaluate:datasets",
    },
}
COMMANDS = {words: target for panel in PANELS.values() for words, target in panel.items()}

GROUPS = {
    "export": "Write counts, vectors or posts to a file.",
    "kb": "Look into the knowledge base, or import another.",
    "evaluate": "Measure tagtide beside its baselines on a corpus.",
}

DEFAULT_SETTINGS_FILE = Path("tagtide.toml")


def build(only: str | None = None) -> typer.Typer:
    """Every command, or just those that begin with the word `only`."""
    app = typer.Typer(cls=Group, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_tagtide)
    groups: dict[str, typer.Typer] = {}
    for words, target in COMMANDS.items():
        first, _, second = words.partition(" ")
        if only not in (None, first):
            continue
        panel = next(heading for heading, commands in PANELS.items() if words in commands)
        if second and first not in groups:
            groups[first] = typer.Typer(cls=Group, no_args_is_help=True, help=GROUPS[first])
            app.add_typer(groups[first], name=first, rich_help_panel=panel)
        module, name = target.split(":")
        function = getattr(import_module(f".{module}", __name__), name)
        register = groups.get(first, app).command(
            second or first,
            cls=getattr(function, "command_class", Command),
            rich_help_panel=None if second else panel,
        )
        register(as_command(function, _read_settings))
    return app


def all_commands() -> Iterator[tuple[str, Any]]:
    """The words of each command, with the object that holds its parameters."""
    root: Any = typer.main.get_command(build())
    for words in COMMANDS:
        command = root
        for word in words.split():
            command = command.commands[word]
        yield words, command


def main() -> None:
    first = sys.argv[1] if len(sys.argv) > 1 else None
    known = any(words.split()[0] == first for words in COMMANDS)
    try:
        build(first if known else None)(prog_name="tagtide")
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except TagtideError as error:
        sys.exit(f"tagtide: {error}")
    except OSError as error:
        sys.exit(f"tagtide: {error.filename}: {error.strerror}" if error.filename else f"tagtide: {error}")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("tagtide"))
        raise typer.Exit


def _tagtide(
    version: bool = typer.Option(False, "--version", callback=_show_version, help="Show the release."),
) -> None:
    """Reads a stream of short posts, and always knows what each hashtag means now."""


def _read_settings(context: typer.Context, path: Path | None) -> None:
    """A key is the name of an option of any command. Flags and variables override it."""
    if path is None and not DEFAULT_SETTINGS_FILE.exists():
        return
    path = path or DEFAULT_SETTINGS_FILE
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise TagtideError(f"{path} is not valid TOML: {error}") from None
    settings = {key.lower().replace("-", "_"): value for key, value in settings.items()}
    own = {parameter.name: parameter for parameter in context.command.params}
    if unknown := settings.keys() - own.keys():
        unknown -= {parameter.name for _, command in all_commands() for parameter in command.params}
    if unknown:
        raise TagtideError(f"{path}: there is no setting {min(unknown)!r}; settings are named like options")
    context.default_map = {
        key: [value] if own[key].multiple and not isinstance(value, list) else value
        for key, value in settings.items()
        if key in own
    }
