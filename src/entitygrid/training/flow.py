"""Adapt `flow` to a corpus: to its texts, damaged, or to its ratings or judged pairs."""

import random
from dataclasses import replace

import torch

from entitygrid.models.flow import Flow, word_reader
from entitygrid.models.weights import Weights
from entitygrid.training.flow_network import FlowNetwork
from entitygrid.training.garbling import Text, pool
from entitygrid.training.job import Job
from entitygrid.training.link_learning import Learner, batches_of, learn_while_improving


def train(model: Flow, job: Job) -> Weights:
    """Fine-tune `job.start_from`. Its vocabulary and word vectors stay as they are."""
    torch.set_num_threads(1)
    torch.manual_seed(job.seed)
    rng, start = random.Random(job.seed), job.start_from
    assert start is not None
    read, vocabulary = word_reader(start), start.array("vocabulary")
    texts = [
        Text.of(read(analysis.annotation.sentence_texts if analysis.annotation else []))
        for analysis in job.train.analyses
    ]
    best: FlowNetwork = learn_while_improving(
        job,
        Learner(FlowNetwork.load(start), rate=4e-4, ranking=2.0 if job.train.judged else 0.5),
        lambda: batches_of(
            job.train, lambda numbers: pool([texts[n] for n in numbers], rng), rng, False
        ),
        lambda network: job.dev_accuracy(replace(model, weights=network.export(vocabulary))),
    )
    return best.export(vocabulary)
