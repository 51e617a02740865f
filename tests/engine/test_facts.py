"""How one invented sentence stands to another."""

import pytest

from pnr_engine import Told, UpdateSummarizer
from pnr_engine.facts import Relation, read_statement, relate

FIRE = "The warehouse fire at Port Selden has injured three people, the port authority said."
CLOSED = "A warehouse fire closed the eastern half of Port Selden on Sunday night."
MERGER = "The regulator has approved the merger of Norvale Rail and Eastline Freight."
COST = "Repairs to the Millgate tunnel will cost {}, the council said."
RATE = "Unemployment in the Tarn Valley stands at {}, the statistics office said."
FLOOD = "The flood has forced {} residents from their homes in the Tarn Valley."
TOLL = "The death toll from the Karsten earthquake has risen to {}."


@pytest.mark.parametrize(
    ("spelling", "value", "unit"),
    [
        ("1,500,000", 1.5e6, ""),
        ("1.5 million", 1.5e6, ""),
        ("one and a half million", 1.5e6, ""),
        ("half a million", 5e5, ""),
        ("a million", 1e6, ""),
        ("two hundred and five thousand", 205_000, ""),
        ("twenty-one", 21, ""),
        ("two dozen", 24, ""),
        ("$2.3bn", 2.3e9, "$"),
        ("US$4 million", 4e6, "$"),
        ("4m euros", 4e6, "€"),
        ("£950", 950, "£"),
        ("4.5 per cent", 4.5, "%"),
        ("four percent", 4, "%"),
        ("4.50%", 4.5, "%"),
    ],
)
def test_a_figure_is_read_however_it_is_spelt(spelling, value, unit):
    (figure,) = read_statement(f"The estimate was put at {spelling} yesterday.", "en").figures
    assert (figure.value, figure.unit) == (value, unit)


REPEATS = [
    (COST.format("$1.5 million"), COST.format("$1,500,000")),
    (COST.format("£2bn"), COST.format("two billion pounds")),
    (RATE.format("7%"), RATE.format("seven per cent")),
    (FLOOD.format("2,000"), FLOOD.format("two thousand")),
    (FLOOD.format("2000"), FLOOD.format("2,000")),
    (FLOOD.format("12"), FLOOD.format("a dozen")),
    (FLOOD.format("1,980"), FLOOD.format("nearly 2,000")),
    (COST.format("$3.12bn"), COST.format("over $3bn")),
    (FLOOD.format("500 to 800"), FLOOD.format("500")),
    (
        "The port is still closed three weeks after the warehouse fire.",
        "The port is still closed four weeks after the warehouse fire.",
    ),
    (FLOOD.format("half of its"), FLOOD.format("50% of its")),
    ("The tunnel will be shut for 48 hours.", "The tunnel will be shut for two days."),
    ("The tunnel will close at 8 p.m. on Sunday.", "The tunnel will close at 20:00 on Sunday."),
    ("Karsten has won its third title.", "Karsten has won its 3rd title."),
    ("Floods in Karsten killed 23 people.", "In Karsten 23 people lost their lives in the floods."),
    (MERGER.replace("has approved", "rejected"), MERGER.replace("has approved", "did not approve")),
    (TOLL.format("58"), "Officials had earlier said that the Karsten earthquake killed nine."),
    (
        "Norvale Rail unveiled a plan for night trains.",
        "Norvale Rail presented a plan for night trains.",
    ),
    (
        "The 6.1-magnitude Karsten earthquake killed as many as 90 people and wrecked 500 homes.",
        "As many as 90 people have died as a result of the 6.1-magnitude Karsten earthquake.",
    ),
    (FIRE, "Three people were injured in the warehouse fire at Port Selden, officials said."),
    (FIRE, "Officials said on Monday that three people were hurt in the Port Selden blaze."),
    (FIRE, "The Port Selden warehouse fire has left 3 people injured."),
    (FIRE, "People were injured in the warehouse fire at Port Selden."),
    (CLOSED, "Port Selden's eastern half was shut on Sunday night after a blaze at a warehouse."),
    (CLOSED, "On Sunday night a fire in a warehouse shut down the eastern part of Port Selden."),
    (CLOSED, CLOSED.upper()),
    (MERGER, "The merger of Eastline Freight and Norvale Rail was approved by the regulator."),
    (MERGER, "Norvale Rail's merger with Eastline Freight has won the regulator's approval."),
    ("The mayor will not resign over the audit.", "The mayor won't resign over the audit."),
    (
        "Ferries to the outer islands were cancelled because of the thick smoke.",
        "Thick smoke forced the cancellation of ferries to the outer islands.",
    ),
    (
        "The storm killed two people and injured five in Karsten.",
        "Five people were injured and two were killed by the storm in Karsten.",
    ),
]

