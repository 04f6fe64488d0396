"""`entitygrid serve`."""

import socket

import click

from entitygrid.cli.options import model_option, pipeline_options
from entitygrid.cli.run import complain
from entitygrid.errors import UsageError, missing_extra
from entitygrid.models.specs import load_model
from entitygrid.pipeline import Pipeline


@click.command()
@model_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option(
    "--allow-host",
    multiple=True,
    metavar="NAME",
    help="Another name that clients may call this server by. Repeatable.",
)
@pipeline_options
def serve(
    *,
    spec: str,
    host: str,
    port: int,
    allow_host: tuple[str, ...],
    pipeline: Pipeline,
) -> None:
    """Serve an editor with a live report, and a JSON API described at /docs.

    It stores and logs no text. It has no passwords, so think before you change --host.
    """
    try:
        import uvicorn

        from entitygrid.web.app import create_app
    except ModuleNotFoundError:
        raise missing_extra("serve", "web") from None
    name = f"[{host}]" if ":" in host else host
    app = create_app(load_model(spec), pipeline, [name, *allow_host])
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise UsageError(f"cannot listen on {name}:{port}: {error.strerror}") from None
    # Connections inherit this. Without it, each answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    complain(f"serving at http://{name}:{listener.getsockname()[1]}/ until Ctrl-C")
    uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False)).run([listener])
