import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import CASES

from entitygrid.annotate.sentences import split_sentences


def texts(text):
    return [text[sentence.start : sentence.end] for sentence in split_sentences(text)]


@pytest.mark.parametrize(
    "marked",  # | stands for the space between two sentences
    [
        "Prof. Adler met Mr. J. A. Lund in St. Louis.|They talked.",
        "She joined the U.S. Navy in 1990.|She left the U.S.|Her son stayed.",
        "It works, e.g. The Times says so.|See Fig. 3 and p. 12.|I said no.|Nobody heard.",
        "We open at 9 a.m. Monday and close at 5 p.m.|Staff leave later.",
        "Acme Inc. makes glue.|He left Acme Inc.|The firm shrank.",
        "The dose was 3.5 mg.|40 patients took it.",
        "E. coli grows fast.|It needs vitamin B.|The lab has none.",
        '"Who is it?" she asked.|"Run!" Tom shouted.|"Stop."|Nobody did.',
        "Really?!|Yes.|Well... maybe not…|Who knows?",
        "It rained (a lot).|(The roof held.)|We slept.[3]|Morning came.",
        "Visit example.org/a.b.|Then write.",
        "the mayor met dr. lund in the u.s. capital.|they talked.|was it late?|no.",
        "the mayor left .|mr. lund said , `` stay . ''|she did .",
        "THE GATE IS SHUT.|DO NOT ENTER.|ASK DR. LUND.",
        "The parcel arrived.|it was wet.",
        "Do this.|1. Mix the dough.|2. Bake it.",
        "I like it.|my dog does too.|cats ran off.",
        "It broke.[1, 2]|It fell.[citation needed]|It sank.¹|It rusted.3,4|It went.",
        "The phone sold well.|iPhones did too.",
        "It takes an io.Reader or a strings.Builder here.|Her Ph.D was on it.|Ask prof.Lund now.",
    ],
)
def test_stops(marked):
    assert texts(marked.replace("|", " ")) == marked.split("|")