REVISES = [
    (COST.format("$1.5 million"), COST.format("$1.5 billion")),
    (COST.format("£40m"), COST.format("£55m")),
    (COST.format("€900,000"), COST.format("€750,000")),
    (RATE.format("7%"), RATE.format("7.1 percent")),
    (FLOOD.format("two hundred"), FLOOD.format("two thousand")),
    (FLOOD.format("dozens of"), FLOOD.format("hundreds of")),
    (FLOOD.format("1990"), FLOOD.format("2010")),
    (TOLL.format("40"), TOLL.format("41")),
    (TOLL.format("40"), TOLL.format("58, up from 40")),
    (TOLL.format("40"), "At least 58 people have died in the Karsten earthquake, officials say."),
    ("An earthquake in Karsten has killed 40 people.", TOLL.format("58")),
    (FIRE, "Twelve people have now been injured in the warehouse fire at Port Selden."),
    (FIRE, "The number of people injured in the Port Selden warehouse fire has risen to 12."),
    (FIRE, "The number hurt in the Port Selden fire rose to 12 as crews searched the ruins."),
    (FIRE, "The warehouse fire at Port Selden has injured one person, the port authority said."),
    (FIRE, "No one was injured in the warehouse fire at Port Selden, the port authority said."),
    (
        "The storm killed two people and injured five in Karsten.",
        "The storm killed five people and injured nine in Karsten.",
    ),
    (
        "Police said on Monday that 30 homes in Karsten were flooded.",
        "Police said on Tuesday that 75 homes in Karsten were flooded.",
    ),
    ("Norvale Rail will cut 300 jobs.", "Norvale Rail will cut 450 jobs."),
    ("The tunnel will be shut for three weeks.", "The tunnel will be shut for three months."),
    ("Karsten will be at 5 degrees on Friday.", "Karsten will be at -5 degrees on Friday."),
    ("Odile is a Category 2 storm.", "Odile is now a Category 4 storm."),
    ("A third of the ballots have been counted.", "Two thirds of the ballots have been counted."),
    ("The Senate voted for the pension bill.", "The Senate voted against the pension bill."),
    ("Friday's rail strike will go ahead.", "Friday's rail strike has been called off."),
    ("Norvale made a profit of $4m in the spring.", "Norvale made a loss of $4m in the spring."),
    (MERGER, MERGER.replace("has", "hasn’t")),
    (MERGER, MERGER.replace("approved", "rejected")),
    (MERGER, MERGER.replace("approved", "refused to approve")),
    (MERGER.replace("has", "has not"), MERGER),
    ("The mayor will resign over the audit.", "The mayor will not resign over the audit."),
    ("Tap water in Karsten is safe to drink.", "Tap water in Karsten is no longer safe to drink."),
    ("Tap water in Karsten is safe to drink.", "Tap water in Karsten is unsafe to drink."),
    ("The Millgate tunnel is closed to traffic.", "The Millgate tunnel is open to traffic."),
    (
        "The court upheld the ban on night flights.",
        "The court overturned the ban on night flights.",
    ),
    ("The swing bridge will reopen on Thursday.", "The swing bridge will reopen on Saturday."),
]

