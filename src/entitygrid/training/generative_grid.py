"""Train `generative-grid` on original documents."""

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from entitygrid.document import BROWN_FEATURES, Floats, Integers
from entitygrid.models.base import too_little
from entitygrid.models.generative_grid import (
    ROLES,
    GenerativeGrid,
    describe_patches,
    n_indicators,
    role_patches,
)
from entitygrid.models.weights import Weights
from entitygrid.training.counts import count_matrix
from entitygrid.training.job import Job, originals


def train(model: GenerativeGrid, job: Job) -> Weights:
    """Count roles in their contexts. Nothing is tuned, so the dev documents are counted too."""
    grids = [a.grid for a in originals(job.train) + originals(job.dev) if not too_little(a.grid)]
    features = [
        name for name in BROWN_FEATURES if model.extended and all(name in g.features for g in grids)
    ]
    job.notes["trained_on_dev"] = True
    found = [role_patches(grid, np.arange(grid.n_sentences)[None], features) for grid in grids]
    keys, place = np.unique(
        np.concatenate([patches.keys for patches in found]), return_inverse=True
    )
    counts = np.bincount(place, np.concatenate([count_matrix(p).toarray()[0] for p in found]))
    roles, active = describe_patches(keys, features, model.extended)
    size = n_indicators(features, model.extended)
    if model.extended:
        logits = _fit_softmax(active, roles, counts.astype(float), size)
    else:
        table = np.ones((size, ROLES))
        np.add.at(table, (active[:, 0], roles), counts)
        logits = np.log(table)
    return Weights.of({"logits": logits, "features": np.array(features, dtype=str)})


def _fit_softmax(active: Integers, roles: Integers, counts: Floats, size: int) -> Floats:
    """Softmax regression with an L2 penalty of 1, on distinct contexts weighted by their counts."""
    rows = np.arange(len(active)).repeat(active.shape[1])
    # A last, empty row for each role keeps all four classes in the model, even if one is unseen.
    design = sparse.csr_array(
        (np.ones(active.size), (rows, active.ravel())), (len(active) + ROLES, size)
    )
    design.indices, design.indptr = design.indices.astype(np.int32), design.indptr.astype(np.int32)
    targets, weights = np.append(roles, range(ROLES)), np.append(counts, np.ones(ROLES))
    # Counts span six orders of magnitude, and first-order solvers stop far short of the optimum.
    regression = LogisticRegression(
        C=1, fit_intercept=False, solver="newton-cg", tol=1e-8, max_iter=200
    )
    return np.asarray(regression.fit(design, targets, sample_weight=weights).coef_.T)
