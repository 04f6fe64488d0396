"""The words that mark a dummy "it" in "it rained" and "it had just started to snow"."""

WEATHER_VERBS = frozenset(
    stem + ending
    for stem in ("rain", "snow", "hail", "drizzle", "drizzl", "thunder", "sleet")
    for ending in ("", "s", "ed", "ing")
)
# What may stand between the subject and its verb.
FILLERS = frozenset(
    """'s 'd 'll is was has had been be does did will wo would may might must could should not n't
    never always often seldom rarely usually still just also soon then only going to began begins
    begun started starts stopped stops kept keeps continued continues""".split()
)
