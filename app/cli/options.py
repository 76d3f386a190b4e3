"""Turns a plain function into a command whose options also come from the environment and a settings file."""

import copy
import dataclasses
import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import typer
from typer.models import OptionInfo

DEFAULT_STORE = "tagtide.db"

Db = Annotated[
    str, typer.Option(metavar="PATH-or-URL", help="The store: a SQLite file or a postgresql:// URL.")
]
Dask = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Spread the work over this Dask scheduler's workers.")
]
Json = Annotated[bool, typer.Option("--json", help="Write JSON, for programs.")]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write to this file, not standard output.")
]

_MAY_HOLD_SECRETS = ("db", "out", "dask", "token", "api_token")
_KEYWORD = inspect.Parameter.KEYWORD_ONLY


def as_command(function: Callable[..., Any], read_settings: Callable[..., Any]) -> Callable[..., Any]:
    """A parameter whose type is a dataclass becomes one option for each field, with `metadata["help"]`.

    Every option `--some-name` can also be given as TAGTIDE_SOME_NAME.
    """
    hints = get_type_hints(function, include_extras=True)
    groups = {name: hint for name, hint in hints.items() if dataclasses.is_dataclass(hint)}
    parameters = []
    for name, parameter in inspect.signature(function).parameters.items():
        if name in groups:
            parameters += _fields_as_options(groups[name], name.capitalize())
        else:
            parameters.append(parameter.replace(kind=_KEYWORD, annotation=_with_variable(name, hints[name])))
    settings_file = typer.Option(
        envvar="TAGTIDE_CONFIG",
        is_eager=True,
        callback=read_settings,
        help="A TOML file of settings; by default tagtide.toml, if it is there.",
    )
    parameters.append(
        inspect.Parameter("config", _KEYWORD, default=None, annotation=Annotated[Path | None, settings_file])
    )

    @functools.wraps(function)
    def command(**given: Any) -> None:
        del given["config"]
        for name, group in groups.items():
            values = {field.name: given.pop(field.name) for field in dataclasses.fields(group)}
            given[name] = group(
                **{key: _as_field(value) for key, value in values.items() if value is not None}
            )  # pyright: ignore[reportCallIssue]
        function(**given)

    command.__signature__ = inspect.Signature(parameters)  # pyright: ignore[reportAttributeAccessIssue]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    del command.__wrapped__
    return command


def _variable(name: str) -> str:
    return f"TAGTIDE_{name.rstrip('_').upper()}"


def _with_variable(name: str, hint: Any) -> Any:
    if get_origin(hint) is Annotated and isinstance(get_args(hint)[1], OptionInfo):
        kind, option = get_args(hint)[0], copy.copy(get_args(hint)[1])
        option.envvar, option.show_envvar = option.envvar or _variable(name), False
        if name in _MAY_HOLD_SECRETS:  # --help would show their values from the settings file
            option.show_default = DEFAULT_STORE if name == "db" else False
        return Annotated[kind, option]
    return hint


def _fields_as_options(group: Any, panel: str) -> list[inspect.Parameter]:
    hints = get_type_hints(group)
    parameters = []
    for field in dataclasses.fields(group):
        kind, default = hints[field.name], field.default
        if get_origin(kind) is tuple:
            kind, default = list[str] | None, None
        option = typer.Option(help=field.metadata.get("help"), rich_help_panel=panel)
        annotation = _with_variable(field.name, Annotated[kind, option])
        parameters.append(inspect.Parameter(field.name, _KEYWORD, default=default, annotation=annotation))
    return parameters


def _as_field(value: Any) -> Any:
    """A list option may be repeated, or hold its items with commas between them."""
    if isinstance(value, list):
        return tuple(item.strip() for part in value for item in part.split(","))
    return value
