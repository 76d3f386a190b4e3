"""How a command words its usage, its help and a missing argument."""

from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

_HASHTAG_ARGUMENTS = ("tag", "seeds", "names")


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except typer.BadParameter as error:
            if not error.message and error.param is not None and error.param.name in _HASHTAG_ARGUMENTS:
                error.message = "A shell drops an unquoted #hashtag: leave the # out, or write '#hashtag'."
            raise

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        pieces = ["[OPTIONS]"]
        for parameter in self.params:
            if parameter.param_type_name == "argument":
                name = _argument_name(parameter)
                pieces.append(name if parameter.required or name.startswith("[") else f"[{name}]")
        return pieces

    def format_help(self, ctx: Any, formatter: Any) -> None:
        """Typer would show each parameter's Python type."""
        parameters: list[Any] = self.get_params(ctx)
        for parameter in parameters:
            if parameter.param_type_name == "argument":
                parameter.metavar = _argument_name(parameter)
                parameter.display_type_rich = lambda ctx: None
            elif parameter.metavar is None:
                parameter.metavar = "" if parameter.is_flag else "NAME,..." if parameter.multiple else None
        super().format_help(ctx, formatter)


class Group(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        for flag in self.get_params(ctx):
            flag.metavar = ""
        super().format_help(ctx, formatter)


def _argument_name(parameter: Any) -> str:
    return parameter.metavar or parameter.name.upper() + "..." * (parameter.nargs != 1)
