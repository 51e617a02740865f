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

_KNOWN_NAMES: set[str] = set()


class _Setting(click.Option):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.setting_name = self.opts[0].removeprefix("--").replace("-", "_")
        self.envvar = f"PNR_{self.setting_name.upper()}"
        _KNOWN_NAMES.add(self.setting_name)

    def resolve_envvar_value(self, ctx: click.Context) -> str | None:
        return super().resolve_envvar_value(ctx) or _config_file().get(self.setting_name)


def setting(*flags: str, **options: Any) -> Callable[[F], F]:
    """A flag such as --max-documents that PNR_MAX_DOCUMENTS or pnr.toml may also give."""
    return click.option(*flags, cls=_Setting, **options)


def comes_from_file(name: str) -> bool:
    source = click.get_current_context().get_parameter_source(name)
    return source is ParameterSource.ENVIRONMENT and not os.environ.get(f"PNR_{name.upper()}")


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


def check_config_file() -> None:
    """A misspelt setting must not pass in silence."""
    if unknown := sorted(_config_file().keys() - _KNOWN_NAMES):
        raise BadInputError(f"{_config_path()} has an unknown setting: {unknown[0]}")


def _config_path() -> Path:
    return Path(os.environ.get("PNR_CONFIG") or "pnr.toml")


def _config_file() -> dict[str, str]:
    path = _config_path()
    if not (path.exists() or os.environ.get("PNR_CONFIG")):
        return {}
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise BadInputError(f"cannot read {path}: {error}") from None
    return {
        name.lower().replace("-", "_"): ",".join(map(str, value))
        if isinstance(value, list)
        else str(value)
        for name, value in table.items()
    }
