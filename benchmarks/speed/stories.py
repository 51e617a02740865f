"""`pnr stories` against the script that one would write with scikit-learn."""

import sys

from benchmarks.speed.bench import PNR, Row, duration, in_turn, run
from benchmarks.stories.scale import teasers
from pnr_service.model.documents import encode_document

TEASERS, LEAST_RATIO = 20_000, 5

SCIKIT_LEARN = """
import json, sys
from collections import defaultdict
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_distances

with open(sys.argv[1], encoding="utf-8") as lines:
    documents = [json.loads(line) for line in lines]
texts = [f"{one.get('title', '')} {one.get('text', '')}" for one in documents]
vectors = TfidfVectorizer(stop_words="english", sublinear_tf=True).fit_transform(texts)
clustering = AgglomerativeClustering(
    n_clusters=None, metric="precomputed", linkage="average", distance_threshold=0.85
)
stories = defaultdict(list)
for document, label in zip(documents, clustering.fit_predict(cosine_distances(vectors))):
    stories[label].append(document)
for own in sorted(stories.values(), key=len, reverse=True):
    print(json.dumps({"title": own[0].get("title"), "documents": [one["id"] for one in own]}))
"""


def finding_stories(bench):
    path = bench.scratch / "teasers.jsonl"
    path.write_bytes(b"\n".join(map(encode_document, teasers("world", TEASERS, 0))))
    ours, theirs = in_turn(
        lambda: run([*PNR, "stories", path, "--format", "jsonl"]),
        lambda: run([sys.executable, "-c", SCIKIT_LEARN, path]),
        rounds=3,
    )
    ratio = theirs.seconds / ours.seconds
    yield Row(
        f"`pnr stories`, {TEASERS:,} teasers",
        f"{duration(ours.seconds)}, {ours.peak_megabytes:,.0f} MB",
        "scikit-learn's TF·IDF and average linkage, "
        f"{duration(theirs.seconds)}, {theirs.peak_megabytes:,.0f} MB",
        f"{ratio:.1f}× faster",
        f"{LEAST_RATIO}×",
        ratio >= LEAST_RATIO,
    )
