import numpy as np
import pytest

from pnr_engine import analyse
from pnr_engine.paragraphs import TermCounts, batch_keywords
from pnr_engine.paragraphs.counts import KEPT_TERMS
from pnr_engine.text import term_hash

NEWS = [
    "BOSTON (Reuters) - A storm closed harbours across New England on Monday, officials said.",
    "By Mara Quill\n\nThe storm reached New England on Monday and sank a ferry, a spokesman said.",
    "The ferry sank near Boston as the storm crossed New England. (Reporting by Mara Quill)",
]


def keywords(texts, earlier=()):
    counts = TermCounts().add([analyse(text) for text in earlier])
    return batch_keywords([analyse(text) for text in texts], counts)


def count_of(word, counts):
    return counts.of(np.array([term_hash(word)], np.uint32))[0]


def test_keywords_name_the_subject_and_not_the_reporting():
    found = keywords(NEWS)
    assert found[:2] == ["storm", "New England"]
    assert set(found[2:]) == {"ferry", "Boston", "harbours"}


def test_a_word_that_is_mostly_a_verb_counts_where_it_is_a_noun():
    assert keywords(["The oil spill grew.", "They blamed the oil spill."]) == ["oil spill"]
    assert keywords(["The spill grew."]) == ["spill"]
    assert keywords(["They spill it."]) == []


def test_what_the_topic_always_mentions_gives_way_to_what_is_new():
    today = ["The harbour reported a strike. The harbour fears the strike."] * 3
    assert keywords(today)[:2] == ["harbour", "strike"]
    assert keywords(today, ["The harbour is quiet."] * 50)[:2] == ["strike", "harbour"]


def test_a_phrase_takes_the_place_of_its_part():
    texts = ["The oil is in the Gulf."] * 4 + ["It is the Gulf of Mexico."] * 2
    assert keywords(texts) == ["Gulf of Mexico", "oil"]


def test_a_country_takes_the_place_of_its_people():
    assert keywords(["He is Haitian, she is Haitian, and both are in Haiti."]) == ["Haiti"]


def test_a_phrase_never_crosses_punctuation():
    assert sorted(keywords(["They had bread, cheese."] * 3)) == ["bread", "cheese"]


def test_there_are_eight_at_most_and_none_for_nothing():
    text = (
        "The gull, the reef, the fog, the tide, the pier, the rope, the mast, the hull, the keel."
    )
    assert len(keywords([text])) == 8
    assert keywords([]) == keywords([""]) == keywords(["It is so."]) == []


def test_counts_add_up_and_survive_packing():
    first = TermCounts().add([analyse("The ship and the ships.")])
    second = TermCounts.unpack(first.pack()).add([analyse("A ship, a gull.")])
    assert (count_of("ship", first), count_of("ship", second), second.total) == (2, 3, 4)
    assert count_of("whale", second) == 0
    assert TermCounts.unpack(second.pack()) == second != first
    assert TermCounts.unpack(TermCounts().pack()) == TermCounts()
    with pytest.raises(ValueError, match="cannot be packed term counts"):
        TermCounts.unpack(second.pack()[:-1])


def test_counts_stay_bounded_and_old_subjects_fade():
    counts = TermCounts().add([analyse("ship " * 2000)])
    for batch in range(100):
        rare = " ".join(f"w{batch}x{number}" for number in range(1000))
        counts = counts.add([analyse("gull " * 2000 + rare)])
    assert len(counts.pack()) <= 4 + 6 * KEPT_TERMS
    assert count_of("ship", counts) < 100 < 30_000 < count_of("gull", counts) < counts.total


def test_a_huge_batch_is_sampled_from_end_to_end():
    batch = [analyse("The storm.")] * 2000 + [analyse("The ferry.")] * 3000
    assert batch_keywords(batch, TermCounts()) == ["ferry", "storm"]
    assert TermCounts().add(batch).total <= 200


def test_a_time_stamp_is_no_subject():
    stamped = [
        f"Tue Apr 28, 2009 9:0{n} pm EDT The storm grew. It was Wed at sea." for n in range(4)
    ]
    assert keywords(stamped) == ["storm", "sea"]
    filed = "By Mara Quill SELDEN | Sun Apr 26, 2009 9:03 pm BST SELDEN (Reuters) - The storm grew."
    assert keywords([filed] * 3) == ["storm"]


def test_no_two_keywords_say_the_same():
    texts = ["The swine flu is here."] * 4 + ["It is the H1N1 flu, an influenza."] * 3
    assert keywords(texts) == ["swine flu", "H1N1"]
    assert keywords(["The earthquake was felt. It was a quake."] * 2) == ["earthquake"]


def test_two_names_may_share_a_word():
    texts = ["He flew to Selden Harbour.", "She sailed to Ashby Harbour."] * 3
    assert sorted(keywords(texts)) == ["Ashby Harbour", "Selden Harbour"]


def test_part_of_a_name_is_never_a_keyword():
    bodies = ["Port Health Board", "Health Ministry", "Child Health Fund", "Health Council"]
    assert "Health" not in keywords([f"They wrote to the {body} about it." for body in bodies])
    names = ["Coast Guard", "Coast Guard", "Coast Road", "Gold Coast"]
    assert keywords([f"They wrote to the {name} about it." for name in names])[0] == "Coast Guard"
    assert keywords(["They left T-Mobile for good."] * 2)[0] == "T-Mobile"
    assert keywords(["The self-driving bus is here.", "It is a self-made bus."]) == ["bus"]


def test_a_word_that_fits_any_story_counts_only_in_a_phrase():
    assert keywords(["The government of the country blamed the company for the fog."]) == ["fog"]
    assert keywords(["They met in Selden City."] * 2) == ["Selden City"]
