"""CoNLL-U: one document per `# newdoc`, with `Entity=` coreference where there is any."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from entitygrid.document import MOST_CHARACTERS, Document, EntityType, Sentence, Word
from entitygrid.errors import InputError
from entitygrid.readers.encoding import check_line

_COLUMNS = 10
_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:[\s_]+id\s*=\s*(.*)|\b)")
_NEW_PARAGRAPH = re.compile(r"#\s*newpar\b")
_HEADING = re.compile(r"#\s*newpar_block\s*=\s*head\b")
_ID = re.compile(r"([0-9]{1,6})(?:([-.])([0-9]{1,6}))?")
_BRACKET = re.compile(r"\((?P<opens>[^()]+)(?P<also_closes>\))?|(?P<closes>[^()]+)\)")
_ENTITY_TYPES = {
    "person": EntityType.PERSON,
    "place": EntityType.LOCATION,
    "organization": EntityType.ORGANISATION,
    "time": EntityType.DATE,
}

_Lines = list[tuple[int, str]]


def read_conllu(lines: Iterable[str], name: str) -> Iterator[Document | InputError]:
    """Yield each document; one with a faulty line gives an error and spoils no other."""
    builder = _Builder(name, name)
    for blank, block in groupby(enumerate(lines, 1), key=lambda line: not line[1].strip()):
        if blank:
            continue
        sentence = [(number, line.strip("\r\n")) for number, line in block]
        for number, line in sentence:
            if opening := _NEW_DOCUMENT.match(line):
                if builder.sentences or builder.error or builder.id != name:
                    yield builder.finish()
                builder = _Builder((opening[1] or "").strip() or f"{name}:{number}", name)
        builder.add(sentence)
    yield builder.finish()


class _Builder:
    def __init__(self, document_id: str, source: str) -> None:
        self.id, self.source = document_id, source
        self.error: InputError | None = None
        self.pieces: list[str] = []
        self.length = 0
        self.sentences: list[Sentence] = []
        self.parse: list[list[Word]] = []
        self.chains: dict[str, int] = {}

    def finish(self) -> Document | InputError:
        return self.error or Document(
            self.id, "".join(self.pieces), self.sentences, parse=self.parse
        )

    def add(self, lines: _Lines) -> None:
        rows = [(number, line) for number, line in lines if not line.startswith("#")]
        if self.error or not rows:
            return
        opens = not self.sentences or any(_NEW_PARAGRAPH.match(line) for _, line in lines)
        if self.sentences:
            self._write("\n\n" if opens else " ")
        start = self.length
        try:
            self.parse.append(self._read_words(rows))
        except InputError as error:
            self.error = error
        heading = any(_HEADING.match(line) for _, line in lines)
        self.sentences.append(Sentence(start, self.length, heading, opens))

    def _write(self, piece: str) -> None:
        self.pieces.append(piece)
        self.length += len(piece)

    def _fault(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.source}:{line}: {cause}")

    def _read_words(self, rows: _Lines) -> list[Word]:
        words: list[Word] = []
        brackets: list[str] = []
        token_until, token_start, token_text, space = 0, 0, "", ""
        for line, row in rows:
            try:
                check_line(row)
            except InputError as error:
                raise self._fault(line, str(error)) from None
            fields = row.split("\t")
            if len(fields) != _COLUMNS:
                raise self._fault(
                    line, f"expected {_COLUMNS} tab-separated columns, found {len(fields)}"
                )
            word_id, form, lemma, pos, tag, features, head, relation, _, misc = fields
            numbering = _ID.fullmatch(word_id)
            if numbering and numbering[2] == ".":  # an empty node of the enhanced graph
                continue
            if not numbering or int(numbering[1]) != len(words) + 1:
                raise self._fault(
                    line, f"expected word {len(words) + 1}, found the ID {word_id[:20]!r}"
                )
            if self.length + len(form) + 1 > MOST_CHARACTERS:
                raise self._fault(line, f"over {MOST_CHARACTERS:,} characters; add # newdoc lines")
            notes = dict(note.partition("=")[::2] for note in misc.split("|"))
            if len(words) >= token_until:  # the line starts a token, which may hold several words
                self._write(space)
                token_until, token_start, token_text = (
                    int(numbering[3] or word_id),
                    self.length,
                    form,
                )
                self._write(form)
                space = "" if notes.get("SpaceAfter") == "No" else " "
                if numbering[2]:
                    continue
            if not head.isdecimal() or len(head) > 6 or relation == "_" or pos == "_":
                raise self._fault(line, "the word has no UPOS, HEAD or DEPREL; give parsed CoNLL-U")
            # "del" holds "de" and "el", and a word that is not spelt out spans its whole token.
            start = token_start + max(0, token_text.find(form))
            end = start + len(form if form in token_text else token_text)
            lemma = "" if lemma == "_" else lemma
            words.append(Word(form, lemma, pos, tag, features, int(head) - 1, relation, start, end))
            brackets.append(notes.get("Entity", ""))
        if any(word.head >= len(words) for word in words):
            raise self._fault(rows[0][0], "a HEAD points outside its sentence")
        self._mark_entities(words, brackets)
        return words

    def _mark_entities(self, words: list[Word], brackets: list[str]) -> None:
        """Give each mention's head its chain, and the names in it their type."""
        spans = sorted(_entity_spans(brackets), key=lambda span: -len(span[2]))
        for chain, type_name, span in spans:  # inner mentions come last, and win
            head = next((index for index in span if words[index].head not in span), span[0])
            words[head] = words[head]._replace(
                chain=self.chains.setdefault(chain, len(self.chains))
            )
            if words[head].pos == "PROPN":
                entity_type = _ENTITY_TYPES.get(type_name, EntityType.NONE)
                for index in span:
                    if words[index].pos == "PROPN":
                        words[index] = words[index]._replace(entity_type=entity_type)


def _entity_spans(brackets: list[str]) -> Iterator[tuple[str, str, range]]:
    """Yield the chain, type and words of each mention written in CorefUD's bracket notation."""
    still_open: dict[str, list[tuple[str, int]]] = {}
    for index, notation in enumerate(brackets):
        for bracket in _BRACKET.finditer(notation):
            chain, _, details = str(bracket["opens"] or bracket["closes"]).partition("-")
            type_name = details.partition("-")[0]
            if type_name.isdecimal() and chain.isalpha():  # older GUM writes person-1
                chain, type_name = type_name, chain
            chain = chain.partition("[")[0]  # e5[1/2] is a part of a discontinuous mention
            if bracket["opens"]:
                still_open.setdefault(chain, []).append((type_name, index))
            if (bracket["closes"] or bracket["also_closes"]) and still_open.get(chain):
                type_name, first = still_open[chain].pop()
                yield chain, type_name, range(first, index + 1)
