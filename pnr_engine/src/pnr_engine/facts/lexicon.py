"""The little that fact comparison knows about words. English, but for the negators.

The memory of what was told is indexed by meaning. Raise ANALYSER_VERSION with any change to
MEANINGS or FRAMING, so that stored indexes are rebuilt.
"""

from pnr_engine.text import stem


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


# Each line is one meaning, named by its first word. A line with "|" holds two opposite meanings.
# A sentence that brings in one of these has something new to say, however alike the rest is.
_EVENTS = """
approve authorise authorize accept ratify endorse | reject veto refuse block
close closure shut | open reopen
allow permit legalise legalize | ban forbid forbidden prohibit outlaw
rise rose risen increase climb jump surge soar grow grew grown | fall fell fallen drop decrease
win won victory | lose lost defeat
confirm admit acknowledge | deny denial
convict guilty | acquit innocent
arrest detain custody | release freed
suspend halt cancel cancellation scrap abandon postpone | resume restart restore reinstate
impose | lift
uphold upheld | overturn quash
succeed success successful | fail failure unsuccessful
safe | unsafe dangerous
legal lawful | illegal unlawful
positive | negative
support | oppose
profit | loss
surplus | deficit
missing | found
kill die died dying dead death fatality perish | alive survive
injure injury hurt wound
resign resignation quit
charge indict
sentence jail imprison
evacuate evacuation
rescue
extinguish
collapse
destroy
"""
_SYNONYMS = """
fire blaze
explosion blast explode
crash collision collide
earthquake quake
begin began begun start
buy bought purchase acquire
worker employee staff
company firm
home house
ship vessel
child children
woman women
man men
large big huge massive major
thick heavy dense
investigation inquiry probe
protest demonstration
protester demonstrator
strike walkout
pupil student
cost bill
spend spent
pay paid
send sent
hold held
take took taken
east eastern
west western
north northern
south southern
kilometre kilometer km
metre meter
tonne ton
harbour harbor
world worldwide globe global globally
"""


def _meanings(table: str) -> dict[str, str]:
    groups = [side.split() for line in table.splitlines() for side in line.split("|")]
    return {stem(word): stem(group[0]) for group in groups for word in group}


MEANINGS = _meanings(_EVENTS) | _meanings(_SYNONYMS)
EVENTS = frozenset(_meanings(_EVENTS).values())
_PAIRS = [
    [stem(side.split()[0]) for side in line.split("|")]
    for line in _EVENTS.splitlines()
    if "|" in line
]
OPPOSITES = {one: other for a, b in _PAIRS for one, other in ((a, b), (b, a))}
RISE, FALL, WIN, APPROVE, WORLD = map(stem, ("rise", "fall", "win", "approve", "world"))
CASUALTIES = _stems("kill injure missing arrest rescue evacuate")

# Words that say a figure is a running total or an estimate, which a later one replaces.
TALLY = _stems("toll total far estimate revise tally count number")
# Words that frame a statement and are no part of it.
FRAMING = TALLY | _stems(
    """according announce report official authority spokesman spokeswoman statement people person
    new latest earlier later previous previously today yesterday tonight morning evening night
    nearly roughly approximately reach stand stood bring brought put raise leave left force cause
    due result remain amount figure longer go went gone come came overnight minus"""
)
# Words that tell one place or event from another as a name does.
DISTINGUISHING = _stems(
    """north south east west northbound southbound eastbound westbound upper lower inner outer world
    first second third fourth fifth sixth seventh eighth ninth tenth"""
)
ANOTHER_EVENT = frozenset(("another", "separate", "separately", "again", "unrelated", "second"))
CLOSING_PRICE = frozenset(("shares", "closed"))  # each day has its own
# A number after one of these is a name, not an amount.
LABELLED = _stems(
    "platform gate berth route line junction flight unit reactor pier ward terminal highway aged"
)
SCALES = _words("category magnitude tier force")
ELAPSED = frozenset(("since", "ago", "after", "later", "before", "earlier", "into"))
PLACING = frozenset(("at", "in", "near", "on", "outside"))
POSSIBLE = _words("may might could considering proposed")
PLANNED = _words("will would should expected plans planning")
WEEKDAYS = _words("monday tuesday wednesday thursday friday saturday sunday")
_MONTHS = "january february march april may june july august september october november december"
MONTHS = {spelling: month for month in _MONTHS.split() for spelling in (month, month[:3])}

NEGATORS = {
    language: _words(words)
    for language, words in {
        "da": "ikke ingen aldrig",
        "de": "nicht kein keine keinen keiner nie niemand",
        "en": "not no never cannot nobody none neither nor unable",
        "es": "no nunca ningún ninguna nadie",
        "fr": "pas jamais aucun aucune",
        "it": "non mai nessun nessuno",
        "nl": "niet geen nooit niemand",
        "no": "ikke ingen aldri",
        "pl": "nie",
        "pt": "não nunca nenhum ninguém",
        "ru": "не нет",
        "sv": "inte ingen aldrig",
        "zh": "不 未 没 沒 无 無",
    }.items()
}
