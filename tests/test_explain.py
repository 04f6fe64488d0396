from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import CASES, chain_stories, record, write_records

import entitygrid as eg

CLEAN = eg.grid(CASES["clean-a"]["text"]).sentences
OFF_TOPIC = CASES["off-topic-sentence-a"]["text"]
HOSTILE = "The dam held. The dam <script>alert(1)</script> fell\x1b[2J\x9b. It was \u202egone."


def reasons(sentences, number, model="flow"):
    report = eg.explain({"sentences": sentences}, model)
    return report.sentences[number - 1].reasons


@pytest.mark.parametrize(
    "name", [n for n, case in CASES.items() if "weakest_link" in case["expect"]]
)
def test_weakest_link(name):
    assert eg.explain(CASES[name]["text"]).weakest[0] == CASES[name]["expect"]["weakest_link"]


def test_a_stray_sentence_is_flagged_alone_and_good_text_not_at_all(story):
    report = eg.explain(OFF_TOPIC)
    assert (report.flagged, report.score) == ([4], pytest.approx(eg.score(OFF_TOPIC)))
    assert report.sentences[3].reasons == ["shares no entity with the sentences around it"]
    assert [r.flagged for r in eg.explain([story, {"sentences": CLEAN}])] == [[], []]


@pytest.mark.parametrize("model", ["entity-graph", "grid-cnn", "topic-flow", "flow-grid"])
def test_any_model_that_sees_order_can_explain(model):
    report = eg.explain(OFF_TOPIC, model)
    assert 4 in report.weakest
    assert all(0 <= sentence.link <= 1 for sentence in report.sentences[1:])


@pytest.mark.parametrize("command", ["explain", "reorder"])
def test_an_order_blind_model_is_refused(cli, command):
    result = cli(command, "-", "-m", "entropy", stdin=OFF_TOPIC)
    assert (result.exit_code, "order-blind" in result.stderr) == (2, True)


def test_each_kind_of_reason():
    assert reasons([*CLEAN[:5], CLEAN[2]], 6) == ["repeats sentence 3"]
    assert reasons(eg.grid(CASES["topic-change-a"]["text"]).sentences, 7)[0].startswith(
        'turns to "'
    )
    budget = ["The budget was approved in March.", *CLEAN[:9], "The budget is too small."]
    assert 'returns to "budget" after nine sentences' in reasons(budget, 11, "topic-flow")
    dangling = ["Glaciers carve valleys.", "Rivers deepen them.", "However, she laughed."]
    assert reasons(dangling, 3) == [
        '"she" has no antecedent nearby',
        '"however" may not follow from sentence 2',
    ]
    chain = chain_stories(1)[0]["sentences"]
    moved = [chain[n] for n in (0, 2, 3, 4, 5, 1)]
    assert "fits better after sentence 1" in reasons(moved, 6, "entity-graph")


def test_a_heading_lifts_the_flag_but_not_the_score():
    turtles = CASES["topic-change-a"]["text"]
    before, after = turtles.split(" A fixed")
    headed = eg.explain(f"{before}\n\nMortgages\n\nA fixed{after}")
    run_on = eg.explain({"sentences": [sentence.text for sentence in headed.sentences]})
    assert [s.link for s in headed.sentences] == [s.link for s in run_on.sentences]
    assert (headed.flagged, bool(run_on.flagged)) == ([], True)


def test_jsonl_has_the_documented_fields(cli):
    records = [{"id": "a", "text": OFF_TOPIC}, {"id": "b", "text": "One."}, record({"dam": "SO-S"})]
    arguments = ("-m", "flow-grid", "--format", "jsonl")
    full, short, bare = cli("explain", write_records("a.jsonl", records), *arguments).rows
    assert list(full) == ["id", "score", "note", "sentences", "weakest"]
    assert list(full["sentences"][0]) == ["text", "start", "end", "link", "flagged", "reasons"]
    assert [s["text"] for s in full["sentences"]] == [
        OFF_TOPIC[s["start"] : s["end"]] for s in full["sentences"]
    ]
    assert full["sentences"][0]["link"] is None
    assert (short["score"], short["note"], short["weakest"]) == (None, "only one sentence", [])
    assert (bare["sentences"][1]["text"], len(bare["weakest"])) == (None, 3)


def test_the_terminal_view_marks_a_weak_link_without_colour(cli):
    lines = cli("explain", "-", stdin=OFF_TOPIC).stdout.splitlines()
    assert lines[0].endswith("One weak link, at sentence 4.")
    (marked,) = (number for number, line in enumerate(lines) if line.startswith("!"))
    assert "The airline" in lines[marked]
    assert lines[marked + 1].lstrip().startswith("^ shares no entity")


@pytest.mark.parametrize("arguments", [["explain"], ["explain", "--format", "html"], ["reorder"]])
def test_text_stays_text_in_every_view(cli, arguments):
    data = write_records("a.jsonl", [{"id": "<script>\x1b[2J", "text": HOSTILE}])
    result = cli(*arguments, data)
    assert not {"\x1b", "\x9b"} & set(result.output)
    assert ("<script>" in result.stdout) == ("html" not in arguments)
    assert "<script>" not in eg.explain(HOSTILE)._repr_html_()


