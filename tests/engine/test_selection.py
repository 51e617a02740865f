"""What the default method prints, and what it keeps from the reader. All stories are invented."""

from itertools import combinations

import numpy as np
import pytest

from pnr_engine import (
    Article,
    DictShelf,
    Memory,
    Options,
    Told,
    UpdateSummarizer,
    analyse,
    compose_update,
    summarize,
)
from pnr_engine.selection.coverage import best_subset

FIRE = "A warehouse fire closed the eastern half of Port Selden on Sunday night."
FERRIES = "Ferries to the outer islands were cancelled because of the thick smoke."
SCHOOLS = "Two schools near the docks sent their pupils home before lunch on Monday."
ARREST = "Police have arrested a night watchman on suspicion of starting the blaze."
HURT = "The warehouse fire at Port Selden has injured {} people, the port authority said."


def close(memory, documents, words=100):
    """One batch of (outlet, text) pairs."""
    articles = [Article(analyse(text), (outlet,)) for outlet, text in documents]
    return compose_update(articles, [], Options(words=words), memory)


def texts(update):
    return [sentence.text for sentence in update.sentences]


@pytest.mark.parametrize(
    "junk",
    [
        "By Mara Quill and Tom Brandt, Selden Courier staff",
        "(Reporting by Mara Quill; Editing by Tom Brandt)",
        "Mara Quill in Karsten contributed to this report.",
        "Copyright 2026 Coast Wire. All rights reserved.",
        "Subscribe today for unlimited access to our award-winning local journalism.",
        "Follow us on social media for the latest news from the harbour.",
        "Read more: Why the old swing bridge keeps breaking down in winter.",
        "The post Fire closes port appeared first on Selden Courier.",
        "This article was amended on 3 March to correct the name of the pier.",
        "Smoke rises over the grain store in Port Selden, March 2, 2026.",
        "Mayor Ines Marlow, left, tours the north quay with firefighters.",
        "Crews hose down a grain store on the north quay. Photograph: Tom Brandt/Coast Wire",
        "Officials at the authority said on Monday that the cause of the…",
        "“It was the worst thing that anyone here has ever seen.”",
        "He said that the cranes would be out of action for weeks.",
        "They were taken to a hospital in Karsten by helicopter.",
        "But it could take months before the work is finished.",
        "“The cranes will be out of action for weeks,” she said.",
        '"I have never seen anything like it," one shopkeeper said.',
        "Both declined to comment on the cause of the blaze.",
        "Mara Quill covers shipping and trade for the Courier from Karsten.",
        "Tom Brandt is a freelance writer based in Port Selden.",
        "For more details of the road closures visit www.selden.example today.",
        "What happens to the cargo that is still on the quay?",
    ],
)
def test_what_cannot_stand_alone_is_left_out_even_with_room_to_spare(junk):
    for paragraphs in ([junk, FIRE], [FIRE, junk]):
        assert texts(summarize(["\n\n".join(paragraphs)])) == [FIRE]


@pytest.mark.parametrize(
    "sound",
    [
        "By Monday evening the harbour board had reopened two of five berths.",
        "This week the harbour board will vote on the cost of repairs.",
        "It is not yet known how many containers were lost in the harbour.",
        "It will rain heavily along the whole coast on Friday, forecasters said.",
        "It will be illegal to store batteries on the quay from June.",
        "It took crews six hours to bring the flames under control.",
        "The council posted a list of closed roads at https://selden.example/roads on Monday.",
        "NASA: Smoke from the harbour can be seen from orbit.",
        "IT systems at the customs office were down for most of Monday.",
        "Mayor Ines Marlow said she would ask the government for help.",
        "The closure is seen as a blow to the region's grain exporters.",
        "The harbour master called the crane “beyond any repair” on Monday.",
        "Vaccines against hepatitis A were offered to the clean-up crews.",
        "NATO - which uses the port - has moved two ships to Karsten.",
    ],
)
def test_what_only_looks_like_junk_is_printed_whole(sound):
    assert sorted(texts(summarize([f"{FIRE} {sound}"]))) == sorted([FIRE, sound])


@pytest.mark.parametrize(
    "dateline",
    [
        "PORT SELDEN (Coast Wire) - ",
        "PORT SELDEN, Tarn Valley — ",
        "SELDEN, March 2 (Reuters) - ",
        "Port Selden (CNN) -- ",
        "SELDEN: ",
        "Selden (dpa) – ",
        "SÃO PAULO/SELDEN, March 2, 2026 /Newswire/ -- ",
        "BREAKING: ",
        "10:42 GMT: ",
        "By Mara Quill | ",
    ],
)
def test_a_dateline_is_trimmed(dateline):
    assert summarize([dateline + FIRE]).text == FIRE


@pytest.mark.parametrize(
    ("headline", "lead"),
    [
        ("Port shut by overnight blaze", FIRE),
        ("Smoke drifts over the quay", "On Sunday a warehouse fire closed half of Port Selden."),
        ("Blaze shuts port", "Firefighters worked all night to save a grain store at Port Selden."),
    ],
)
def test_a_headline_that_runs_into_the_lead_is_trimmed(headline, lead):
    rest = "Two hundred firefighters were called in from three towns along the coast."
    assert texts(summarize([f"Early {headline.lower()} {lead} {rest}"])) == [lead, rest]


def test_a_name_that_is_also_a_word_is_no_new_sentence():
    lead = "Regulators have fined the oil company Shell over a leak at its depot in Port Selden."
    rest = "The leak killed shell fish all along the bay, and Shell has offered to pay."
    assert texts(summarize([f"{lead} {rest}"])) == [lead, rest]


