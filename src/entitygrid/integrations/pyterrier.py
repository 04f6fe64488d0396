"""A PyTerrier transformer: `retriever >> CoherenceReranker(alpha=0.9)`."""

from typing import Any

import numpy as np
import pyterrier

from entitygrid.api import Spec, score
from entitygrid.errors import UsageError
from entitygrid.models.specs import DEFAULT_MODEL, load_model
from entitygrid.retrieval.reranking import DEPTH, mixed_orders


class CoherenceReranker(pyterrier.Transformer):
    """Reranks as `entitygrid rerank` does. Results need a column of text, and gain `coherence`."""

    def __init__(
        self,
        alpha: float = 0.9,
        model: Spec = DEFAULT_MODEL,
        text_column: str = "text",
        depth: int = DEPTH,
    ) -> None:
        if not 0 <= alpha <= 1:
            raise UsageError(f"alpha must be from 0 to 1, not {alpha}")
        self.alpha, self.model = alpha, load_model(model)
        self.text_column, self.depth = text_column, depth

    def transform(self, inp: Any) -> Any:
        """Reorder each query's results. Each distinct document is scored once."""
        pyterrier.validate.columns(inp, includes=["qid", "docno", "score", self.text_column])
        results = inp.sort_values("score", ascending=False, kind="stable").reset_index(drop=True)
        queries = results.groupby("qid", sort=False)
        distinct = queries.head(self.depth).drop_duplicates("docno")
        fields = {self.text_column: "text"} | ({"title": "title"} if "title" in results else {})
        texts = distinct[list(fields)].rename(columns=fields).fillna("").to_dict("records")
        coherence = dict(zip(distinct["docno"], score(texts, self.model), strict=True))
        results["coherence"] = results["docno"].map(coherence).astype(float)

        retrieval, values = (results[column].to_numpy(float) for column in ("score", "coherence"))
        orders = [
            rows[mixed_orders(retrieval[rows], values[rows], np.array([self.alpha]), self.depth)[0]]
            for rows in queries.indices.values()
        ]
        results = results.take(np.concatenate(orders or [[]])).reset_index(drop=True)
        queries = results.groupby("qid", sort=False)
        return results.assign(
            rank=queries.cumcount(), score=queries.cumcount(ascending=False) + 1.0
        )

    def __repr__(self) -> str:
        return f"CoherenceReranker(alpha={self.alpha}, model={str(self.model)!r})"
