"""From a typed expression to its tree.

A parser library would need a grammar for the same rules, and could not say what is missing where.
"""

import re
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from pnr_service.errors import BadInputError

MAX_CHARACTERS = 1000
# SQLite's parser of full-text queries has a stack of fixed size.
MAX_DEPTH = 10

L = TypeVar("L")

_QUOTES = '"“”„‟«»＂'
_COMMAS = ",，、"
# As in 1,200 and 230,000, but not in 737,747.
_THOUSANDS = r"(?<=\d),(?=\d\d0(?!\d))|(?<=\d)(?<!\d{3}),(?=\d{3}(?!\d))"
_TOKEN = re.compile(
    rf"""(?P<quoted>[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}])
    |(?P<quote>[{_QUOTES}])
    |(?P<open>[(（])|(?P<close>[)）])|(?P<comma>[{_COMMAS}])
    |(?P<NOT>(?<![{_QUOTES})）])[-−–—]+(?=[^\s{_COMMAS})）\-−–—]|\s*$))
    |(?P<bare>(?:[^\s()（）{_QUOTES}{_COMMAS}]|{_THOUSANDS})+)""",
    re.VERBOSE,
)
_OPERANDS = ("quoted", "bare", "open", "NOT")
_SHOWN_CHARACTERS = 20


@dataclass(frozen=True)
class AllOf(Generic[L]):
    parts: tuple["Tree[L]", ...]


@dataclass(frozen=True)
class AnyOf(Generic[L]):
    parts: tuple["Tree[L]", ...]


@dataclass(frozen=True)
class Without(Generic[L]):
    part: "Tree[L]"


Tree: TypeAlias = L | AllOf[L] | AnyOf[L] | Without[L]


class Typed(NamedTuple):
    """What stood between spaces, or between quotes."""

    text: str
    is_quoted: bool = False


class MalformedError(BadInputError):
    """An expression that cannot be read."""


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


def parse(expression: str) -> Tree[Typed]:
    if len(expression) > MAX_CHARACTERS:
        raise MalformedError(f"the expression is over the limit of {MAX_CHARACTERS:,} characters")
    return _Parser(expression).whole()


def literal(text: str) -> str:
    """An expression that finds this text, whatever signs or operators are in it."""
    if text.isalnum() and not text.isupper():
        return text
    return '"' + re.sub(f"[{_QUOTES}]", " ", text) + '"'


def as_word_lists(expression: str) -> str:
    """The same words with no syntax but commas, as feeds' stored expressions may be written."""
    parts = (
        re.sub(f"[-−–—()（）{_QUOTES}]", " ", part) for part in re.split(f"[{_COMMAS}]", expression)
    )
    return ",".join(parts).lower()[:MAX_CHARACTERS]


class _Parser:
    def __init__(self, expression: str) -> None:
        self._expression = expression
        self._tokens = [_Token("end", "", len(expression))]
        for found in reversed(list(_TOKEN.finditer(expression))):
            kind = found[0] if found[0] in ("AND", "OR", "NOT") else str(found.lastgroup)
            # Signs on their own, such as & or a dash, say nothing.
            if kind != "bare" or _has_word(found[0]):
                self._tokens.append(_Token(kind, found[0], found.start()))

    def whole(self) -> Tree[Typed]:
        if not _has_word(self._expression):
            raise MalformedError("the expression needs at least one word")
        for token in self._tokens:
            if token.kind == "quote":
                raise self._error(token, "this quote is never closed")
        tree = self._alternatives(0)
        if stray := self._take("close"):
            raise self._error(stray, "this bracket was never opened")
        return tree

    def _alternatives(self, depth: int) -> Tree[Typed]:
        self._skip_commas()
        parts = [self._requirements(depth)]
        while self._next.kind in ("comma", "OR"):
            self._skip_commas()
            if operator := self._take("OR"):
                self._need_operand(operator)
            if self._next.kind not in ("end", "close"):
                parts.append(self._requirements(depth))
        return AnyOf(tuple(parts)) if parts[1:] else parts[0]

    def _requirements(self, depth: int) -> Tree[Typed]:
        parts = [self._operand(depth)]
        while self._next.kind in ("AND", *_OPERANDS):
            if operator := self._take("AND"):
                self._need_operand(operator)
            parts.append(self._operand(depth))
        return AllOf(tuple(parts)) if parts[1:] else parts[0]

    def _operand(self, depth: int) -> Tree[Typed]:
        is_negated = False
        while operator := self._take("NOT"):
            self._need_operand(operator)
            is_negated = not is_negated
        token = self._tokens.pop()
        tree: Tree[Typed]
        if token.kind == "open":
            tree = self._group(token, depth + 1)
        elif token.kind == "quoted" and not _has_word(token.text):
            raise self._error(token, "these quotes hold no word")
        elif token.kind in ("quoted", "bare"):
            tree = Typed(token.text[1:-1], True) if token.kind == "quoted" else Typed(token.text)
        elif token.kind == "close" and not depth:
            raise self._error(token, "this bracket was never opened")
        elif token.kind in ("AND", "OR"):
            raise self._error(token, f"{token.text} needs a word before it")
        else:
            raise self._error(token, "a word is missing")
        return Without(tree) if is_negated else tree

    def _group(self, bracket: _Token, depth: int) -> Tree[Typed]:
        if depth > MAX_DEPTH:
            raise self._error(bracket, f"brackets are nested over the limit of {MAX_DEPTH}")
        if self._next.kind == "close":
            raise self._error(bracket, "these brackets hold no word")
        tree = None if self._next.kind == "end" else self._alternatives(depth)
        if tree is None or not self._take("close"):
            raise self._error(bracket, "this bracket is never closed")
        return tree

    @property
    def _next(self) -> _Token:
        return self._tokens[-1]

    def _take(self, kind: str) -> _Token | None:
        return self._tokens.pop() if self._next.kind == kind else None

    def _skip_commas(self) -> None:
        while self._take("comma"):
            pass

    def _need_operand(self, operator: _Token) -> None:
        if self._next.kind not in _OPERANDS:
            raise self._error(operator, f"{operator.text} needs a word after it")

    def _error(self, token: _Token, cause: str) -> MalformedError:
        rest = self._expression[token.start :]
        shown = rest[:_SHOWN_CHARACTERS] + ("…" if rest[_SHOWN_CHARACTERS:] else "")
        place = f"at character {token.start + 1}" + (f", {shown!r}" if shown else "")
        return MalformedError(f"cannot read the expression {place}: {cause}")


def _has_word(text: str) -> bool:
    return any(map(str.isalnum, text))
