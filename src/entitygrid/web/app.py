"""The web application. It keeps nothing: each request is read, answered and forgotten."""

import io
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from entitygrid.annotate.annotators import find_sentences
from entitygrid.document import Document
from entitygrid.errors import InputError, UsageError
from entitygrid.explain.explanation import explain_documents
from entitygrid.explain.reordering import reorder_documents
from entitygrid.models.base import Model
from entitygrid.models.specs import load_model, parse_spec
from entitygrid.pipeline import Pipeline, score_columns
from entitygrid.readers.inputs import FORMAT_OF_SUFFIX, read_stream
from entitygrid.readers.items import Reading, resolve
from entitygrid.readers.records import read_record
from entitygrid.readers.sources import faults_named, suffix_of
from entitygrid.version import VERSION
from entitygrid.views.grid import document_grids
from entitygrid.views.report import report, style
from entitygrid.web import schemas
from entitygrid.web.guards import Json, TooLargeError, add_guards

MOST_CHARACTERS = 500_000
MOST_SENTENCES = 10_000
_TABLES = ("csv", "tsv", "excel")
_STATIC = Path(__file__).parent / "static"
_NO_TELEMETRY = dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False)


def create_app(default: Model[Any], pipeline: Pipeline, hosts: Sequence[str] = ()) -> FastAPI:
    """The application, which answers only to loopback's names and to `hosts`."""
    app: FastAPI = FastAPIOffline(
        title="entitygrid",
        version=VERSION,
        redoc_url=None,
        telemetry=_NO_TELEMETRY,
        default_response_class=Json,
        swagger_ui_parameters={"validatorUrl": None},
    )
    add_guards(app, hosts)
    _add_page(app)

    def document_of(given: schemas.Text) -> list[Document]:
        if given.text is None and given.sentences is None:
            raise InputError("the request needs text or sentences")
        document = _within_limit(read_record(given.model_dump(), given.id))
        found = find_sentences(document, pipeline.annotator)
        if len(found.sentences) > MOST_SENTENCES:
            raise TooLargeError(f"the text is over the limit of {MOST_SENTENCES:,} sentences")
        return [Document(document.id, found.text, found.sentences)]

    def model_of(given: schemas.Text) -> Model[Any]:
        if given.model is None:
            return default
        asked = parse_spec(given.model)  # which, unlike `load_model`, never looks for a folder
        if asked.slow and asked.name != default.name:
            raise UsageError(f"{asked.name} is served only when the server is started with it")
        return default if asked.slow else load_model(asked.spec)

    @app.post("/api/score", response_model=schemas.Score)
    def score(given: schemas.Text) -> Any:
        """How coherent the text is; higher is more coherent."""
        model = model_of(given)
        (row,) = pipeline.score(document_of(given), {"score": model}, score_columns(["score"], []))
        return Json(row | {"model": model.spec})

    @app.post("/api/grid", response_model=schemas.Grid)
    def grid(given: schemas.Text) -> Any:
        """The entity grid."""
        (found,) = document_grids(pipeline, document_of(given))
        if found.note:
            raise InputError(found.note)
        return Json(found.to_record())

    @app.post("/api/explain", response_model=schemas.Explanation)
    def explain(given: schemas.Text) -> Any:
        """Each sentence's link, and the weakest links with their reasons."""
        return Json(explain_documents(pipeline, model_of(given), document_of(given))[0].to_record())

    @app.post("/api/reorder", response_model=schemas.Reordering)
    def reorder(given: schemas.Text) -> Any:
        """The best order found for the sentences."""
        return Json(reorder_documents(pipeline, model_of(given), document_of(given))[0].to_record())

    @app.post("/report", include_in_schema=False)
    def report_of(given: schemas.Text) -> Response:
        html = report(explain_documents(pipeline, model_of(given), document_of(given))[0])
        return HTMLResponse(html.encode(errors="replace"))

    @app.post("/upload", include_in_schema=False)
    async def upload(request: Request, name: str) -> Response:
        """The text of a file. Its name only says which format it has."""
        return Json({"text": await run_in_threadpool(_text_of_file, await request.body(), name)})

    return app


def _within_limit(document: Document) -> Document:
    if len(document.text or "") + len(document.title or "") > MOST_CHARACTERS:
        raise TooLargeError(f"the text is over the limit of {MOST_CHARACTERS:,} characters")
    return document


def _text_of_file(data: bytes, name: str) -> str:
    if FORMAT_OF_SUFFIX.get(suffix_of(name)) in _TABLES:
        raise InputError(f"{name}: a table holds many texts; paste one of them here")
    with faults_named(name):
        items = list(map(resolve, islice(read_stream(io.BytesIO(data), name, Reading()), 2)))
    if items and isinstance(items[0], InputError):
        raise items[0]
    if len(items) != 1 or not isinstance(items[0], Document) or items[0].text is None:
        raise InputError(f"{name}: the file must hold exactly one text")
    return _within_limit(items[0]).text or ""


def _add_page(app: FastAPI) -> None:
    app.mount("/static", StaticFiles(directory=_STATIC))

    @app.get("/", include_in_schema=False)
    def editor() -> Response:
        return FileResponse(_STATIC / "index.html")

    @app.get("/report.css", include_in_schema=False)
    def report_style() -> Response:
        return Response(style(), media_type="text/css")
