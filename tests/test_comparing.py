"""Comparing generators, from their outputs in the shapes that people have them."""

from importlib import import_module
from pathlib import Path

import pytest
from samples import write_records

import entitygrid as eg

# With the model `length`, each of the new system's texts scores exactly 1 more than the old one's.
SYSTEMS = {
    name: [" ".join(["A dam held."] * (2 + n + extra)) for n in range(8)]
    for name, extra in (("old", 0), ("new", 1))
}
BY_LENGTH = ("-m", "length", "--format", "jsonl")


def records(**keys):
    return [
        {"system": name, "text": text} | {key: form.format(name, n) for key, form in keys.items()}
        for name, texts in SYSTEMS.items()
        for n, text in enumerate(texts)
    ]


def assert_paired(rows):
    old, new = rows
    assert (old["mean"], new["mean"], new["difference"], new["paired_on"]) == (5.5, 6.5, 1, 8)
    assert new["p_value"] == pytest.approx(2 / 2**8, abs=0.004)
    assert new["signature"].startswith("length|seed:0|annotator:builtin")


@pytest.mark.parametrize(
    ("keys", "arguments"),
    [
        ({"id": "{0}{1}", "group": "{1}"}, []),
        ({"id": "{1}"}, []),
        ({"article": "{1}"}, ["--group-column", "article"]),
    ],
)
def test_records_are_paired_by_what_they_share(cli, keys, arguments):
    data = write_records("a.jsonl", records(**keys))
    result = cli("score", data, "--by", "system", *BY_LENGTH, *arguments)
    assert_paired(result.rows)
    assert result.stderr == ""


def test_files_of_lines_are_paired_by_line(cli):
    for name, texts in SYSTEMS.items():
        Path(name).write_text("\n".join(texts))
    assert_paired(
        cli("score", *SYSTEMS, "--input-format", "lines", "--by", "file", *BY_LENGTH).rows
    )


def test_folders_are_paired_by_file_name(cli):
    for name, texts in SYSTEMS.items():
        Path(name).mkdir()
        for n, text in enumerate(texts):
            Path(name, f"{n}.md").write_text(text)
    assert_paired(cli("score", *SYSTEMS, "--by", "folder", *BY_LENGTH).rows)


@pytest.mark.parametrize("library", ["pandas", pytest.param("polars", marks=pytest.mark.extras)])
def test_columns_are_paired_by_row(library):
    assert_paired(eg.compare(import_module(library).DataFrame(SYSTEMS), "length"))
    with pytest.raises(eg.UsageError, match="old has 8, new has 1"):
        eg.compare(SYSTEMS | {"new": ["One text."]})


def test_a_second_text_column_is_refused_and_not_ignored(cli):
    result = cli("score", "a.csv", "--text-column", "old", "--text-column", "new")
    assert (result.exit_code, "takes one column" in result.stderr) == (2, True)


def test_an_unpaired_test_is_said_to_be_one(cli):
    result = cli("score", write_records("a.jsonl", records()), "--by", "system", *BY_LENGTH)
    assert (result.rows[1]["paired_on"], result.rows[1]["p_value"] > 0.3) == (None, True)
    assert "a test is unpaired" in result.stderr


def test_failing_on_the_hard_texts_wins_no_difference(cli):
    given = records(group="{1}")
    for failed in given[8:11]:
        failed["text"] = ""
    result = cli("score", write_records("a.jsonl", given), "--by", "system", *BY_LENGTH)
    assert [result.rows[1][name] for name in ("mean", "difference", "undefined")] == [8, 1, 3]
    assert "unequal numbers of undefined" in result.stderr


def test_the_table_ends_with_the_signature(cli):
    table = cli("score", write_records("a.jsonl", records()), "--by", "system").stdout.splitlines()
    assert (len(table), table[-1].startswith("flow|weights:")) == (5, True)
