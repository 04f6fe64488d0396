"""Write a structured document's blocks as plain text that splits into the same blocks again."""

import re

_STOP = re.compile(r"[.!?…:][\"'”’)\]]*$")
_SENTENCE_END = re.compile(r"[^\W_]{2}[)\"'”’]*[.!?…][\"'”’)\]]*(?:\s|$)")
_FEWEST_WORDS = 4


def heading(text: str) -> str:
    """A heading. One that ends like a sentence needs a marker to be known as a heading."""
    text = " ".join(text.split())
    return f"# {text}" if _STOP.search(text) else text


def is_prose(text: str) -> bool:
    """Whether a table's cell or an indented block holds sentences, rather than data or code."""
    words = text.split()
    plain = sum(word.strip(".,;:!?\"'“”‘’()").replace("-", "").isalpha() for word in words)
    return plain >= max(_FEWEST_WORDS, 0.7 * len(words)) and bool(_SENTENCE_END.search(text))
