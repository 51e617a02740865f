"""Rebuild the engine's table of noun shares from WordNet.

python benchmarks/noun_shares.py > pnr_engine/src/pnr_engine/paragraphs/noun_shares.txt
"""

import textwrap
from collections import defaultdict

from pnr_engine.paragraphs.dictionary import find_wordnet, read_wordnet
from pnr_engine.paragraphs.nouns import guessed_noun_share

HEADER = """\
Each line: the share of a word's uses that are as a noun, then the words with that share.
Made by benchmarks/noun_shares.py from WordNet 3.0, under this licence:
"""


def common_forms(wordnet):
    """Words that WordNet's tagged texts use, and nouns that look like something else."""
    for word in filter(str.isalpha, wordnet.words()):
        if wordnet.lemma(word) == word and (
            wordnet.lemma(word, "adj") or not guessed_noun_share(word)
        ):
            yield word
        if any(wordnet.word_uses(word, part) for part in ("noun", "verb", "adj", "adv")):
            yield word
        if wordnet.word_uses(word, "adj") >= 10 and len(word) <= 6 and guessed_noun_share(word):
            yield from (word.removesuffix("e") + ending for ending in ("er", "est"))
        if wordnet.word_uses(word, "verb") and wordnet.lemma(word, "verb") == word:
            if word.endswith(("s", "x", "z", "ch", "sh", "o")):
                yield word + "es"
            else:
                yield (
                    word[:-1] + "ies" if word[-1] == "y" and word[-2] not in "aeou" else word + "s"
                )


def main():
    wordnet = read_wordnet(find_wordnet())
    print(textwrap.indent(HEADER + wordnet.licence, "# "))
    by_share = defaultdict(list)
    for word in sorted(set(common_forms(wordnet))):
        share = wordnet.noun_share(word)
        if share is not None and round(share, 1) != guessed_noun_share(word):
            by_share[round(share, 1)].append(word)
    for share, words in sorted(by_share.items()):
        for line in textwrap.wrap(" ".join(words), 94):
            print(share, line)


if __name__ == "__main__":
    main()
