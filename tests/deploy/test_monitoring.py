"""The alerts and the dashboard ask only for what a worker reports."""

import json
import re

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from pnr_service.runtime.metrics import Metrics
from tests.servers import ROOT

RULES = yaml.safe_load((ROOT / "deploy/alerts.yml").read_text())["groups"][0]["rules"]
PANELS = json.loads((ROOT / "deploy/grafana-dashboard.json").read_text())["panels"]
QUERIES = {rule["alert"]: [rule["expr"]] for rule in RULES} | {
    panel["title"]: [target["expr"] for target in panel["targets"]] for panel in PANELS
}
# What Prometheus adds as it scrapes, and what a worker reports only on Linux.
ADDED_LABELS = {"job", "instance"}
ADDED_METRICS = {"up", "process_cpu_seconds_total", "process_resident_memory_bytes"}


@pytest.fixture(scope="module")
def labels_by_metric():
    families = text_string_to_metric_families(Metrics().exposition().decode())
    reported = {sample.name: set(sample.labels) for family in families for sample in family.samples}
    return {name: set() for name in ADDED_METRICS} | reported


def metrics_in(query):
    return set(re.findall(r"\b(?:pnr_\w+|process_\w+|up)\b", query))


@pytest.mark.parametrize("queries", QUERIES.values(), ids=QUERIES)
def test_queries_use_real_metrics_and_labels(queries, labels_by_metric):
    for query in queries:
        metrics = metrics_in(query)
        assert metrics
        assert metrics <= labels_by_metric.keys()
        labels = ADDED_LABELS.union(*(labels_by_metric[metric] for metric in metrics))
        assert set(re.findall(r"by \((\w+)\)", query)) <= labels


def test_the_manual_explains_each_alert():
    explained = re.findall(r"^\| `(Pnr\w+)` \|", (ROOT / "docs/deployment.md").read_text(), re.M)
    assert sorted(explained) == sorted(rule["alert"] for rule in RULES)
