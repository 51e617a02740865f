"""Reading the package's own tables, once."""

from functools import cache
from importlib.resources import files

from pnr_engine.fitted.linear import Linear, Table

FOLDER = files("pnr_engine.fitted")


@cache
def table(name: str) -> Table:
    lines = FOLDER.joinpath(f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    header, *rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return Table(header[1:], {key: tuple(map(float, values)) for key, *values in rows})


@cache
def model(name: str) -> Linear:
    return Linear(table(name))
