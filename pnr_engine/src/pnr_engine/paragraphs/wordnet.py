"""WordNet's nouns, read from its database files (the format of wndb(5)).

nltk's reader needs `lexnames` and `index.sense`, which Debian's copy lacks, so it is not used.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

_SYNSET_TYPES = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
_PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")
# Regular inflections as (ending, what the base form has in its place); see morphy(7).
_PLURALS = [("s", ""), ("es", ""), ("ies", "y"), ("men", "man")]
_INFLECTIONS = {
    "noun": _PLURALS,
    "verb": [*_PLURALS[:3], ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")],
    "adj": [("er", "e"), ("er", ""), ("est", "e"), ("est", "")],
    "adv": [],
}


@dataclass(frozen=True, slots=True)
class Sense:
    """One meaning that a set of nouns share."""

    offset: int
    keys: dict[str, str]
    """Each of its nouns, with the sense key that names the pair."""
    definition: str
    neighbours: tuple[int, ...]
    """Offsets of the noun senses that it points to: broader, narrower, parts and so on."""
    broader: tuple[int, ...]


class WordNet:
    """The dictionary. `read` gives the bytes of one of its files, such as `data.noun`."""

    def __init__(self, read: Callable[[str], bytes]) -> None:
        def rows(name: str) -> list[list[str]]:
            lines = read(name).decode().splitlines()
            return [line.split(maxsplit=1) for line in lines if line[:1].strip()]

        self._index = {part: dict(rows(f"index.{part}")) for part in _PARTS_OF_SPEECH}
        self._irregular = {part: dict(rows(f"{part}.exc")) for part in _PARTS_OF_SPEECH}
        self._data = read("data.noun")
        self._senses: dict[int, Sense] = {}
        self._sense_uses = {key: int(rest.split()[1]) for key, rest in rows("cntlist.rev")}
        self._lemma_uses: Counter[tuple[str, str]] = Counter()
        for key, uses in self._sense_uses.items():
            lemma, _, code = key.partition("%")
            self._lemma_uses[lemma, _SYNSET_TYPES[code[0]]] += uses

    def lemma(self, word: str, part: str = "noun") -> str | None:
        """The entry for a lower-case word, or for a phrase joined by `_`: its most used one."""
        forms = [word, *self._irregular[part].get(word, "").split()]
        forms += [word.removesuffix(a) + b for a, b in _INFLECTIONS[part] if word.endswith(a)]
        known = [form for form in forms if form in self._index[part]]
        return max(known, key=lambda form: self._lemma_uses[form, part], default=None)

    def noun_share(self, word: str) -> float | None:
        """How much of the word's use is as a noun, from 0 to 1; None for an unknown word."""
        uses = {
            part: 1 + self._lemma_uses[lemma, part]
            for part in _PARTS_OF_SPEECH
            if (lemma := self.lemma(word, part))
        }
        return uses.get("noun", 0) / sum(uses.values()) if uses else None

    def words(self) -> set[str]:
        """Every entry, and every irregular form."""
        return set().union(*self._index.values(), *self._irregular.values())

    def word_uses(self, word: str, part: str) -> int:
        """How often WordNet's tagged texts use the word as this part of speech."""
        return self._lemma_uses[self.lemma(word, part) or "", part]

    @property
    def licence(self) -> str:
        lines = self._data[: self._data.index(b"\n0")].decode().splitlines()
        return "\n".join(text for line in lines if (text := " ".join(line.split()[1:])))

    def senses(self, lemma: str) -> list[Sense]:
        """A noun's senses, the most used first."""
        fields = self._index["noun"].get(lemma, "").split()
        return [self.sense(int(offset)) for offset in fields[-int(fields[1]) :]] if fields else []

    def uses(self, lemma: str, sense: Sense) -> int:
        """How often WordNet's tagged texts use the noun in this sense."""
        return self._sense_uses.get(sense.keys[lemma], 0)

    def sense(self, offset: int) -> Sense:
        if offset not in self._senses:
            line = self._data[offset : self._data.index(b"\n", offset)]
            self._senses[offset] = _parse_sense(line.decode())
        return self._senses[offset]


def _parse_sense(line: str) -> Sense:
    head, _, definition = line.partition(" | ")
    offset, category, _, noun_count, *fields = head.split()
    nouns_end = 2 * int(noun_count, 16)
    keys: dict[str, str] = {}
    for noun, number in zip(fields[:nouns_end:2], fields[1:nouns_end:2], strict=True):
        keys.setdefault(noun.lower(), f"{noun.lower()}%1:{category}:{int(number, 16):02}::")
    pointers = [fields[at : at + 3] for at in range(nouns_end + 1, len(fields), 4)]
    return Sense(
        offset=int(offset),
        keys=keys,
        definition=definition.strip(),
        neighbours=tuple(int(target) for _, target, part in pointers if part == "n"),
        broader=tuple(int(target) for kind, target, _ in pointers if kind == "@"),
    )
