"""How many story-days a mixed topic reports, with five long stories moved onto one fortnight.

python -m benchmarks.stories.told DATA [--model default] [--print]

A story-day counts if it has three articles. It is reported if that day's update quotes one of them.
"""

import argparse
from collections import Counter
from contextlib import closing
from pathlib import Path

from benchmarks.reporting import print_table
from benchmarks.stories.streams import DAY, busiest, earliest, fortnight, runner_up
from pnr_service.adapters.backends import open_embedded
from pnr_service.cli.output import print_summary
from pnr_service.model.documents import Document
from pnr_service.model.wording import seconds_of
from pnr_service.runtime.replaying import replay
from pnr_service.topics.stories.listing import story_documents

START, LEAST_ARTICLES, LEAST_SHARE = 20_000 * DAY, 3, 0.95
FORTNIGHTS = {"The first": earliest, "The busiest": busiest, "The next busiest": runner_up}


def measure(items, settings, printing=False):
    documents = [
        Document(topic="mixed", id=str(n), published=one.time, source=one.source, text=one.text)
        for n, one in enumerate(items)
    ]
    with closing(open_embedded(None)) as scratch:
        summaries = replay(scratch, documents, {"window": "1d"} | settings)
        found = len(story_documents(scratch.store, "mixed"))
    for summary in summaries * printing:
        print_summary(summary, "text")
    days = Counter((one.story, one.time // DAY) for one in items)
    wanted = {day for day, articles in days.items() if articles >= LEAST_ARTICLES}
    told = {
        (items[int(sentence.document)].story, seconds_of(summary.window.start) // DAY)
        for summary in summaries
        for sentence in summary.sentences
    }
    return len(wanted), len(wanted & told), found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="none")
    parser.add_argument("--print", action="store_true", help="also print the updates")
    arguments = parser.parse_args()
    settings, rows = {"stories": 6, "words": 50, "model": arguments.model}, []
    for name, choice in FORTNIGHTS.items():
        items = fortnight(arguments.data, START, choice)
        rows.append((name, len(items), *measure(items, settings, arguments.print)))
    print_table(["Fortnight", "Articles", "Story-days", "Reported", "Stories found"], rows)
    if any(told < LEAST_SHARE * wanted for _, _, wanted, told, _ in rows):
        raise SystemExit(f"under {LEAST_SHARE:.0%} of the story-days were reported")


if __name__ == "__main__":
    main()
