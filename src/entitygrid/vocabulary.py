"""The English words that the tagger knows, which other layers use as a dictionary."""

from functools import cache
from pathlib import Path

SHIPPED_TAGGER = Path(__file__).parent / "annotate" / "weights"
VOCABULARY_FILE = "vocabulary.txt"


@cache
def load_vocabulary(folder: Path = SHIPPED_TAGGER) -> dict[str, int]:
    """Each known word's row in the tagger's network, from 1, commonest first."""
    words = (folder / VOCABULARY_FILE).read_text(encoding="utf-8").split()
    return dict(zip(words, range(1, len(words) + 1), strict=True))
