"""One text, saved in every format, and files of each format as they go wrong."""

import csv
import gzip
import io
import json
import unicodedata
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import CASES, warc_record

import entitygrid as eg
from entitygrid.readers.inputs import INPUT_FORMATS, read_inputs, read_stream
from entitygrid.readers.items import Reading, resolve
from entitygrid.readers.sources import faults_named

TITLE = "The café by the footbridge"
_SENTENCES = eg.grid(CASES["clean-a"]["text"]).sentences
PARAGRAPHS = [" ".join(_SENTENCES[:4]), " ".join(_SENTENCES[4:7]), " ".join(_SENTENCES[7:])]
TEXT = "\n\n".join([TITLE, *PARAGRAPHS])
MODELS = ("flow", "entity-graph", "grid-cnn(extended=true)")
PAGE = f"""<!doctype html><title>Site</title><style>p {{}}</style>
<header><p>The Valley Post brings you news.</p></header><nav><a href="/">Home</a></nav>
<main><h1>{TITLE}</h1><p>{PARAGRAPHS[0].replace("river", "<em>river</em>")}</p>
<pre>print("The code is not prose.")</pre><div>{PARAGRAPHS[1].replace(" and ", " and<br>")}</div>
<table><tr><th>Year<td>1920</table><p>{PARAGRAPHS[2].replace('"', "&quot;")}</p></main>
<footer>All rights are reserved.</footer><script>alert("Not prose.")</script>"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def markdown():
    linked = PARAGRAPHS[0].replace("the mill", "[the **mill**](https://example.org/mill)")
    table, code = "| Year | Cost |\n|---|---|\n| 1920 | 3 |", "```\nThe code is not prose.\n```"
    blocks = [
        "---\ntitle: Not this.\n---",
        f"# {TITLE}",
        linked,
        table,
        f"    {PARAGRAPHS[1]}",
        code,
    ]
    return "\n\n".join([*blocks, PARAGRAPHS[2] + "[^1]", "    x = f(1)", "[^1]: A note."]).encode()


def delimited(delimiter, codec, above=""):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([["ID", " Text "], [], ["a", TEXT], ["", ""]])
    return (above + out.getvalue()).encode(codec)


def word():
    import docx
    from docx.oxml import OxmlElement

    document, out = docx.Document(), io.BytesIO()
    document.sections[0].header.paragraphs[0].text = "A pupil wrote this."
    document.add_heading(TITLE)
    paragraph = document.add_paragraph()
    for change, text in (("w:ins", PARAGRAPHS[0]), ("w:del", " This was struck out.")):
        tracked = OxmlElement(change)
        tracked.append(paragraph.add_run(text)._r)
        paragraph._p.append(tracked)
    prose, figure = document.add_table(1, 2).rows[0].cells
    prose.text, figure.text = PARAGRAPHS[1], "Year 1920"
    document.add_paragraph(PARAGRAPHS[2])
    document.save(out)
    return out.getvalue()


def pdf(height=260, **options):
    from reportlab.lib.styles import getSampleStyleSheet
    from reportlab.platypus import Paragraph, SimpleDocTemplate

    def furnish(canvas, document):
        canvas.drawString(72, height - 22, "The Valley Post")
        canvas.drawString(150, 14, f"Page {document.page}")

    styles, out = getSampleStyleSheet(), io.BytesIO()
    story = [
        Paragraph(TITLE, styles["Heading2"]),
        *(Paragraph(p, styles["BodyText"]) for p in PARAGRAPHS),
    ]
    template = SimpleDocTemplate(
        out, pagesize=(360, height), topMargin=40, bottomMargin=40, **options
    )
    template.build(story, onFirstPage=furnish, onLaterPages=furnish)
    return out.getvalue()


def excel(rows=(("Essays",), (), ("Id", "TEXT"), (12, TEXT)), far=None):
    import openpyxl

    book, out = openpyxl.Workbook(), io.BytesIO()
    sheet = book.create_sheet("Essays")
    for row in rows:
        sheet.append(row)
    if far:
        sheet[far] = "x"
    book.save(out)
    return out.getvalue()


def parquet():
    import pandas as pd

    return pd.DataFrame({"_id": [1], "text": [TEXT]}).to_parquet()


def blank_pdf():
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(None)
    canvas.rect(10, 10, 100, 100)
    canvas.showPage()
    return canvas.getpdfdata()


BASE = {
    "a.txt": lambda: unicodedata.normalize("NFD", TEXT).encode(),
    "a.md": markdown,
    "a.html": PAGE.encode,
    "windows.htm": lambda: PAGE.encode("cp1252"),
    "a.csv": lambda: delimited(",", "utf-8-sig"),
    "semicolons.csv": lambda: delimited(";", "cp1252", "Text\r\nClass 9, autumn;\r\n"),
    "a.tsv": lambda: delimited("\t", "utf-16"),
    "records.json": lambda: json.dumps([{"Text": TEXT}], indent=1).encode(),
    "texts.json": lambda: json.dumps({"essays": [TEXT]}).encode(),
    "beir.jsonl": lambda: json.dumps({"_id": 1, "title": TITLE, "text": "\n\n".join(PARAGRAPHS)}).encode(),
    "wire": lambda: f"<DOC>\n<DOCNO> a </DOCNO><DATE>May</DATE>\n<HEAD>{TITLE}</HEAD><TEXT><P>{'</P><P>'.join(PARAGRAPHS)}</P></TEXT>\n</DOC>".encode(),
    "a.trecweb": lambda: f"<DOC>\n<DOCNO>a</DOCNO>\n<DOCHDR>HTTP/1.1</DOCHDR>\n{PAGE}\n</DOC>".encode(),
}  # fmt: skip
EXTRA = {
    "a.docx": word,
    "pages.pdf": pdf,
    "one-page.pdf": lambda: pdf(height=800),
    "a.xlsx": excel,
    "a.parquet": parquet,
    "a.warc.gz": lambda: gzip.compress(warc_record("a", PAGE)),
    "a.wet": lambda: warc_record("a", TEXT, wet=True),
}
EVERY_FILE = [*BASE, *(pytest.param(name, marks=pytest.mark.extras) for name in EXTRA)]


def outcomes(*inputs, **options):
    items = read_inputs(inputs, Reading(**options))
    return [str(item) if isinstance(item, eg.InputError) else item.id for item in items]


@pytest.mark.parametrize("name", EVERY_FILE)
def test_the_same_words_get_the_same_score(name):
    Path(name).write_bytes((BASE | EXTRA)[name]())
    (document,) = eg.read(name)
    for model in MODELS:
        assert eg.score(document, model) == pytest.approx(eg.score(TEXT, model), abs=1e-5)


@pytest.mark.parametrize("name", EVERY_FILE)
def test_any_damage_gives_a_result_or_our_own_error(name):
    whole = (BASE | EXTRA)[name]()

    @settings(max_examples=40)
    @given(st.integers(0, len(whole)), st.integers(0, len(whole)), st.binary(max_size=8))
    def check(start, length, inserted):
        assert all(read_anything(whole[:start] + inserted + whole[start + length :], name, None))

    check()


@pytest.mark.extras
@settings(max_examples=400)
@given(
    st.sampled_from(INPUT_FORMATS),
    st.lists(st.sampled_from(b'text , ; \t \n \r " { } [ ] : < > <DOC> </DOC> <DOCNO> </DOCNO> <td> WARC/1.0 # - | ` S \xff \0 a'.split(b" "))).map(b"".join),
)  # fmt: skip
def test_any_bytes_give_a_result_or_our_own_error(input_format, data):
    assert all(read_anything(data, "a", input_format))


def read_anything(data, name, input_format):
    try:
        with faults_named(name):
            items = list(map(resolve, read_stream(io.BytesIO(data), name, Reading(input_format))))
    except eg.InputError as error:
        items = [error]
    return [isinstance(item, eg.Document) or str(item).startswith(name) for item in items]


def zip_bomb():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(300_000_001))
    return out.getvalue()


@pytest.mark.extras
@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.pdf", lambda: pdf(encrypt="secret"), "encrypted"),
        ("a.pdf", lambda: pdf()[:500], "cut short or damaged"),
        ("a.pdf", blank_pdf, "no text layer"),
        ("a.docx", lambda: word()[:-200], "cut short"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
        ("a.docx", excel, "not a Word document"),
        ("a.docx", zip_bomb, "over the limit of 300,000,000 bytes"),
        ("a.xlsx", lambda: excel(far="XFD1000000"), "over the limit of 702 columns"),
        ("a.xlsx", lambda: excel([("Name", "Essay")]), "the columns are: Name, Essay"),
        ("a.parquet", lambda: parquet()[:-9], "cut short"),
        ("a.html", lambda: b"<div>" * 100_000, "nested deeper than the limit"),
        ("a.csv", lambda: bytes(range(256)) * 4, "binary file"),
        ("a.json", lambda: b"[" * 100_000, "nested too deeply"),
        ("a.warc", lambda: warc_record("a", PAGE)[:-300], "cut short"),
        ("a.warc.gz", lambda: gzip.compress(warc_record("a", PAGE))[:-300], "cut short"),
    ],
)
def test_a_bad_file_is_named_and_the_others_are_scored(cli, name, make, cause):
    Path(name).write_bytes(make())
    Path("good.txt").write_text(TEXT)
    result = cli("score", name, "good.txt", "--format", "jsonl")
    assert ([row["id"] for row in result.rows], result.exit_code) == (["good.txt"], 1)
    assert result.stderr.startswith(f"entitygrid: {name}")
    assert cause in result.stderr


def test_columns_can_be_named(cli):
    Path("a.csv").write_text('Marks for May\nPupil no,Essay text,Mark\n7,"One, two.",A\n')
    assert "the columns are: Pupil no, Essay text, Mark" in cli("score", "a.csv").stderr
    arguments = ("--text-column", "essay_text", "--id-column", "PUPIL NO", "--keep", "mark")
    (row,) = cli("score", "a.csv", *arguments, "--format", "jsonl").rows
    assert (row["id"], row["n_sentences"], row["mark"]) == ("7", 1, "A")


def test_a_bad_row_costs_only_itself():
    Path("a.csv").write_text('id,text\na,One\nb,One, two\nc,Three\nd,"Open\ne,Five\n')
    assert outcomes("a.csv") == [
        "a",
        "a.csv:3: more cells than columns; a text with a comma needs quotes",
        "c",
        "a.csv:5: a quote is left open, which spoils lines up to 6",
    ]


def test_typed_tables_keep_their_quotes_and_commas():
    Path("a.tsv").write_text('id\ttext\na\t"Stop," she said.\n')
    Path("b.csv").write_text("text\nOne, two; three.\n")
    assert [d.text for d in eg.read("a.tsv", "b.csv")] == ['"Stop," she said.', "One, two; three."]


@pytest.mark.extras
def test_a_whole_number_in_a_spreadsheet_is_no_float():
    Path("a.xlsx").write_bytes(excel())
    assert outcomes("a.xlsx") == ["12"]


@pytest.mark.extras
def test_a_damaged_warc_record_costs_only_itself():
    first, second, third = (warc_record(name, PAGE) for name in "abc")
    broken = second.replace(b"text/html", b"text/html\r\nContent-Encoding: gzip").replace(
        b"<!doctype html><title>Site", b"xx"
    )
    Path("a.warc").write_bytes(first + broken + third)
    found = outcomes("a.warc")
    assert (found[0], found[1].startswith("a.warc: record 2: "), found[2:]) == ("a", True, ["c"])


@pytest.mark.extras
@pytest.mark.parametrize(
    ("name", "count", "words"),
    [
        ("cc-2020-34.warc.gz", 16, ""),
        ("cc-whirlwind.warc.gz", 1, "Escopete"),
        ("cc-whirlwind.warc.wet.gz", 1, "Escopete"),
        ("clueweb09-synthetic.warc.gz", 1, "whatever here will be included"),
        ("iana-chunked.warc", 1, "global coordination of the DNS Root"),
        ("shakespeare.trec", 14, "a merchant of Venice"),
        ("trec-sgml-synthetic.txt", 2, "Hopefully we"),
    ],
)
def test_public_samples(shared, name, count, words):
    documents = list(eg.read(shared(f"formats/{name}")))
    assert (len(documents), words in documents[0].text) == (count, True)
    assert not any("NOT be" in document.text or "</" in document.text for document in documents)


def test_a_trec_document_without_an_id_costs_only_itself():
    Path("a.trec").write_text("<DOC>\nx </DOCNO>\n</DOC>\n<DOC>\n<DOC>\n<DOCNO>b</DOCNO>\n</DOC>\n")
    assert outcomes("a.trec") == [
        "a.trec:1: the document has no <DOCNO>",
        "a.trec:4: the document has no </DOC>",
        "b",
    ]


@pytest.mark.extras
@pytest.mark.parametrize("label", ["none", "windows-874", "x-sjis", "ISO-8859-1,utf-8", "UTF-8"])
def test_a_servers_odd_charset_stops_nothing(label):
    page = warc_record("a", "<p>The dam held.</p>", media=f"text/html; charset={label}")
    Path("a.warc").write_bytes(page)
    assert [document.text for document in eg.read("a.warc")] == ["The dam held."]


@pytest.mark.extras
@pytest.mark.parametrize(
    "damage",
    [
        lambda record: record.replace(b"WARC/1.0", b"XXXX/1.0"),
        lambda record: record.replace(b"Content-Length: ", b"Content-Length: x"),
        lambda record: record[:-400],
    ],
)
def test_no_warc_record_is_lost_in_silence(damage):
    first, second, *rest = (warc_record(name, PAGE) for name in "abcd")
    Path("a.warc").write_bytes(b"".join([first, damage(second), *rest]))
    found = outcomes("a.warc")
    assert (found[0], found[1].startswith("a.warc: "), found[-1]) == ("a", True, "d")


def test_trec_documents_may_share_a_line_or_follow_a_byte_order_mark():
    text = "<DOC><DOCNO>a</DOCNO></DOC><doc><docno>b</docno>\n</doc>\n<DOCNO>c</DOCNO></DOC>"
    Path("a").write_text(text, encoding="utf-8-sig")
    assert outcomes("a") == ["a", "b", "a:3: the document has no <DOC>"]


@pytest.mark.parametrize(
    "source",
    [
        "+++\ntitle = 'No.'\n+++\nIt costs $5.<br>It cost $4.",
        "---\nIt costs $5.\n\n---\nIt cost $4.",
        "!!! note\n    It costs $5.\n\n$$\nx = 1\n$$\n\n::: tip\nIt cost $4.\n:::",
        "It costs $5.\n\n    # This comment is a whole sentence of plain words.\n\nIt cost $4.",
    ],
)
def test_markdown_dialects(source):
    Path("a.md").write_text(source)
    assert eg.grid(*eg.read("a.md")).sentences == ["It costs $5.", "It cost $4."]


@pytest.mark.extras
def test_word_keeps_an_essays_cell_whole_and_hides_what_is_hidden():
    import docx
    from docx.enum.text import WD_BREAK

    document = docx.Document()
    paragraph = document.add_paragraph("It ends")
    paragraph.add_run().add_break(WD_BREAK.PAGE)
    paragraph.add_run("here.")
    paragraph.add_run(" Hidden.").font.hidden = True
    cell = document.add_table(1, 1).cell(0, 0)
    cell.text = "The miller asked him to pay."
    cell.add_paragraph("He refused.")
    document.save("a.docx")
    (read,) = eg.read("a.docx")
    assert read.text == "It ends\nhere.\n\nThe miller asked him to pay.\n\nHe refused."


def test_an_open_quote_in_a_tsv_is_text():
    Path("a.tsv").write_text('id\ttext\na\t"Open\nb\tTwo\n')
    assert [document.text for document in eg.read("a.tsv")] == ['"Open', "Two"]


@pytest.mark.extras
def test_a_date_beyond_python_costs_no_parquet_row():
    import pyarrow.parquet

    when = pyarrow.array([2**40], pyarrow.timestamp("s"))
    pyarrow.parquet.write_table(
        pyarrow.table({"id": ["a"], "text": ["A."], "when": when}), "a.parquet"
    )
    assert outcomes("a.parquet") == ["a"]


def test_rows_of_units_and_totals_are_no_documents_but_a_missing_essay_is():
    Path("a.csv").write_text("id,mark,text\n,(points),\na,3,One.\nb,0,\nTotal,3,\n")
    assert outcomes("a.csv") == ["a", "b"]
