"""English nouns for people, which "he" and "she" can stand for and "it" cannot."""

MALE = frozenset(
    """man boy father dad son brother husband uncle nephew grandfather grandson king prince duke
    lord emperor sir mr gentleman guy monk priest pope bishop boyfriend groom earl baron
    papa""".split()
)
FEMALE = frozenset(
    """woman girl mother mom mum daughter sister wife aunt niece grandmother granddaughter queen
    princess duchess lady empress madam mrs ms miss nun girlfriend bride widow actress waitress
    goddess maid witch mama""".split()
)
_EITHER = frozenset(
    """person child baby kid parent friend cousin partner neighbour neighbor stranger adult teenager
    student pupil teacher professor scholar author writer poet editor reporter reader speaker critic
    actor singer dancer painter composer director producer player athlete coach captain pilot driver
    passenger sailor soldier officer general colonel sergeant commander guard detective doctor dr
    nurse surgeon patient engineer architect researcher expert analyst lawyer attorney judge witness
    defendant plaintiff prosecutor victim suspect prisoner thief president minister senator governor
    mayor secretary ambassador official candidate leader member chief boss manager executive owner
    founder employee worker colleague assistant clerk servant agent customer client buyer seller
    user visitor guest host tenant landlord resident citizen farmer gardener baker cook chef builder
    carpenter mason plumber caretaker keeper hunter merchant banker traveller traveler hero
    philosopher photographer designer inventor volunteer mechanic waiter""".split()
)
_ENDINGS = ("man", "ist", "cian", "rian", "keeper", "maker", "person")
_SHORTEST_DERIVED = 6  # "list" and "mist" are not people


def names_a_person(noun: str) -> bool:
    """Whether a lower-case singular noun usually names a person."""
    listed = noun in _EITHER or noun in MALE or noun in FEMALE
    return listed or (len(noun) >= _SHORTEST_DERIVED and noun.endswith(_ENDINGS))
