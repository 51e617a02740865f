"""import-linter keeps `storage.keys` private. Nor may a package make up keys of its own."""

import ast
from pathlib import Path

import pnr_service

SOURCE = Path(pnr_service.__file__).parent


def spells_keys(path):
    calls = [node.func for node in ast.walk(ast.parse(path.read_text())) if type(node) is ast.Call]
    names = {getattr(call, "id", None) or getattr(call, "attr", None) for call in calls}
    return bool(names & {"Key", "keys_in", "Change", "scan"})


def test_only_storage_spells_keys():
    packages = {p.relative_to(SOURCE).parts[0] for p in SOURCE.rglob("*.py") if spells_keys(p)}
    assert packages == {"storage"}
