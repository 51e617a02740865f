"""The engine's exports, with their arguments, methods and fields."""

import dis
import inspect
from inspect import Parameter

import pnr_engine
import pnr_engine.paragraphs


def facts():
    for module in (pnr_engine, pnr_engine.paragraphs):
        for export in module.__all__:
            name, value = f"{module.__name__}.{export}", getattr(module, export)
            yield f"{name}: is exported"
            if isinstance(value, type):
                yield from _class(name, value)
            elif callable(value):
                yield from _arguments(name, value)
            elif isinstance(value, tuple | list | dict | frozenset):
                yield from (f"{name}: holds {member}" for member in value)


def _class(name, kind):
    own = [base for base in kind.__mro__ if base.__module__.startswith("pnr_engine")]
    for base in kind.__mro__:
        if base.__module__ == "builtins" and base is not object:
            yield f"{name}: is a {base.__name__}"
    if not issubclass(kind, Exception):
        yield from _arguments(name, kind)
    for member in {member for base in own for member in _members(base)}:
        method = getattr(kind, member, None)
        if not member.startswith("_") or member in ("__len__", "__iter__", "__getitem__"):
            yield f"{name}: has {member}"
            if inspect.isfunction(method) or inspect.ismethod(method):
                yield from _arguments(f"{name}.{member}", method)


def _members(kind):
    """What the class defines or declares, and what its constructor assigns."""
    constructor = vars(kind).get("__init__")
    steps = dis.get_instructions(constructor) if inspect.isfunction(constructor) else []
    assigned = [step.argval for step in steps if step.opname == "STORE_ATTR"]
    return [*vars(kind), *inspect.get_annotations(kind), *assigned]


def _arguments(name, function):
    yield f"{name}: can be called"
    parameters = inspect.signature(function).parameters.values()
    for position, one in enumerate(one for one in parameters if one.name != "self"):
        if one.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
            yield f"{name}: takes {one.kind.description} arguments"
            continue
        if one.kind is not Parameter.KEYWORD_ONLY:
            yield f"{name}: takes {one.name} at position {position}"
        if one.kind is not Parameter.POSITIONAL_ONLY:
            yield f"{name}: takes {one.name}="
        if one.default is Parameter.empty:
            yield f"{name}: requires {one.name}"
