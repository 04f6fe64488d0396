"""The `entitygrid` command, and the one place where errors become messages and exit statuses."""

import atexit
import errno
import gc
import sys
from importlib import import_module
from typing import Any

import click

from entitygrid.cli.run import complain
from entitygrid.errors import EntitygridError, UsageError
from entitygrid.version import VERSION

_COMMANDS = "score filter explain reorder grid models serve evaluate train search rerank".split()


class _Commands(click.Group):
    """Each command is the function of its name in the module of its name, imported when called."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"entitygrid.cli.{cmd_name}"), cmd_name)
        return command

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
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(VERSION)
def main() -> None:
    """Say how coherent a text is, and where it breaks.

    Results go to standard output. The exit status is 0 when every input was read, 1 when some
    could not be, 2 for a wrong call, and 3 for a score under --fail-under.
    """
    atexit.register(gc.freeze)  # or the last collection would take a tenth of a short run