@settings(max_examples=40)
@given(
    st.lists(
        st.sampled_from([*CLEAN[:4], "", "# Title\n", "- It", "\n\n", "<b>", "\ud83d"]), max_size=9
    )
)
def test_any_text_can_be_explained_drawn_and_reordered(parts):
    text = " ".join(parts)
    report, result = eg.explain(text), eg.reorder(text)
    assert report.to_html().count('<span class="sentence') == len(report.sentences)
    assert sorted(result.order) == list(range(len(report.sentences)))
    assert sorted(result.text.split()) == sorted(text.split())


@pytest.mark.parametrize("model", ["flow", "entity-graph"])
def test_a_short_text_gets_the_best_of_all_orders(model):
    sentences = [CLEAN[n] for n in (3, 0, 4, 2, 1)]
    best = max(eg.score([{"sentences": list(order)} for order in permutations(sentences)], model))
    result = eg.reorder(sentences, model)
    assert result.score_after == pytest.approx(best, abs=1e-6)
    assert result.score_after == pytest.approx(
        eg.score({"sentences": result.sentences}, model), abs=1e-6
    )
    assert result.score_before == pytest.approx(eg.score({"sentences": sentences}, model))


@settings(max_examples=10)
@given(st.permutations(range(14)))
def test_the_search_finds_a_chain(shuffle):
    columns = {
        f"e{k}": "".join("S" if n in (k, k + 1) else "-" for n in shuffle) for k in range(13)
    }
    found = [shuffle[n] for n in eg.reorder(record(columns), "topic-flow(weighted=true)").order]
    assert found in (sorted(found), sorted(found, reverse=True))


def test_a_long_text_never_gets_worse():
    sentences = [s for case in CASES.values() for s in eg.grid(case["text"]).sentences][:90]
    result = eg.reorder(sentences)
    assert sorted(result.order) == list(range(90))
    assert result.score_after >= result.score_before


def test_headings_and_markers_stay_in_place(cli):
    steps = "".join(f"{n}. {CLEAN[k]}\n" for n, k in enumerate((3, 1, 0, 2), 1))
    Path("a.txt").write_text(
        f"The bridge\n\n{steps}\nRepairs\n\n{CLEAN[7]} {CLEAN[6]} {CLEAN[5]}\n"
    )
    result, (row,) = cli("reorder", "a.txt"), cli("reorder", "a.txt", "--format", "jsonl").rows
    assert (row["order"][0], row["order"][5], sorted(row["order"][:5])) == (0, 5, [0, 1, 2, 3, 4])
    assert result.stdout.startswith(f"The bridge\n\n1. {CLEAN[0]}\n2. ")
    assert f"{row['score_before']:.3f} before, {row['score_after']:.3f} after" in result.stderr
    assert row["text"].strip() == result.stdout.strip()


def test_no_sentence_leaves_its_paragraph_and_references_stay_whole():
    references = "\n\nWorks Cited\n\nAdler, Ruth. Old Bridges. Lund Press, 2019.\n"
    first, second = (" ".join(CLEAN[n] for n in part) for part in ((0, 9, 1), (8, 2, 7, 3)))
    result = eg.reorder(f"{first}\n\n{second}{references}")
    assert result.score_after > result.score_before
    assert (sorted(result.order[:3]), sorted(result.order[3:])) == ([0, 1, 2], [3, 4, 5, 6])
    assert result.text.endswith(references)


def test_a_folder_gets_a_page_for_each_document_and_nothing_outside_it(cli):
    names = ["Zoë/../../up", "Ann", "ann", "Ann", "..", "x" * 999]
    data = write_records("a.jsonl", [{"id": name, "text": OFF_TOPIC} for name in names])
    assert cli("explain", data, "-o", "reports/").exit_code == 0
    pages = list(Path().rglob("*.html"))
    assert (len(pages), {page.parent.name for page in pages}) == (6, {"reports"})
    assert Path("reports/Ann report.html").read_text(encoding="utf-8").count("<article") == 1
    again = cli("score", "reports/Ann report.html")
    assert (again.exit_code, "a report that explain wrote" in again.stderr) == (1, True)


def test_the_report_names_no_fault_in_a_sound_link():
    report = eg.explain({"sentences": CLEAN[:3]})
    assert min(sentence.link for sentence in report.sentences[1:]) > 0.5
    assert 'class="weak"' not in report.to_html()


def test_sentence_tags_stay_in_place():
    result = eg.reorder(" ".join(f"<t> {CLEAN[n]} </t>" for n in (2, 1, 0)))
    assert result.order != [0, 1, 2]
    assert result.text == " ".join(f"<t> {sentence} </t>" for sentence in result.sentences)


def test_sound_paragraphs_are_left_as_they_are():
    text = f"{' '.join(CLEAN[:3])}\n\n{' '.join(CLEAN[3:6])}"
    assert eg.reorder(CLEAN[:6]).score_after > eg.score(text)
    assert eg.reorder(text).text == text
