"""Running figures, followed through invented stories."""

import pytest

from pnr_engine import DictShelf, Memory
from pnr_engine.memory.novelty import assess

DAY = 86_400.0
TOLL = "The death toll from the Karsten earthquake has risen to {}."
WORLD_CASES = [
    "The health agency has confirmed 900 cases of the fever around the world.",
    "The fever has now infected 4,100 people in 29 countries, the health agency said.",
    "Forty-one countries have reported 11,000 cases of the fever, the health agency said.",
    "More than 67,000 people worldwide are now known to have been infected.",
]


def told(*sentences):
    """A memory of one sentence a day."""
    memory = Memory(DictShelf())
    for day, sentence in enumerate(sentences, 1):
        memory.remember(day, [sentence], [day * DAY], [f"outlet-{day}"])
    return memory


def series(memory):
    return [(s.quantity, s.scope, [r.value for r in s.readings]) for s in memory.figures()]


def verdict(memory, sentence, day):
    [novelty] = assess([sentence], [day * DAY], memory)
    return novelty.kind, novelty.told and novelty.told.text


def test_a_reading_has_its_time_source_and_sentence():
    [deaths] = told(TOLL.format(12), TOLL.format(40)).figures()
    assert (deaths.quantity, deaths.scope, deaths.unit) == ("deaths", "Karsten", "")
    last = deaths.readings[-1]
    assert (last.value, last.time, last.source, last.batch) == (40, 2 * DAY, "outlet-2", 2)
    assert last.sentence == TOLL.format(40)


@pytest.mark.parametrize(
    "new",
    [
        "Ninety countries have reported 70,900 cases of the fever, the health agency said.",
        "The Global Health Agency has confirmed 70,900 cases of the fever.",
        "The agency has given the number of recorded fever cases as 70,900 worldwide.",
    ],
)
def test_changed_from_names_the_latest_value_and_not_the_likest_sentence(new):
    assert verdict(told(*WORLD_CASES), new, 8) == ("revises", WORLD_CASES[-1])


def test_each_place_keeps_its_own_count():
    memory = told(
        "The fever has killed 20 people in Norvale and two in Eastmark.",
        "The fever has killed 68 people in Norvale.",
        "Five people have now died of the fever in Eastmark.",
    )
    assert series(memory) == [("deaths", "Norvale", [20, 68]), ("deaths", "Eastmark", [2, 5])]


def test_new_cases_are_not_the_total():
    memory = told(
        "There are now 18 confirmed cases of measles in Norvale.",
        "Another nine cases of measles have been confirmed, taking the total in Norvale to 27.",
    )
    assert series(memory) == [("cases", "Norvale", [18, 27])]


def test_sums_of_money_are_told_apart_by_what_they_are():
    memory = told(
        "The spill has so far cost Halden Oil $350m.",
        "Halden Oil has paid $40m to fishermen since the spill.",
        "Halden Oil expects the spill to cost it $3bn in the end.",
        "Halden Oil said its bill for the spill has now reached $900m.",
        "Halden Oil has paid $95m to fishermen since the spill.",
    )
    assert series(memory) == [("cost", "", [350e6, 900e6]), ("paid", "", [40e6, 95e6])]


def test_a_rate_is_not_a_total():
    memory = told(
        "About 1,000 barrels of oil are leaking from the broken well into the sea each day.",
        "About 9,000 barrels of oil have leaked from the broken well.",
        "The broken well is leaking 5,000 barrels of oil a day.",
    )
    assert [values for *_, values in series(memory)] == [[1000, 5000]]


@pytest.mark.parametrize(
    "stray",
    [
        "Some 90,000 people have died of malaria since the spring.",
        "The earthquake of 1931 killed 300 people in Karsten.",
        "The death toll in Karsten could reach 500, the mayor said.",
        "A separate landslide has killed 95 people in Karsten.",
        "A bus crash in Karsten has killed 100 people.",
        "Cholera has killed 90 people in Karsten.",
        "A fire at a shelter has killed 44 people.",
        "Sixty people have died of cholera.",
        "Ninety people have been killed by gunmen.",
        "The earthquake, which has killed 40 people, has cracked the nuclear plant.",
        "Nine soldiers were killed in the Karsten earthquake.",
    ],
)
def test_another_count_of_the_dead_does_not_join_the_toll(stray):
    memory = told(*map(TOLL.format, (12, 40, 80)))
    assert verdict(memory, stray, 4) == ("news", None)
    memory.remember(4, [stray], [4 * DAY])
    assert verdict(memory, TOLL.format(120), 5) == ("revises", TOLL.format(80))


def test_a_late_report_does_not_revise_a_newer_one():
    memory = told(TOLL.format(12), TOLL.format(40))
    assert verdict(memory, TOLL.format(25), 1.5) == ("superseded", TOLL.format(40))
    memory.remember(3, [TOLL.format(25)], [1.5 * DAY])
    assert series(memory) == [("deaths", "Karsten", [12, 40])]


def test_a_total_that_lags_is_no_change_but_a_correction_is():
    memory = told(*WORLD_CASES)
    lagging = "Some 60,000 people have been infected worldwide by the fever."
    assert verdict(memory, lagging, 5)[0] == "superseded"
    corrected = "The agency has revised its count of cases worldwide down to 60,000."
    assert verdict(memory, corrected, 5) == ("revises", WORLD_CASES[-1])


