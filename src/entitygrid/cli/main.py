"""The `entitygrid` command, and the one place where errors become messages and exit statuses."""

import errno
import sys
from typing import Any

import click

from entitygrid.cli.evaluate import evaluate
from entitygrid.cli.grid import grid
from entitygrid.cli.models import models
from entitygrid.cli.run import complain
from entitygrid.cli.score import score
from entitygrid.cli.train import train
from entitygrid.errors import EntitygridError, UsageError
from entitygrid.version import VERSION


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except EntitygridError as error:
            complain(str(error))
            sys.exit(2 if isinstance(error, UsageError) else 1)
        except OSError as error:
            if error.errno == errno.EPIPE:  # click ends quietly when a reader such as head leaves
                raise
            complain(f"cannot write the results: {error.strerror or error}")
            sys.exit(1)


@click.group(
    cls=_Commands,
    commands=[score, grid, models, train, evaluate],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(VERSION)
def main() -> None:
    """Say how coherent a text is.

    Results go to standard output. The exit status is 0 when every input was read, 1 when some
    could not be, and 2 for a wrong call.
    """
