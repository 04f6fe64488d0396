"""Each measure as plain loops or networkx, to check the fast versions against."""

import math
from collections import Counter
from itertools import combinations
from statistics import mean, median

import networkx as nx

WEIGHTS = {"S": 3, "O": 2, "X": 1}


def sentences_of(columns):
    n = len(next(iter(columns.values())))
    return [{name: c[i] for name, c in columns.items() if c[i] != "-"} for i in range(n)]


def linked_pairs(sentences):
    for i, j in combinations(range(len(sentences)), 2):
        if shared := sentences[i].keys() & sentences[j].keys():
            yield i, j, shared


def graph(sentences):
    edges = nx.DiGraph((i, j) for i, j, _ in linked_pairs(sentences))
    edges.add_nodes_from(range(len(sentences)))
    return edges


def entropy(sentences, order):
    listed = [name for sentence in sentences for name in sorted(sentence, key=str.casefold)]
    grams = [tuple(listed[i : i + order + 1]) for i in range(len(listed) - order)]
    contexts = Counter(gram[:-1] for gram in grams)
    bits = -sum(
        count / len(grams) * math.log2(count / contexts[gram[:-1]])
        for gram, count in Counter(grams).items()
    )
    return 1 / bits if bits else None


def entity_graph(sentences, projection, distance):
    total = 0
    for i, j, shared in linked_pairs(sentences):
        weight = {
            "unweighted": 1,
            "weighted": len(shared),
            "syntactic": sum(WEIGHTS[sentences[i][e]] * WEIGHTS[sentences[j][e]] for e in shared),
        }[projection]
        total += weight / (j - i) if distance else weight
    return total / len(sentences)


def pagerank(sentences):
    return median(nx.pagerank(graph(sentences), alpha=0.85, tol=1e-13, max_iter=1000).values())


def betweenness(sentences):
    if len(sentences) == 2:  # networkx gives 0 where the normaliser is zero
        return None
    return mean(nx.betweenness_centrality(graph(sentences)).values())


def clustering(sentences):
    return nx.average_clustering(graph(sentences).to_undirected())


def entity_distance(sentences):
    total = 0
    for name in set().union(*sentences):
        places = [i for i, sentence in enumerate(sentences) if name in sentence]
        total += places[-1] - places[0]
    return len(sentences) / total if total else None


def topic_flow(sentences, adjacent, weighted):
    counts = [
        len(shared) if weighted else 1 / len(sentences[i] | sentences[j])
        for i, j, shared in linked_pairs(sentences)
        if j == i + 1 or not adjacent
    ]
    if adjacent:
        return sum(counts) / (len(sentences) - 1)
    return mean(counts) if counts else 0


def plain_score(model, columns):
    sentences = sentences_of(columns)
    if not any(sentences):
        return None
    return globals()[model.name.replace("-", "_")](sentences, **vars(model))