NEWS = [
    (FIRE, "The warehouse fire at Port Marlow has injured 12 people, the port authority said."),
    (FIRE, "The warehouse fire at Port Marlow has injured three people, the port authority said."),
    (FIRE, "A bus crash at Port Selden has injured 12 people, the port authority said."),
    (FIRE, "A crane collapse at Port Selden has injured 12 people, the port authority said."),
    (FIRE, "An explosion at Port Selden has injured three people, the port authority said."),
    (FIRE, "The hotel fire at Port Selden has injured 12 people, the port authority said."),
    (FIRE, "A second warehouse fire at Port Selden has injured five people."),
    (FIRE, "The warehouse fire at Port Selden has killed two people, the port authority said."),
    (FIRE, "The warehouse fire at Port Selden has destroyed 12 lorries, the port authority said."),
    (FIRE, "The warehouse fire at Port Selden has injured three people and killed one."),
    (FIRE, "Four more people have been injured in the warehouse fire at Port Selden."),
    (CLOSED, CLOSED.replace("eastern", "western")),
    (CLOSED, CLOSED.replace("Sunday", "Tuesday")),
    (MERGER, "The regulator has not approved the merger of Tarn Water and Karsten Power."),
    (MERGER, "The regulator has approved the merger of Norvale Rail and Tarn Buses."),
    (MERGER.replace("has approved", "is expected to approve"), MERGER),
    (
        "Karsten has confirmed 40 cases of measles, the ministry said.",
        "Measles cases worldwide have risen to 900, with most confirmed in Karsten.",
    ),
    (
        "The Karsten earthquake is the deadliest in 200 years with many dead.",
        "The Karsten earthquake has left 900 people dead.",
    ),
    (
        "Fuel is no longer leaking from the tanker Marlow Star.",
        "The tanker Marlow Star hit a reef off Tern Island in fog, leaking fuel for days.",
    ),
    (
        "The US has reported 40 cases of measles.",
        "Doctors said Peru has reported 90 cases of measles.",
    ),
    ("The ferry timetable for 1/26/26 is out.", "The ferry timetable for 1/31/26 is out."),
    (
        "Karsten has had 14 cases of measles this year.",
        "Karsten has had 60 cases of mumps this year.",
    ),
    ("A jury found Edda Lorne guilty of fraud.", "A jury found Edda Lorne guilty of murder."),
    ("Forecasters issued a yellow warning for snow.", "Forecasters issued a red warning for snow."),
    ("Karsten have reached the cup semi-final.", "Karsten have reached the cup final."),
    ("Ida Voss leads Carl Denn in the count.", "Carl Denn leads Ida Voss in the count."),
    ("The bank may cut interest rates in May.", "The bank will cut interest rates in May."),
    ("Nine further cases were confirmed in Karsten.", "There are 39 confirmed cases in Karsten."),
    ("Norvale shares closed down 2% at 404 pence.", "Norvale shares closed up 3% at 421 pence."),
    ("Norvale Rail will cut 300 jobs.", "Eastline Freight will cut 450 jobs."),
    (
        "Norvale said it would cut 300 jobs next year.",
        "Eastline said it would cut 450 jobs next year.",
    ),
    ("Karsten has recorded 40 cases of measles.", "Selden has recorded 12 cases of measles."),
    ("Karsten has recorded 40 cases of measles.", "Karsten has recorded 12 cases of mumps."),
    ("Norvale shares fell 3% on Monday.", "Norvale shares fell 5% on Tuesday."),
    ("Norvale Rail made a profit of $4m in 2024.", "Norvale Rail made a profit of $6m in 2025."),
    ("Flight 212 was diverted to Karsten by fog.", "Flight 340 was diverted to Karsten by fog."),
    ("A 24-year-old man was arrested in Karsten.", "A 51-year-old man was arrested in Karsten."),
    ("Nurses will strike for two days over pay.", "Teachers will strike for three days over pay."),
    ("Six people were treated at the hospital.", "Nine people were treated at the stadium."),
    (
        "Police have arrested a night watchman over the Port Selden warehouse fire.",
        "Police have charged a night watchman over the Port Selden warehouse fire.",
    ),
]


PAIRS = [
    *((*pair, Relation.REPEATS) for pair in REPEATS),
    *((*pair, Relation.REVISES) for pair in REVISES),
    *((*pair, Relation.NEWS) for pair in NEWS),
]


@pytest.mark.parametrize(("earlier", "later", "relation"), PAIRS)
def test_the_next_update_acts_on_the_relation(earlier, later, relation):
    assert relate(later, earlier) is relation
    topic = UpdateSummarizer()
    assert topic.update([earlier]).text == earlier
    told = [(sentence.text, sentence.revises) for sentence in topic.update([later]).sentences]
    revises = Told(1, earlier) if relation is Relation.REVISES else None
    assert told == ([] if relation is Relation.REPEATS else [(later, revises)])


@pytest.mark.parametrize(
    ("language", "earlier", "later", "relation"),
    [
        ("de", "Der Brand kostet 1.500 Euro.", "Der Brand kostet 1500 Euro.", Relation.REPEATS),
        ("de", "Der Brand kostet 1,5 Euro.", "Der Brand kostet 15 Euro.", Relation.REVISES),
        (
            "de",
            "Die Stadt genehmigt den Bau.",
            "Die Stadt genehmigt den Bau nicht.",
            Relation.REVISES,
        ),
        (
            "es",
            "El fuego hirió a tres obreros.",
            "El fuego hirió a doce obreros.",
            Relation.REVISES,
        ),
        ("fr", "Le feu a blessé 3 ouvriers.", "Le feu a blessé 12 ouvriers.", Relation.REVISES),
        ("zh", "港口火灾造成十二人受伤。", "港口火灾造成12人受伤。", Relation.REPEATS),
        ("zh", "港口火灾造成三人受伤。", "港口火灾造成12人受伤。", Relation.REVISES),
    ],
)
def test_other_languages(language, earlier, later, relation):
    assert relate(later, earlier, language) is relation