def test_someone_is_not_named_by_surname_alone_while_better_sentences_wait():
    story = (
        f"{FIRE} The harbour master, Ines Marlow, {'who was there, ' * 20}spoke. "
        f"Marlow blamed old wiring for the warehouse fire at Port Selden. {SCHOOLS} {ARREST}"
    )
    update = summarize([story], words=26)
    assert "Marlow" not in update.text
    assert "names someone by surname alone" in {one.reason for one in update.candidates}


def test_an_outlets_own_footer_is_learned_within_a_batch_and_kept_out_of_later_ones():
    footer = "The Selden Courier has served readers along the coast since the railway came."
    memory = Memory(DictShelf())
    first = close(memory, [("Courier", f"{lead} {footer}") for lead in (FIRE, FERRIES, SCHOOLS)])
    assert sorted(texts(first)) == sorted([FIRE, FERRIES, SCHOOLS])
    memory.remember(1, texts(first))
    later = close(memory, [("Courier", f"{ARREST} {footer}")])
    assert texts(later) == [ARREST]
    assert {one.text: one.verdict for one in later.candidates}[footer] == "boilerplate"


def test_a_syndicated_lead_is_printed_once_and_counts_its_outlets():
    reworded = "The eastern half of Port Selden was closed on Sunday night by a warehouse fire."
    documents = [
        ("Wire", f"SELDEN (Wire) - {FIRE}"),
        ("wire", f"{FIRE} {FERRIES}"),
        ("Courier", f"{FIRE} {SCHOOLS}"),
        ("Radio", f"{reworded} {ARREST}"),
    ]
    sources = {s.text: s.sources for s in close(Memory(DictShelf()), documents).sentences}
    assert (sources.pop(FIRE, None) or sources.pop(reworded)) == 3
    assert sources == {FERRIES: 1, SCHOOLS: 1, ARREST: 1}


def test_of_two_figures_in_one_batch_the_later_is_printed():
    assert summarize([HURT.format(3), HURT.format(3), HURT.format(12)]).text == HURT.format(12)


def test_a_revision_names_the_latest_figure_and_comes_first():
    topic = UpdateSummarizer()
    for count in (3, 12):
        topic.update([HURT.format(count)])
    first, second = topic.update([FERRIES, HURT.format(15)]).sentences
    assert (first.revises, second.text) == (Told(2, HURT.format(12)), FERRIES)


def test_two_told_sentences_joined_are_no_news():
    topic = UpdateSummarizer()
    topic.update([f"{FIRE} {FERRIES}"])
    assert topic.update([f"{FIRE[:-1]} and {FERRIES.lower()}"]).text == ""


def test_the_old_collection_of_summarize_counts_as_read():
    update = summarize([f"{FIRE} {HURT.format(12)}"], [f"{FIRE} {HURT.format(3)}"])
    assert [(s.text, s.revises.text) for s in update.sentences] == [
        (HURT.format(12), HURT.format(3))
    ]


def test_each_leading_candidate_has_a_reason_and_a_rank_that_adds_up():
    topic = UpdateSummarizer(words=14)
    topic.update([FIRE])
    reworded = "Thick smoke forced the cancellation of ferries to the outer islands."
    update = topic.update([FERRIES, f"{reworded} {FIRE}", f"He saw the flames. {ARREST}"])
    assert sorted(candidate.reason for candidate in update.candidates) == [
        "chosen first, as the main event",
        "needs 12 words, more than it would get in place of any one sentence",
        "refers to something outside itself",
        "repeats sentence 1",
        "told in batch 1",
    ]
    for one in update.candidates:
        assert one.rank == pytest.approx(one.prior + one.gain - one.loss)
        assert one.loss > 0 or one.text != FIRE


class CountingShelf(DictShelf):
    bytes_read = 0

    def read(self, keys):
        values = super().read(keys)
        self.bytes_read += sum(len(value or b"") for value in values)
        return values


def test_a_look_up_costs_the_same_at_any_age_and_still_finds_the_oldest():
    memory, costs = Memory(CountingShelf()), []
    memory.remember(1, [FIRE])
    for batch in range(2, 2001):
        memory.remember(batch, [f"Port Selden closed berth b{batch} on Sunday night."])
        if batch in (200, 2000):
            before = memory.shelf.bytes_read
            [found] = memory.recall([FIRE.replace("A warehouse fire", "A warehouse blaze")])
            costs.append(memory.shelf.bytes_read - before)
            assert Told(1, FIRE) in found
    assert costs[1] < 1.1 * costs[0]


def test_what_is_forgotten_leaves_nothing_and_may_be_told_again():
    memory = Memory(DictShelf())
    memory.remember(1, [FIRE, FERRIES])
    memory.forget(1, [FIRE, FERRIES])
    assert len(memory.shelf.values) == 2, "only the span of batches stays"
    assert texts(close(memory, [("", FIRE)])) == [FIRE]


def test_the_budget_is_filled_as_well_as_by_trying_every_subset():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        values, lengths = rng.integers(50, 1000, 9).astype(float), rng.integers(10, 45, 9)
        overlaps = np.triu(rng.integers(0, 40, (9, 9)), 1).astype(float)
        clashes = np.triu(rng.random((9, 9)) < 0.15, 1)

        def worth(subset, values=values, overlaps=overlaps):
            return values[list(subset)].sum() - overlaps[np.ix_(subset, subset)].sum()

        allowed = [
            subset
            for size in range(1, 10)
            for subset in combinations(range(9), size)
            if lengths[list(subset)].sum() <= 100 and not clashes[np.ix_(subset, subset)].any()
        ]
        found = best_subset(values, overlaps + overlaps.T, clashes | clashes.T, lengths, 100)
        assert tuple(found) in allowed
        assert worth(found) == max(map(worth, allowed))
