"""Where settings come from: flags, then PNR_* variables, then pnr.toml."""

import os
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from pnr_service.errors import BadInputError

F = TypeVar("F", bound=Callable[..., Any])

_SETTING_NAMES: set[str] = set()


class Names(click.types.StringParamType):
    """For a repeatable setting. Names have spaces, so in its variable commas part them."""

    envvar_list_splitter = ","


def setting(flag: str, *names: str, **options: Any) -> Callable[[F], F]:
    """A flag such as --max-documents that PNR_MAX_DOCUMENTS or pnr.toml may also give."""
    name = flag.partition("/")[0].removeprefix("--").replace("-", "_")
    _SETTING_NAMES.add(name)
    return click.option(flag, *names, envvar=f"PNR_{name.upper()}", **options)


def comes_from_file(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is ParameterSource.DEFAULT_MAP


def combined(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def secret(name: str) -> str | None:
    """PNR_NAME, or the content of the file at PNR_NAME_FILE. No flag, which `ps` would show."""
    variable = f"PNR_{name.upper()}"
    if value := os.environ.get(variable):
        return value
    if not (path := os.environ.get(f"{variable}_FILE")):
        return None
    try:
        value = Path(path).read_text(encoding="utf-8").rstrip("\r\n")
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise BadInputError(f"cannot read {variable}_FILE ({path}): {cause}") from None
    if not value:
        raise BadInputError(f"{variable}_FILE ({path}) is empty")
    return value


def file_defaults(program: click.Command) -> dict[str, Any]:
    """pnr.toml as click's `default_map`."""
    named = os.environ.get("PNR_CONFIG")
    path = Path(named or "pnr.toml")
    try:
        table = tomllib.loads(path.read_text("utf-8-sig")) if named or path.exists() else {}
    except (OSError, ValueError) as error:
        raise BadInputError(f"cannot read {path}: {error}") from None
    table = {name.lower().replace("-", "_"): value for name, value in table.items()}
    if unknown := table.keys() - _SETTING_NAMES:
        raise BadInputError(f"{path} has an unknown setting: {min(unknown)}")
    return _defaults(program, {f"PNR_{name.upper()}": one for name, one in table.items()})


def _defaults(command: click.Command, by_variable: dict[Any, object]) -> dict[Any, Any]:
    if isinstance(command, click.Group):
        return {name: _defaults(one, by_variable) for name, one in command.commands.items()}
    given = (one for one in command.params if one.envvar in by_variable)
    return {one.name: _as_typed(by_variable[one.envvar], one.multiple) for one in given}


def _as_typed(value: object, is_repeatable: bool) -> str | list[str]:
    parts = list(map(str, value if isinstance(value, list) else [value]))
    return parts if is_repeatable else ",".join(parts)
