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
    str,
    typer.Option(
        metavar="PATH-or-URL",
        help=f"The store: a SQLite file, by default {DEFAULT_STORE}, or a postgresql:// URL.",
    ),
]
Dask = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Spread the work over this Dask scheduler's workers.")
]
Json = Annotated[bool, typer.Option("--json", help="Write JSON, for programs.")]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="Write to this file; .gz, .bz2, .xz or .zst compresses it."),
]

_MAY_HOLD_SECRETS = ("db", "out", "dask", "token", "api_token")
_KEYWORD = inspect.Parameter.KEYWORD_ONLY


def as_command(function: Callable[..., Any], read_settings: Callable[..., Any]) -> Callable[..., Any]:
    """A parameter whose type is a dataclass becomes one option for each field, with `metadata["help"]`.
    One annotated `Annotated[dict, SomeDataclass]` does too, and gets only the fields that the user gave.

    Every option `--some-name` can also be given as TAGTIDE_SOME_NAME.
    """
    hints = get_type_hints(function, include_extras=True)
    groups = {name: hint for name, hint in hints.items() if dataclasses.is_dataclass(hint)}
    partial = {name: group for name, hint in hints.items() if (group := _partial_group(hint))}
    groups |= partial
    parameters = [inspect.Parameter("context", _KEYWORD, annotation=typer.Context)]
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
        source = given.pop("context").get_parameter_source
        for name, group in groups.items():
            values = {field.name: given.pop(field.name) for field in dataclasses.fields(group)}
            values = {key: _as_field(value) for key, value in values.items() if value is not None}
            if name in partial:
                given[name] = {key: value for key, value in values.items() if source(key).name != "DEFAULT"}
            else:
                given[name] = group(**values)  # pyright: ignore[reportCallIssue]
        function(**given)

    command.__signature__ = inspect.Signature(parameters)  # pyright: ignore[reportAttributeAccessIssue]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    del command.__wrapped__
    return command


def _partial_group(hint: Any) -> Any:
    is_partial = get_origin(hint) is Annotated and isinstance(get_args(hint)[1], type)
    return get_args(hint)[1] if is_partial else None


def _variable(name: str) -> str:
    return f"TAGTIDE_{name.rstrip('_').upper()}"


def _with_variable(name: str, hint: Any) -> Any:
    if get_origin(hint) is Annotated and isinstance(get_args(hint)[1], OptionInfo):
        kind, option = get_args(hint)[0], copy.copy(get_args(hint)[1])
        option.envvar, option.show_envvar = option.envvar or _variable(name), False
        if name in _MAY_HOLD_SECRETS:  # --help would show their values from the settings file
            option.show_default = False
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
