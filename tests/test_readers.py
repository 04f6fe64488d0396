import gzip
import json
import tarfile
import zlib
from itertools import product
from pathlib import Path

import pytest
from samples import columns_of, conllu

import entitygrid as eg
from entitygrid.compression import packing_of
from entitygrid.readers import encoding
from entitygrid.readers.inputs import read_inputs
from entitygrid.readers.items import Reading

TEXT = "The café’s owner wrote “closed” on the door. The café stayed shut – all winter."
CONTENTS = {
    "a.txt": TEXT + "\n",
    "a.jsonl": json.dumps({"id": "a", "text": TEXT}, ensure_ascii=False) + "\n\n",
    "a.grid": "CAFÉ S X\n\n  DOOR\t-  o\n",
    "a.conllu": conllu("Café/NOUN/2/nsubj shut/VERB/0/root", "Café/NOUN/0/root"),
}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def outcomes(*inputs, input_format=None):
    items = read_inputs(inputs, Reading(input_format))
    return [str(item) if isinstance(item, eg.InputError) else item.id for item in items]


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        *product(CONTENTS, ["utf-8-sig", "utf-16"]),
        # Telling one-byte encodings apart takes prose.
        *product(["a.txt", "a.jsonl"], ["cp1252", "mac-roman"]),
    ],
)
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_encodings_line_endings_and_gzip_change_nothing(name, codec, newline):
    Path(name).write_text(CONTENTS[name], encoding="utf-8")
    saved = Path(name.upper() + ".gz")
    saved.write_bytes(gzip.compress(CONTENTS[name].replace("\n", newline).encode(codec)))
    clean, other = eg.grid(eg.read(name, saved))
    assert "café" in clean
    assert (columns_of(other), other.sentences) == (columns_of(clean), clean.sentences)


@pytest.mark.parametrize("suffix", [".bz2", ".xz", pytest.param(".zst", marks=pytest.mark.extras)])
def test_other_packings_are_written_and_read(cli, story, suffix):
    Path("a.txt").write_text(story)
    packed = Path("a.jsonl" + suffix)
    assert cli("grid", "a.txt", "-o", packed).exit_code == 0
    assert packing_of(packed.read_bytes()).suffix == suffix
    assert eg.score(eg.read(packed)) == pytest.approx([eg.score(story)])
    whole = packed.read_bytes()
    for damaged in (whole[:-30], whole[:12] + bytes(len(whole) - 12)):
        packed.write_bytes(damaged)
        assert outcomes(str(packed)) == [f"{packed}: the compressed data is cut short or damaged"]


@pytest.mark.parametrize("place", [0, 2, 4])
def test_a_stray_byte_costs_only_its_own_record(place):
    lines = ['{"id": "Łódź", "text": "“Café”"}\n'.encode()] * 4
    lines.insert(place, b'{"id": "\xff", "text": ""}\n')
    Path("a.jsonl").write_bytes(b"".join(lines))
    found = outcomes("a.jsonl")
    assert "not in the encoding" in found.pop(place)
    assert found == ["Łódź"] * 4


def test_json_lines_are_known_without_a_suffix():
    Path("part-00000").write_text('{"id": "a", "text": "One."}\n{"id": "b", "text": "Two."}\n')
    assert outcomes("part-00000") == ["a", "b"]


def test_every_line_is_a_document_in_the_lines_format():
    Path("a.txt").write_bytes(b"One. Two.\r\n\r\nThree.\r\n")
    found = [(d.id, d.text) for d in eg.read("a.txt", input_format="lines")]
    assert found == [("a.txt:1", "One. Two."), ("a.txt:2", ""), ("a.txt:3", "Three.")]


def test_a_row_is_numbered_as_a_spreadsheet_shows_it():
    Path("a.csv").write_text('text,year\n"One.\n\nTwo.",1\n\n"Three.\nFour.",2\nFive.,3\n')
    assert outcomes("a.csv") == ["a.csv:2", "a.csv:4", "a.csv:5"]


def test_a_named_column_may_be_nested_and_is_read_without_the_title():
    record = {"title": "Home | Login", "page": {"Body": "A dam held.", "url": "u"}}
    Path("a.jsonl").write_text(json.dumps(record))
    (document,) = eg.read("a.jsonl", text_column="page.body", id_column="page.url")
    assert (document.id, eg.grid(document).sentences) == ("u", ["A dam held."])


def test_an_empty_text_is_still_the_records_text():
    Path("a.json").write_text('{"id": "a", "text": "", "tags": ["b", "c"], "page": {"body": null}}')
    assert outcomes("a.json") == ["a"]
    Path("a.jsonl").write_text(Path("a.json").read_text())
    assert [document.text for document in eg.read("a.jsonl", text_column="page.body")] == [None]