@pytest.mark.parametrize(
    "marked",  # | stands for a line break between two sentences
    [
        "A short heading|The first paragraph follows its heading at once, with no blank line.",
        "# Results|the rest of a Markdown file",
        "Bring these:|- a torch|- two maps|* a coat",
        "Steps|1) mix the dough|2) bake it in an oven that\n   is very hot|(a) wait",
        "A. The dog ran.|B. Dogs sit.|I. The Beginning|> 1. Quoted.",
        "Hi Tom,|The report is late, and I am sorry that you had to wait for it so long.",
        "Things to think of|The firm makes dams, and it has made them for a very long time now.",
        "The report went to the owners of the dam, and then it went on to the\n\fmanagers.",
        "Apples|Pears|Plums",
        "The committee set up last year met late in the spring with\nLund and the mayor of\nOslo.",
        "The committee was set up by the town council in the spring of\n1990.|It met once.",
        "It had been a very long and a very dry summer in the hills\n- too dry, the farmers said.",
        f"A paragraph {'that goes on ' * 20}with no stop|Another paragraph.",
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_line_breaks(marked, newline):
    marked = marked.replace("\n", newline)
    assert texts(marked.replace("|", newline)) == marked.split("|")


@pytest.mark.parametrize("case", ["clean-a", "abbreviations-a", "addresses-a", "noun-forms-a"])
@pytest.mark.parametrize("recase", [str, str.lower, str.upper])
def test_wrapping_at_any_width_changes_no_sentence(case, recase):
    text = recase(CASES[case]["text"])
    for width in range(30, 120):
        wrapped = textwrap.fill(text, width, break_long_words=False)
        assert [" ".join(sentence.split()) for sentence in texts(wrapped)] == texts(text), width


def test_headings_and_paragraphs_are_marked():
    text = "The Dam\n=======\n\nIt held. It holds.\nA new line is a paragraph.\n\n- an item\n## End"
    assert [(s.heading, s.opens_paragraph) for s in split_sentences(text)] == [
        (True, True),
        (False, True),
        (False, False),
        (False, True),
        (False, True),
        (True, True),
    ]


@given(
    st.lists(st.sampled_from([*".!?\"')-*#\n\r\t  …\u00a0", "Dr", "a", "The", "1", "é"])).map(
        "".join
    )
)
def test_sentences_are_in_order_and_lose_no_word(text):
    sentences = split_sentences(text)
    offsets = [offset for sentence in sentences for offset in sentence[:2]]
    assert offsets == sorted(offsets)
    assert all(found == found.strip() and any(map(str.isalnum, found)) for found in texts(text))
    assert list(filter(str.isalnum, "".join(texts(text)))) == list(filter(str.isalnum, text))


def test_a_forgotten_space_after_a_stop_still_ends_the_sentence():
    sentences = ["Phones help in school.", "Pupils like it.", "The staff do too!", "I agree."]
    assert texts("".join(sentences)) == sentences
    assert texts("It held. It fell.They left.") == ["It held.", "It fell.", "They left."]


@pytest.mark.parametrize("form", ["<t> {} </t> <t> {} </t>", "{}<n>{}", "<s>{}<q>{}</s><pad><pad>"])
def test_the_tags_of_summarisers_are_no_part_of_a_sentence(form):
    for sentences in (["the dam held .", "the mill fell ."], ["it held", "say <n> words"]):
        assert texts(form.format(*sentences)) == sentences


ESSAY = "Phones in School\n\nPhones help pupils. They find words fast."
CITATIONS = (
    "Adler, Ruth. Phones and the Mind. Lund Press, 2019.\n\n"
    "Berg, T. (2020). Why pupils look away from the board in the last hour of the day. Journal of Schools, 12(3), 45-67.\n\n"
    "“Screen Time.” Valley Post, example.org/screen"
)


@pytest.mark.parametrize(
    "around",
    [
        "Ann Lee\nMrs. Berg\nEnglish 9\n12 March 2026\n{}",
        "Ann Lee\n\nClass 9B\n\n{}",
        "Name: Ann Lee\nDate: 3/12/26\n\n{}",
        "By Ann Lee\n\nThursday, March 12th, 2026\n\n{}",
        "{}\n\nWorks Cited\n\n" + CITATIONS,
        "{}\n\n## References:\n" + CITATIONS.replace("\n\n", "\n- "),
    ],
)
def test_a_byline_and_references_are_left_out(around):
    assert texts(around.format(ESSAY)) == texts(ESSAY)


@pytest.mark.parametrize(
    "text",
    [
        f"Essays\n\n{ESSAY}",
        "12 March 2026\n\nIt rained all day.",
        f"{ESSAY}\n\n12 March 2026\n\nThey were banned.",
        f"{ESSAY}\n\nSources\n\nThe main source is a diary that Adler kept in 2019.",
        f"{ESSAY}\n\nSources\n\nThe Nile rises in Uganda.\n\nUses\n\nOn May 3, 2020, Egypt met Sudan.",
        "She asked what he had.\nSources.\nAdler, Ruth. That was all.",
        "Student: why is it so\n\nTeacher: because of the tide\n\nStudent: and then",
        "Roses are red\nMiss you still\nAll day long",
        f"Our Budget\n\nYear 1\n\n{ESSAY}",
        f"Release notes\n\n1.2.10\n\n{ESSAY}",
        f"# Diary\n\n## 12 March 2026\n\n{ESSAY}",
    ],
)
def test_headings_and_prose_are_never_taken_for_a_byline_or_references(text):
    assert " ".join(texts(text)).split() == text.split()


def test_references_are_found_under_a_full_line():
    prose = "Phones help pupils in class, because the pupils can look up the words\nthat they do not know, and the dates that they do not remember, at once."
    assert texts(f"{prose}\nWorks Cited\n{CITATIONS}") == [prose]


def test_prose_after_the_references_is_kept():
    later = "The appendix lists the questions that we asked."
    assert texts(f"{ESSAY}\n\nBibliography\n\n{CITATIONS}\n\n{later}") == [*texts(ESSAY), later]
