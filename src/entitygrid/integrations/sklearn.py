"""A scikit-learn transformer from texts to transition features and measures."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from entitygrid.annotate.annotators import BUILT_IN
from entitygrid.annotate.entities import Pronouns
from entitygrid.api import as_documents
from entitygrid.document import Floats
from entitygrid.grid import SYMBOLS
from entitygrid.models.base import too_little
from entitygrid.models.entity_grid import EntityGrid
from entitygrid.models.specs import DEFAULT_MODEL, load_model, parse_spec
from entitygrid.pipeline import Pipeline, in_batches, score_as_written


class CoherenceFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Each model's score, then the share of each role transition up to `length`, as in entity-grid.

    An undefined score is NaN. `length=0` leaves the transitions out.
    """

    def __init__(
        self,
        models: Sequence[str] = (DEFAULT_MODEL, "entity-graph"),
        length: int = 2,
        annotator: str = BUILT_IN,
        pronouns: Pronouns = "drop",
    ) -> None:
        self.models, self.length = models, length
        self.annotator, self.pronouns = annotator, pronouns

    def fit(self, texts: Iterable[Any], y: object = None) -> Self:
        """There is nothing to learn."""
        return self

    def transform(self, texts: Iterable[Any]) -> Floats:
        """A row for each text."""
        pipeline, models = (
            Pipeline(self.annotator, self.pronouns),
            list(map(load_model, self.models)),
        )
        counter = parse_spec(f"entity-grid(length={self.length})") if self.length else None
        needs = {model.needs for model in filter(None, (*models, counter))}
        blocks = [np.zeros((0, len(self.get_feature_names_out())))]
        for batch in in_batches(as_documents(texts)):
            analyses = pipeline.analyse(batch, needs)
            block = np.zeros((len(batch), blocks[0].shape[1]))
            for column, model in enumerate(models):
                scores = score_as_written(model, analyses)
                block[:, column] = [s if isinstance(s, float | int) else np.nan for s in scores]
            for row, analysis in zip(block[:, len(models) :], analyses, strict=True):
                if isinstance(counter, EntityGrid) and not too_little(grid := analysis.grid):
                    written = np.arange(grid.n_sentences)[None]
                    for patches, feature, share in counter.transitions(grid, written):
                        uses = np.bincount(patches.runs[0])[patches.run] * patches.times
                        np.add.at(row, feature[patches.patch], share[patches.patch] * uses)
            blocks.append(block)
        return np.concatenate(blocks)

    def get_feature_names_out(self, input_features: object = None) -> Any:
        """The specs, then names such as `salient SO` and `other -X`."""
        transitions = [
            f"{group} {''.join(reversed(roles))}"
            for length in range(2, self.length + 1)
            for group in ("other", "salient")
            for roles in product(SYMBOLS, repeat=length)
        ]
        return np.array([*map(str, self.models), *transitions], object)

    def __sklearn_is_fitted__(self) -> bool:
        return True