def test_utf8_after_a_long_ascii_start_is_read_and_another_encoding_is_named():
    late = '{"id": "café", "text": ""}\n'
    filler = json.dumps({"id": "first", "text": "x" * 300_000}) + "\n"
    Path("a.jsonl").write_bytes(filler.encode() + late.encode("cp1252") + late.encode())
    assert outcomes("a.jsonl") == [
        "first",
        "a.jsonl:2: not in the encoding that the file starts in; save it as UTF-8",
        "café",
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "cut', "broken JSON: Unterminated string starting at column 10"),
        ("[1]", "expected an object"),
        ("[" * 100_000, "nested too deeply"),
        ('{"body": "x"}', "no text, sentences or grid; it has 'body'"),
        ('{"text": 5}', "text must be a string, not int"),
        ('{"sentences": "One."}', "sentences must be a list of strings"),
        ('{"grid": ["S"]}', "a grid needs entities"),
        ('{"entities": ["a"], "grid": ["S", "O"]}', "2 columns for 1 entities"),
        ('{"entities": ["a", "b"], "grid": ["S-", "O"]}', "ragged grid: 'b' has 1 roles, not 2"),
        ('{"entities": ["a"], "grid": ["SZ"]}', "the role 'Z'"),
        ('{"entities": ["a"], "grid": ["S"], "feats": [[1]]}', "feats must hold 1 by 9"),
        ('{"entities": [], "grid": [], "n_sentences": -1}', "n_sentences must be"),
        ('{"text": "%s"}' % ("x" * 300_000), "line is over the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_record_costs_only_itself(line, cause, monkeypatch):
    monkeypatch.setattr(encoding, "LONGEST_LINE", 110_000)
    Path("a.jsonl").write_text(f'{{"id": 1, "text": ""}}\n{line}\n{{"Text": null}}\n')
    first, error, last = outcomes("a.jsonl")
    assert (first, last) == ("1", "a.jsonl:3")
    assert error.startswith("a.jsonl:2: ")
    assert cause in error


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.grid", b"DAM S X\n\nMILL S\n", "a.grid:3: ragged grid: 'MILL' has 1 roles, not 2"),
        ("a.grid", b"Plain prose here.\n", "a.grid:1: expected a name, then one of S, O, X and -"),
        ("a.txt", bytes(range(256)), "a.txt: not text in UTF-8"),
        (
            "a.txt.gz",
            gzip.compress(b"word " * 999)[:-12],
            "a.txt.gz: the compressed data is cut short",
        ),
        ("a.txt.gz", gzip.compress(b"a" * 40_000_001), "a.txt.gz: the text is over the limit"),
        ("a.rtf", b"{\\rtf1 Hello.}", "a.rtf: .rtf files cannot be read"),
        ("a.zip", b"PK", "a.zip: .zip files cannot be read; unpack it"),
        ("a.gdoc", b'{"doc_id": "1"}', "a.gdoc: .gdoc files cannot be read; it is only a link"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_named_with_its_cause(name, data, message):
    Path(name).write_bytes(data)
    (error,) = outcomes(name)
    assert error.startswith(message)


def test_a_file_cut_short_keeps_its_whole_records():
    lines = "".join(json.dumps({"id": n, "text": str(n**9)}) + "\n" for n in range(2000))
    cut = gzip.compress(lines.encode())[:-500]
    Path("a.jsonl.gz").write_bytes(cut)
    *ids, error = outcomes("a.jsonl.gz")
    assert len(ids) == zlib.decompressobj(31).decompress(cut).count(b"\n") > 1000
    assert "cut short" in error


def test_folders_and_globs():
    for name in [
        "d/10.txt",
        "d/2.txt",
        "d/sub/wsj.0001",
        "d/.hidden.txt",
        "d/photo.png",
        "d/[x].txt",
    ]:
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("Text.")
    Path("empty").mkdir()
    assert outcomes("d") == ["d/2.txt", "d/10.txt", "d/[x].txt", "d/sub/wsj.0001"]
    assert "d/photo.png" in outcomes("d", input_format="text")
    assert outcomes("d/[0-9]*", "d/[x].txt", "**/wsj*") == [
        "d/2.txt",
        "d/10.txt",
        "d/[x].txt",
        "d/sub/wsj.0001",
    ]
    assert outcomes("empty", "*.none") == [
        "empty: the folder holds no documents",
        "*.none: no such file or folder",
    ]


def test_the_released_wsj_grids_read_as_their_records(shared, shared_records):
    records = {record["id"]: record for record in shared_records("wsj/docs.jsonl.gz")[:200]}
    with tarfile.open(shared("wsj/native_grids.tar.gz")) as tar:
        for member in tar:
            if Path(member.name).stem in records:
                Path(Path(member.name).name).write_bytes(tar.extractfile(member).read())
    documents = list(eg.read("."))
    assert len(documents) == len(records)
    for document in documents:
        assert document.grid.columns == eg.grid(records[Path(document.id).stem]).columns
