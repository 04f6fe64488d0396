"""Train `entity-grid`: a linear SVM on the differences between pairs."""

import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from entitygrid.document import Floats
from entitygrid.evaluation.tasks import Pairs
from entitygrid.models.base import too_little
from entitygrid.models.entity_grid import EntityGrid
from entitygrid.models.weights import Weights
from entitygrid.training.counts import candidate_grids, count_matrix
from entitygrid.training.job import Job

_COSTS = (0.0001, 0.001, 0.01, 0.1, 1.0)


def train(model: EntityGrid, job: Job) -> Weights:
    """Fit the SVM at each cost, and keep the best on dev."""
    shares, dev_shares = _transition_shares(model, job.train), _transition_shares(model, job.dev)
    differences = shares[job.train.better] - shares[job.train.worse]
    # One scale for all shares, which are tiny; a scale each would magnify the rarest transitions.
    scale = float(np.sqrt(np.square(differences).mean())) or 1.0
    both_ways, signs = (
        np.concatenate([differences, -differences]) / scale,
        np.repeat([1, -1], len(differences)),
    )

    def fits() -> Iterator[tuple[float, tuple[float, Floats]]]:
        for cost in _COSTS:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", ConvergenceWarning)  # dev accuracy is the judge
                svm = LinearSVC(C=cost / 2, fit_intercept=False, dual=False).fit(both_ways, signs)
            accuracy = job.dev_accuracy(dev_shares @ svm.coef_[0])
            yield accuracy, (cost, svm.coef_[0] / scale)
            job.report(f"cost {cost}: dev accuracy {accuracy:.2f}")

    _, (job.notes["cost"], best) = job.best_of(fits())
    return Weights.of({"transitions": best})


def _transition_shares(model: EntityGrid, pairs: Pairs) -> Floats:
    blocks = []
    for grid, orders in candidate_grids(pairs):
        block = np.zeros((len(orders), model.n_transitions))
        for patches, feature, share in () if too_little(grid) else model.transitions(grid, orders):
            block[:, feature] = count_matrix(patches).toarray() * share
        blocks.append(block)
    return np.concatenate(blocks)
