"""`entitygrid search`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from entitygrid.cli.options import FILE, reading_options
from entitygrid.cli.run import Run, check_output, complain
from entitygrid.document import Document
from entitygrid.errors import InputError, UsageError, missing_extra
from entitygrid.readers.items import Reading, resolve
from entitygrid.retrieval.metrics import METRICS, judged_queries, measure_run
from entitygrid.retrieval.reranking import DEPTH
from entitygrid.retrieval.trec_files import read_qrels, read_queries, write_run
from entitygrid.views.table import table_lines


@click.command()
@click.option("--corpus", multiple=True, required=True, metavar="PATH", help="Repeatable.")
@click.option("--queries", required=True, metavar="PATH", help="TREC topics, TSV or JSON Lines.")
@click.option(
    "--mu", type=click.FloatRange(0, 1e9, min_open=True), metavar="N", help="[default: 1000]"
)
@click.option("--qrels", metavar="PATH", help="Choose mu by cross-validation, and print metrics.")
@click.option("--depth", type=click.IntRange(min=1), default=DEPTH, show_default=True)
@click.option(
    "-o", "--output", type=FILE, required=True, metavar="RUN", help="The TREC run to write."
)
@reading_options
def search(
    *,
    corpus: tuple[str, ...],
    queries: str,
    mu: float | None,
    qrels: str | None,
    depth: int,
    output: Path,
    reading: Reading,
) -> None:
    """Rank a collection that fits in memory, by Dirichlet query likelihood."""
    try:
        from entitygrid.retrieval.likelihood import MU_CHOICES, Index, search_tuned
    except ModuleNotFoundError:
        raise missing_extra("search", "ir") from None
    if mu and qrels:
        raise UsageError("give --mu, or --qrels to choose it by, but not both")
    check_output(output, [queries, qrels])
    topics, judgments, run = (
        read_queries(queries),
        qrels and read_qrels(qrels),
        Run(corpus, reading, output),
    )

    def documents() -> Iterator[Document]:
        with run.progress() as advance:
            for item in map(resolve, run.items()):
                if isinstance(item, InputError):
                    run.fail(item)
                else:
                    advance(1)
                    yield item

    with run.writing() as out:
        judged = judged_queries(list(topics), judgments) if judgments else []
        index = Index(documents())
        if judgments:
            ranked, mus = search_tuned(index, topics, judgments, depth)
            figures = measure_run(ranked, judgments, judged).mean(axis=0).tolist()
            row = [len(judged), Counter(mus.values()).most_common(1)[0][0], *figures]
            click.echo("\n".join(table_lines(["queries", "usual mu", *METRICS], [row])))
        else:
            ranked = {
                q: index.search(text, mu or MU_CHOICES[0], depth) for q, text in topics.items()
            }
        if empty := [query for query, ranking in ranked.items() if not ranking.ids]:
            complain(f"no document matches {len(empty):,} queries, such as {empty[0]}")
        write_run(ranked, "query-likelihood", out)
