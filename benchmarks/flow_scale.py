"""How to read flow's scores: typical values by genre and damage, drift with length, thresholds.

Usage: python benchmarks/flow_scale.py DATA [--split dev] [--models SPEC...]
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path

import numpy as np
from reproduction import print_table, read_corpus

import entitygrid as eg
from entitygrid.pipeline import Pipeline

# One link in eighty of edited prose is flagged, so about one nine-sentence passage in ten.
FLAGGED_SHARE = 0.0125


def versions(own: list[str], others: list[list[str]], rng: random.Random) -> dict[str, list[str]]:
    """A text as written, and damaged in three ways."""
    strays = [rng.choice(rng.choice(others)) for _ in own]
    return {
        "as written": own,
        "a fifth foreign": [strays[n] if n % 5 == 2 else text for n, text in enumerate(own)],
        "shuffled": rng.sample(own, len(own)),
        "all foreign": strays,
    }


def main() -> None:
    """Print the tables for each model."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test", help="thresholds are set on dev")
    parser.add_argument("--models", nargs="+", default=["flow"])
    parser.add_argument("--every", type=int, default=1, help="use one document in N")
    parser.add_argument("--threshold-only", action="store_true")
    arguments = parser.parse_args()
    corpus = read_corpus(arguments.data / "open" / "*" / "docs.jsonl.gz").split(arguments.split)
    documents = corpus.documents[:: arguments.every]
    texts = [a.annotation.sentence_texts for a in Pipeline().analyse(documents, ["sentences"])]
    for model in arguments.models:
        passages = [{"sentences": own[-9:]} for own in texts if len(own) >= 9]
        links = [s.link for report in eg.explain(passages, model) for s in report.sentences[1:]]
        print(f"{model}: threshold {np.quantile([x for x in links if x], FLAGGED_SHARE):.3f}")
        if arguments.threshold_only:
            continue

        rng, scores = random.Random(0), defaultdict(list)
        for document, own in zip(documents, texts, strict=True):
            damaged = versions(own, texts, rng)
            found = eg.score([{"sentences": s} for s in damaged.values()], model)
            if None not in found:
                scores[document.fields["genre"]].append(found)
                scores["all"].append(found)
        rows = []
        for genre, table in sorted((genre, np.array(found)) for genre, found in scores.items()):
            low, high = np.quantile(table[:, 0], (0.1, 0.9))
            wins = 100 * (table[:, 0] > table[:, 2]).mean()
            rows.append(
                [genre, len(table), *np.median(table, axis=0), f"{low:.2f} to {high:.2f}", wins]
            )
        header = ["genre", "texts", *damaged, "middle 80% as written", "beats shuffle %"]
        print_table("Median scores", header, rows)

        long = [own for own in texts if len(own) >= 24]
        for name, start in (("from the start", 0), ("from the end", None)):
            means = [
                np.mean(
                    eg.score(
                        [{"sentences": own[:n] if start == 0 else own[-n:]} for own in long], model
                    )
                )
                for n in (6, 24)
            ]
            print(
                f"{len(long)} texts cut {name}: {means[0]:.3f} at 6 sentences, {means[1]:.3f} at 24"
            )


if __name__ == "__main__":
    main()
