"""`entitygrid train`."""

import sys
from dataclasses import replace
from pathlib import Path

import click

from entitygrid.cli.options import corpus_options
from entitygrid.cli.run import complain
from entitygrid.evaluation.building import is_rated, make_pairs, pairs_from_ratings
from entitygrid.evaluation.corpus import Corpus
from entitygrid.models.flow import Flow
from entitygrid.models.specs import load_model, parse_spec
from entitygrid.models.trained import TrainedModel
from entitygrid.pipeline import Pipeline
from entitygrid.readers.items import Reading
from entitygrid.training.job import EPOCHS, Job
from entitygrid.training.saving import check_destination, save_model
from entitygrid.training.trainers import MOST_TRIALS, check_recipe, train_model

_INTERRUPTED = 130


@click.command()
@click.argument("spec", metavar="MODEL")
@corpus_options
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    required=True,
    metavar="FOLDER",
    help="Where to save the model.",
)
@click.option("--overwrite", is_flag=True, help="Replace the saved model in FOLDER.")
@click.option("--init", metavar="FOLDER", help="Fine-tune this saved or shipped flow or grid-cnn.")
@click.option(
    "--search",
    type=click.IntRange(1, MOST_TRIALS),
    default=1,
    metavar="N",
    help="Try N settings of grid-cnn, from the paper's ranges.",
)
@click.option(
    "--epochs",
    type=click.IntRange(min=1),
    default=EPOCHS,
    show_default=True,
    help="The most passes for a network.",
)
@click.option("--licence", metavar="TEXT", help="The data's sources and licences, for the card.")
def train(
    *,
    spec: str,
    data: tuple[str, ...],
    pairs: str | None,
    permutations: int | None,
    seed: int,
    output: Path,
    overwrite: bool,
    init: str | None,
    search: int,
    epochs: int,
    licence: str | None,
    reading: Reading,
    pipeline: Pipeline,
) -> None:
    """Train MODEL to rank each text above its shuffles, or on ratings or judged pairs.

    It uses the corpus's train and dev splits, or holds a tenth out as dev. Ctrl-C saves the best
    model so far. Use the result with -m FOLDER.
    """
    if init is None and isinstance(parse_spec(spec), Flow):  # too large to learn from one corpus
        init = Flow.name
    start_from = load_model(init) if init else None
    recipe = check_recipe(parse_spec(spec), start_from, search)
    check_destination(output, overwrite)
    splits = Corpus.read(data, pairs, reading).train_and_dev(seed)
    if not pairs and not permutations and any(map(is_rated, splits[0].documents)):
        complain("learning from the ratings; add --permutations 20 to learn from shuffles instead")
        splits = (pairs_from_ratings(splits[0], seed), pairs_from_ratings(splits[1], seed))
    complain(
        "preparing {:,} train and {:,} dev documents".format(*(len(s.documents) for s in splits))
    )
    train_pairs, dev_pairs = (
        make_pairs(split, pipeline, needs=[recipe.needs], seed=seed, permutations=permutations)
        for split in splits
    )
    weights = start_from.learnt if isinstance(start_from, TrainedModel) else None
    job = Job(train_pairs, dev_pairs, seed, epochs, weights, report=complain)
    model = train_model(recipe, job, search)
    # Only the last parts of a path: the card is shared, and a home folder names its owner.
    sources = ["/".join(Path(path).parts[-2:]) for path in (*data, *filter(None, [pairs]))]
    card = {
        "data": sources,
        "licence": licence,
        "made_with": pipeline.signature,
        **model.learnt.card,
    }
    save_model(replace(model, weights=replace(model.learnt, card=card)), output, overwrite)
    complain(f"saved {output}, with dev accuracy {card['dev_accuracy']:.2f}")
    if job.interrupted:
        sys.exit(_INTERRUPTED)
