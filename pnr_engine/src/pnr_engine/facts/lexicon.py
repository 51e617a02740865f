"""The kinds of word that fact comparison knows. English, but for the negators.

The memory of what was told is indexed by meaning. Raise ANALYSER_VERSION with any change to
FRAMING, so that stored indexes are rebuilt.
"""

from pnr_engine.facts.thesaurus import MEANINGS
from pnr_engine.text import stem


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _terms(words: str) -> frozenset[str]:
    return frozenset(MEANINGS.get(root, root) for root in map(stem, words.split()))


[RISE], [FALL], [WIN], [APPROVE], [WORLD], [CASE], [SUSPECT], [CONFIRM], [COUNTRY] = map(
    _terms, ("rise", "fall", "win", "approve", "world", "case", "suspect", "confirm", "country")
)

# What befalls people, and what a count of them is called.
FATES = {
    term: name
    for name, words in {
        "deaths": "kill",
        "injured": "injure",
        "missing": "missing",
        "arrests": "arrest",
        "rescued": "rescue",
        "evacuated": "evacuate",
        "homeless": "homeless",
        "cases": "case infect diagnose contract sicken",
        "in hospital": "hospitalised hospitalized",
    }.items()
    for term in _terms(words)
}
# What a sum of money is, by the word that governs it.
SUMS = {
    term: name
    for name, words in {
        "cost": "cost spend bill expenditure expense",
        "paid": "pay payout payment",
        "raised": "raise donate donation",
        "pledged": "pledge allocate",
        "fund": "fund aside",
        "profit": "profit earnings",
        "loss": "loss",
        "revenue": "revenue turnover",
        "price": "price",
        "fine": "fine penalty",
        "value": "worth value valuation",
        "damage": "damage",
        "debt": "debt",
        "budget": "budget",
        "provision": "provision liability",
    }.items()
    for term in _terms(words)
}
# Two sentences that name different ones are about different things.
INCIDENTS = _terms(
    """fire wildfire explosion crash earthquake aftershock flood storm hurricane cyclone typhoon
    tornado tsunami landslide avalanche eruption drought heatwave derailment stampede shooting
    stabbing bombing airstrike riot"""
)

# Words that say a figure is a running total or an estimate, which a later one replaces.
TALLY = _terms("toll total far estimate revise tally count number")
# Words that frame a statement and are no part of it.
FRAMING = TALLY | _terms(
    """according announce announcement report official authority spokesman spokeswoman spokesperson
    statement people person tell new latest earlier later previous previously today yesterday
    tonight morning afternoon evening night nearly roughly approximately reach stand stood bring
    brought put leave left force cause due result remain amount figure longer go went gone come came
    overnight minus meanwhile currently amid following part continue"""
)
# Words that stand for what the reader knows by name.
GENERIC = _terms("company group giant disaster tragedy incident area")
# A count of these is not of people. Extents only set the scene.
EXTENTS = _terms("kilometre mile metre foot feet century decade")
MEASURES = EXTENTS | _terms("magnitude country state city time")
KEEPERS = _terms("government ministry police agency rescue rescuer activist")  # of tallies
# A name with one of these reports a count, and is not its scope.
BODIES = _terms(
    """organisation agency ministry department centre service office authority committee commission
    council institute university"""
)
# Verbs that lead up to a figure and say nothing of what it counts.
COUNTING = _terms("rise fall pass top hit exceed surpass confirm record register reveal fear think")
# Verbs that leave it to another to say what happened.
LIGHT = _terms("use involve seem appear include mean")
# What a sentence says under one of these has not happened.
UNDONE = _terms(
    """deny threaten plan propose consider urge call ask seek try attempt hope want expect fear warn
    promise pledge vow offer prepare intend aim demand claim allege accuse rumour rumor doubt
    postpone oppose suspect likely unlikely possible"""
)
# Words that tell one place or event from another as a name does.
DISTINGUISHING = _terms(
    """north south east west northbound southbound eastbound westbound upper lower inner outer world
    first second third fourth fifth sixth seventh eighth ninth tenth"""
) - _terms("lower")
CORRECTING = _terms("revise correct lower fall cut") | {"down"}
ANOTHER_EVENT = _words("another separate separately again unrelated second")
# Stop words of which each contradicts the other.
CONTRASTS = [
    (_words(one), _words(other))
    for one, other in (
        ("up", "down"),
        ("before", "after"),
        ("above over", "below under"),
        ("more most", "less least fewer"),
        ("for", "against"),
        ("with", "without"),
        ("on", "off"),
        ("in into", "out"),
        ("all every", "some several"),
        ("to into", "from"),
        ("from", "until"),
        ("he his him", "she her"),
    )
]
# A number after one of these is a name, not an amount.
LABELLED = _terms(
    "platform gate berth route line junction flight unit reactor pier ward terminal highway aged"
)
SCALES = _words("category magnitude tier force level phase")
ELAPSED = _words("since ago after later before earlier into")
PLACING = _words("at in near across throughout outside")
POSSIBLE = _words("may might could considering proposed")
PLANNED = _words("will would should expected plan plans planning")
FORECASTS = _words(
    "will would can could might expect expects expected forecast predicted potential capacity"
)
REPORTING = _words("said say says reported estimate estimates estimated put puts announced that")
INTENTS = _terms("plan expect")

CLAUSE_BREAKS = _words(", ; ， and but while when after as with including although though despite")
BE = _words("is are was were be been being")
HAVE = _words("has have had")
MODALS = _words("will would should shall may might can could must did does do")
# No verb follows one of these.
BEFORE_NOUNS = _words(
    "a an the its their his her our this these those of in on at for by with from over into s"
)
ADVERBS = _words("not never now also already since just still finally so far then yet")
IRREGULAR_PASTS = _words(
    """beat beaten became began begun bought broke broken built caught chose chosen cut drew drawn
    driven drove fallen fell fled flew flown forbade fought found froze frozen gave given grew grown
    held hid hit hung hurt kept knew known led lost met paid quit ran risen rose sank saw seen sent
    set shook shot shut sold sought spent split spoke spread stole stolen struck stuck sunk swept
    sworn taken threw thrown took upheld withdrawn withdrew won wrote written"""
)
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
