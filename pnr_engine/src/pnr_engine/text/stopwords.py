"""Words that say nothing of a sentence's subject."""

from functools import cache

# Published English lists drop words that matter in news, such as "fire", "bill" and "three".
_ENGLISH = """
a about above across after again against ago all almost along already also although always am among
an and another any anyone anything are aren around as at be because been before being below between
both but by can cannot could couldn d did didn do does doesn doing don done down during each either
else even ever every for from further get gets getting got had hadn has hasn have haven having he
her here hers herself him himself his how however i if in including into is isn it its itself just
least less like ll m made make many may me might more most mr mrs ms much must my myself neither
never no nor not now of off often on once only onto or other others our ours ourselves out over own
per perhaps quite rather re really s said same say saying says several shall she should shouldn
since so some something still such t than that the their theirs them themselves then there these
they this those though through thus to told too toward towards under until up upon us ve very via
was wasn we were weren what when where whether which while who whom whose why will with within
without would wouldn yet you your yours yourself
"""


@cache
def stop_words(language: str) -> frozenset[str]:
    """Lower-case stop words; none for a language that has no list."""
    if language == "en":
        return frozenset(_ENGLISH.split())
    from stop_words import safe_get_stop_words

    return frozenset(safe_get_stop_words("nb" if language == "no" else language))
