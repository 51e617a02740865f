"""Small stories through `pnr replay`.

A case has `documents` (`day = N` is noon on that day of March 2026; a string is a raw line),
`flags`, `rejected` (words on standard error) and a table in `batches` for each summary expected.
"""

import json
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from pnr_service.cli import pnr
from tests.service.story import json_lines

CASES = {
    f"{path.stem}-{name}": case
    for path in sorted(Path(__file__).with_name("cases").glob("*.toml"))
    for name, case in tomllib.loads(path.read_text(encoding="utf-8")).items()
}


def as_line(number, document):
    if isinstance(document, str):
        return document
    fields = {"topic": "story", "id": f"d{number}"} | document
    if day := fields.pop("day", None):
        fields["published"] = f"2026-03-{day:02}T12:00:00Z"
    return json.dumps(fields)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_story(case):
    stdin = "\n".join(as_line(*numbered) for numbered in enumerate(case["documents"]))
    flags = ["--window", "1d", "--format", "jsonl", *case.get("flags", [])]
    result = CliRunner().invoke(pnr, ["replay", "-", *flags], stdin, catch_exceptions=False)

    assert result.exit_code == (3 if "rejected" in case else 0), result.stderr
    for words in case.get("rejected", []):
        assert words in result.stderr.lower()
    for summary, wanted in zip(json_lines(result.stdout), case["batches"], strict=True):
        check(summary, wanted)


def check(summary, wanted):
    sentences = [sentence["text"] for sentence in summary["sentences"]]
    revised = [one["revises"]["text"] for one in summary["sentences"] if one["revises"]]
    if "status" in wanted:
        assert summary["status"] == wanted["status"]
    assert summary["window"]["start"].startswith(wanted.get("start", "2026"))
    assert wanted.get("counts", {}).items() <= summary["counts"].items()
    for words in wanted.get("has", []):
        assert summary["text"].count(words) == 1
    for words in wanted.get("lacks", []):
        assert words not in summary["text"]
    if "sentence" in wanted:
        assert wanted["sentence"] in sentences
    if "revises" in wanted:
        assert wanted["revises"] in " ".join(revised) if wanted["revises"] else not revised
