"""`entitygrid models`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import click

from entitygrid.models.base import Model
from entitygrid.models.specs import DEFAULT_MODEL, MODELS, choices, parse_spec, shipped_weights
from entitygrid.models.trained import TrainedModel


@click.command()
def models() -> None:
    """List the models and their settings."""
    for name, family in MODELS.items():
        click.echo(click.style(name, bold=True) + " (default)" * (name == DEFAULT_MODEL))
        for line in _describe(family()):
            click.echo(f"    {line}")
    click.echo(
        "\nHigher is more coherent. An order-blind model cannot tell a text from its shuffle.\n"
        "Give settings like this: -m 'entity-graph(projection=weighted,distance=false)'"
    )


def _describe(model: Model[Any]) -> Iterator[str]:
    yield model.summary
    blind_with = []
    for key, setting in model.settings().items():
        form = "|".join(choices(setting)) or setting.metadata.get("form", "N")
        yield f"{key}={form} (default {str(getattr(model, key)).lower()})"
        for spelling, value in choices(setting).items():
            if replace(model, **{key: value}).order_blind:
                blind_with.append(f"{key}={spelling}")
    if blind_with:
        yield f"order-blind with {' or '.join(blind_with)}"
    elif model.order_blind:
        yield "order-blind"
    if isinstance(model, TrainedModel):
        short_specs = [model.name] + [f"{model.name}(extended=true)"] * (
            "extended" in model.settings()
        )
        ready = [
            spec for spec in short_specs if parse_spec(spec).spec in shipped_weights(model.name)
        ]
        yield (
            f"ready to use as {' and '.join(ready)}" if ready else "needs `entitygrid train` first"
        )
