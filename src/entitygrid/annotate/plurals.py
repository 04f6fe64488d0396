"""The singular of an English plural noun."""

from collections.abc import Mapping

_IRREGULAR = dict(
    pair.split(":")
    for pair in """
    people:person feet:foot teeth:tooth geese:goose mice:mouse lice:louse oxen:ox dice:die
    brethren:brother lives:life leaves:leaf calves:calf halves:half loaves:loaf elves:elf
    selves:self thieves:thief hooves:hoof scarves:scarf dwarves:dwarf wharves:wharf sheaves:sheaf
    criteria:criterion phenomena:phenomenon automata:automaton mitochondria:mitochondrion
    ganglia:ganglion taxa:taxon media:medium bacteria:bacterium strata:stratum spectra:spectrum
    curricula:curriculum millennia:millennium memoranda:memorandum symposia:symposium ova:ovum
    maxima:maximum minima:minimum quanta:quantum sera:serum phyla:phylum genera:genus
    corpora:corpus stimuli:stimulus fungi:fungus nuclei:nucleus radii:radius alumni:alumnus
    cacti:cactus loci:locus foci:focus syllabi:syllabus bacilli:bacillus termini:terminus
    indices:index matrices:matrix vertices:vertex appendices:appendix helices:helix
    vortices:vortex cortices:cortex axes:axis quizzes:quiz buses:bus busses:bus gases:gas
    uses:use foxes:fox boxes:box taxes:tax sexes:sex ashes:ash egos:ego plateaux:plateau
    theses:thesis aches:ache
    """.split()
)
_ENDINGS = {
    "children": "child",
    "wives": "wife",
    "knives": "knife",
    "wolves": "wolf",
    "shelves": "shelf",
    "men": "man",
    "ae": "a",
}
_ENDING_KEYS = tuple(_ENDINGS)
_SAME_IN_BOTH = frozenset(
    """series species means news headquarters barracks crossroads clothes politics economics physics
    mathematics ethics athletics genetics linguistics thanks scissors trousers jeans pants odds
    outskirts corps chassis philippines netherlands wales diabetes measles abdomen specimen omen
    regimen yemen""".split()
)
_SHORTEST_STEM = 3


def is_irregular_plural(word: str) -> bool:
    """Whether a lower-case noun is a plural that its ending does not show, as "geese" is."""
    return word in _IRREGULAR and not word.endswith("s")


def singular(plural: str, ranks: Mapping[str, int]) -> str:
    """Undo the plural ending of a lower-case noun.

    Spelling cannot tell "movies" from "cities" or "horses" from "lenses", so the commonest
    candidate in `ranks` (a word's place in a frequency list) wins, or else the first.
    """
    if plural in _IRREGULAR:
        return _IRREGULAR[plural]
    if plural in _SAME_IN_BOTH:
        return plural
    if plural.endswith(_ENDING_KEYS):
        ending = next(filter(plural.endswith, _ENDING_KEYS))
        return plural.removesuffix(ending) + _ENDINGS[ending]
    if not plural.endswith("s") or plural.endswith("ss") or len(plural) < _SHORTEST_STEM:
        return plural
    without_s, without_es = plural[:-1], plural[:-2]
    if not plural.endswith("es") or len(without_es) < _SHORTEST_STEM:
        # "campus" taken for a plural must not become "campu".
        return plural if plural.endswith(("us", "is")) and without_s not in ranks else without_s
    if plural.endswith("ies"):
        candidates = [plural[:-3] + "y", without_s]
    elif plural.endswith(("sses", "shes", "ches", "xes", "oes")):
        candidates = [without_es, without_s]
    elif plural.endswith(("ses", "zes")):
        candidates = [without_s, without_es, without_es + "is"]
    else:
        return without_s
    return min(candidates, key=lambda word: ranks.get(word, len(ranks) + 1))