def test_a_vague_amount_is_revised_but_not_listed():
    vague = "Hundreds of people have been killed in the Karsten earthquake."
    assert verdict(told(vague), TOLL.format(950), 2) == ("revises", vague)
    assert series(told(vague, TOLL.format(950))) == [("deaths", "Karsten", [950])]


def test_numbers_that_follow_nothing_are_not_listed():
    memory = told(
        "The city's only five-star hotel has 22 lifts.",
        "The mayor has one aim for the next three years.",
        "The flood of 1953 killed 300 people.",
    )
    assert series(memory) == []


def test_a_moving_series_outlasts_many_single_counts():
    towns = [f"{a}{b}ton" for a in ("Al", "Bel", "Cor", "Dun", "El", "Fen") for b in "aeiouy"]
    memory = told(TOLL.format(12), TOLL.format(40))
    memory.remember(
        3, [f"A crash has killed two people in {town}." for town in towns], [3 * DAY] * 36
    )
    memory.remember(4, [TOLL.format(55)], [4 * DAY])
    assert series(memory)[0] == ("deaths", "Karsten", [12, 40, 55])


def test_forgotten_batches_leave_the_ledger():
    sentences = [TOLL.format(12), TOLL.format(40)]
    memory = told(*sentences)
    memory.forget(1, sentences[:1])
    assert series(memory) == [("deaths", "Karsten", [40])]
    memory.forget(2, sentences[1:])
    assert memory.figures() == []
    assert set(memory.shelf.values) == {b"newest", b"forgotten"}


COSTS = [f"The spill has so far cost Halden Oil ${sum}m." for sum in (350, 600, 900)]
LEAKS = [f"The broken well is leaking {rate},000 barrels of oil a day." for rate in (1, 5, 12)]
TOTALS = [f"Some {total},000 barrels of oil have leaked from the well." for total in (20, 60, 90)]


@pytest.mark.parametrize(
    ("earlier", "new"),
    [
        (COSTS, "Pellam's costs for its own wreck are now estimated at $2bn."),
        (COSTS, "Halden Oil has put $5bn into a fund for victims of the spill."),
        (LEAKS, "A cap on the well is collecting 15,000 barrels of oil a day."),
        (LEAKS, "Pellam has raised output at its field to 20,000 barrels of oil a day."),
        (LEAKS, "Two new ships can handle 30,000 barrels of oil a day."),
        (
            ["The cap on the well is collecting 15,000 barrels of oil a day."],
            "The cap collects only a small part of the 60,000 barrels of oil a day spewing out.",
        ),
        (TOTALS, "Skimmers have now collected 95,000 barrels of oil."),
        (TOTALS, "In the end, the tanker Marlow Star leaked a record 140,000 barrels of oil."),
        (["The flood has damaged 40 homes in Karsten."], "The flood has destroyed 52 homes there."),
        (
            ["Aid agencies have delivered 400 tonnes of rice to villages cut off by the flood."],
            "Engineers have delivered 900 tonnes of cement to rebuild bridges lost in the flood.",
        ),
        (
            ["A bomb killed 23 people at a market in Karsten, the police said."],
            "Bombs in Vessia, north of Karsten, killed 60 people as troop numbers were debated.",
        ),
    ],
)
def test_a_figure_of_something_else_is_no_change(earlier, new):
    assert verdict(told(*earlier), new, len(earlier) + 1) == ("news", None)


@pytest.mark.parametrize(
    ("earlier", "new"),
    [
        (COSTS, "Halden Oil said that its bill for the disaster had reached $1.2bn."),
        (LEAKS, "Scientists now think that 19,000 barrels a day are gushing into the sea."),
        (TOTALS, "Since the blast, 130,000 barrels of oil have poured into the sea."),
    ],
)
def test_the_same_thing_in_other_words_is_a_change(earlier, new):
    assert verdict(told(*earlier), new, 4) == ("revises", earlier[-1])


def test_a_total_that_falls_with_no_correction_is_printed_but_is_no_reading():
    memory = told(*TOTALS)
    lower = "Surveyors working for the port think 70,000 barrels of oil have leaked into the sea."
    assert verdict(memory, lower, 4) == ("news", None)
    memory.remember(4, [lower], [4 * DAY])
    assert [values for *_, values in series(memory)] == [[20_000, 60_000, 90_000]]


def test_the_usual_words_of_a_long_story_do_not_make_a_repeat():
    subject = "the tanker oil spill in Selden Bay"
    earlier = [f"Ward {n} on the northern coast debated {subject}." for n in range(20)]
    birds = f"So far {subject} has killed seabirds along the northern coast since the wreck."
    memory = told(*earlier, birds)
    farms = f"Now {subject} has killed farmed salmon and oysters on the northern coast."
    reworded = f"On the northern coast, {subject} has killed seabirds."
    assert [one.kind for one in assess([farms, reworded], [30 * DAY] * 2, memory)] == [
        "news",
        "told",
    ]


def test_deaths_from_so_many_cases_gives_both_figures():
    memory = told(
        "There have been 3,000 cases of the fever worldwide.",
        "Some 23 people have been killed by the fever worldwide from 5,200 confirmed cases.",
        "In the World Health Organization's count, the fever has infected 6,700 in 42 countries.",
    )
    [cases] = [series for series in memory.figures() if series.quantity == "cases"]
    assert (cases.scope, [one.value for one in cases.readings]) == ("world", [3000, 5200, 6700])
