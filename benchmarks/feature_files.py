"""Write texts in each format that the readers take."""

import gzip
from collections.abc import Callable
from html import escape
from pathlib import Path

import entitygrid as eg

_LONGEST_CELL = 32_767  # characters, in Excel


def warc_response(number: int, page: str) -> bytes:
    """A WARC record that holds a page."""
    body = f"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n{page}".encode()
    head = (
        f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Record-ID: <urn:{number}>\r\n"
        f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(body)}"
    )
    return f"{head}\r\n\r\n".encode() + body + b"\r\n\r\n"


def as_html(text: str) -> str:
    """A paragraph for each line."""
    return "".join(f"<p>{escape(line)}</p>" for line in text.splitlines() if line)


def save(texts: list[str], folder: Path, suffix: str) -> Path:
    """The texts as one file, or as a folder of files where a format holds only one."""
    path = folder / f"texts.{suffix}"
    if suffix in _ONE_TEXT:
        path.mkdir()
        for number, text in enumerate(texts):
            _ONE_TEXT[suffix](path / f"{number}.{suffix}", text)
    elif suffix in _AS_BYTES:
        with gzip.open(path, "wb", 1) if suffix.endswith(".gz") else path.open("wb") as file:
            file.writelines(map(_AS_BYTES[suffix], range(len(texts)), texts))
    else:
        _write_table(path, texts)
    return path


def _write_table(path: Path, texts: list[str]) -> None:
    import pandas as pd

    table = pd.DataFrame({"id": range(len(texts)), "text": texts})
    if path.suffix == ".xlsx":
        if max(map(len, texts)) > _LONGEST_CELL:
            raise eg.InputError("the text does not fit a cell")
        table.to_excel(path, index=False)
    elif path.suffix in (".json", ".jsonl"):
        table.to_json(path, orient="records", lines=path.suffix == ".jsonl")
    else:
        (table.to_csv if path.suffix == ".csv" else table.to_parquet)(path, index=False)


def _write_word(path: Path, text: str) -> None:
    import docx

    document = docx.Document()
    last = document.add_paragraph()
    for line in filter(None, text.splitlines()):
        last.insert_paragraph_before(line)
    document.save(path)


def _write_pdf(path: Path, text: str) -> None:
    from reportlab.platypus import Paragraph, SimpleDocTemplate

    SimpleDocTemplate(str(path)).build([Paragraph(escape(p)) for p in text.splitlines() if p])


def _conllu(number: int, text: str) -> bytes:
    """Flat trees of twenty words, since a reader's time does not depend on their truth."""
    words, lines = text.split(), [f"# newdoc id = {number}"]
    for start in range(0, len(words), 20):
        for place, word in enumerate(words[start : start + 20]):
            head = "1\tdep" if place else "0\troot"
            lines.append(f"{place + 1}\t{word}\t{word}\tNOUN\t_\t_\t{head}\t_\t_")
        lines.append("")
    return ("\n".join(lines) + "\n").encode()


_ONE_TEXT: dict[str, Callable[[Path, str], object]] = {
    "txt": lambda path, text: path.write_bytes(text.encode()),
    "md": lambda path, text: path.write_bytes(text.encode()),
    "html": lambda path, text: path.write_bytes(as_html(text).encode()),
    "grid": lambda path, text: path.write_bytes(eg.grid(text).to_brown().encode()),
    "docx": _write_word,
    "pdf": _write_pdf,
}
_AS_BYTES: dict[str, Callable[[int, str], bytes]] = {
    "trec": lambda n, text: (
        f"<DOC>\n<DOCNO>{n}</DOCNO>\n<TEXT>{escape(text)}</TEXT>\n</DOC>\n".encode()
    ),
    "warc.gz": lambda n, text: warc_response(n, as_html(text)),
    "conllu": _conllu,
}
SUFFIXES = (*_ONE_TEXT, "csv", "xlsx", "json", "jsonl", "parquet", *_AS_BYTES)
