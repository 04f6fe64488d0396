import json
from pathlib import Path

import pytest
from samples import CASES, warc_record, write_records

CLEAN, REPEATED = (CASES[name]["text"] for name in ("clean-a", "repeated-sentence-a"))
FRENCH = "Le barrage a tenu longtemps. Puis il a cédé. La vallée a été inondée."


def test_kept_records_come_out_as_they_went_in(cli):
    texts = (REPEATED, CLEAN, FRENCH, "The dam held. The dam fell.", CLEAN)
    records = [
        {"text": text, "score": n, "note": None, "metadata": {"tags": [n, 0.5]}}
        for n, text in enumerate(texts)
    ]
    data = write_records("a.jsonl", records)
    result = cli("filter", data, "--min-score", 0.5, "--min-sentences", 3, "--format", "jsonl")
    assert (result.rows, result.exit_code) == ([records[1], records[4]], 0)
    assert "kept 2 of 5; dropped 1 too low, 1 too short, 1 without a score" in result.stderr


@pytest.mark.extras
def test_a_crawled_page_comes_out_as_its_text(cli):
    pages = {"bad": REPEATED, "good": CLEAN}
    Path("a.warc").write_bytes(b"".join(warc_record(n, f"<p>{t}") for n, t in pages.items()))
    assert cli("filter", "a.warc", "--min-score", 0.5, "-o", "kept.jsonl").exit_code == 0
    record = json.loads(Path("kept.jsonl").read_text(encoding="utf-8"))
    assert (list(record), record["id"], record["text"]) == (["id", "url", "text"], "good", CLEAN)
