"""English abbreviations, lower-case and without their last stop, by how they behave."""

import re

# These point at what follows, so they do not end a sentence.
LEADING = frozenset(
    """mr mrs ms messrs mme mlle dr drs prof rev fr hon pres gov sen rep reps sens gen col maj capt
    lt sgt cpl pvt adm cmdr brig supt det insp mt mts ft v vs cf viz e.g i.e eg ie approx esp incl
    """.split()
)
# Those of them that are also words, names or units when they have no capital.
LEADING_IF_CAPITALISED = frozenset("ms rev gov sen rep reps gen col hon brig ft fr".split())

# Abbreviations before a number, and ordinary words or names anywhere else.
BEFORE_NUMBER = frozenset(
    """no nos fig figs tab art sec sect ch chap vol vols pp para op ref refs eq eqs ca est ed ext
    tel pt jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues wed thu thurs fri sat sun
    rs min max""".split()
)

# These end a sentence when a capital follows.
TRAILING = frozenset(
    """etc a.m p.m b.c lb lbs oz sq hr hrs yr yrs sp spp ibid misc avg tsp tbsp pl lit feat
    pop pron trans transl eds qt pct""".split()
)

# These stand inside names, so they end a sentence only before a word that often opens one.
IN_NAMES = frozenset(
    """st ste jr sr esq inc ltd co corp bros dept univ assn ave blvd rd hwy al ph.d calif fla ariz
    colo conn mich minn okla tenn wis ont govt""".split()
)

DOTTED = re.compile(r"(?:[^\W\d_]\.)*[^\W\d_]")  # an initial, or U.S

SENTENCE_OPENERS = frozenset(
    """a an the this that these those there here it its he she his her they their we our i my you
    your but and or so yet however meanwhile moreover instead then thus still also in on at for as
    by from with to after before during since while when where what why how who if although though
    because despite some many most both all each no not one other such now today later according
    is are do does did mr mrs dr""".split()
)
