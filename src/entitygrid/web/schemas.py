"""The JSON API's requests and responses."""

from pydantic import BaseModel, ConfigDict, Field


class Text(BaseModel):
    """One document: its text, or its sentences."""

    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={"examples": [{"text": "A dam holds a lake. The lake feeds a mill."}]},
    )

    id: str = "text"
    text: str | None = None
    title: str | None = None
    sentences: list[str] | None = Field(None, description="Kept exactly as split.")
    model: str | None = Field(None, description="A built-in model's spec; never a folder.")


class Score(BaseModel):
    """A score, or null with the reason in `note`."""

    id: str
    model: str
    n_sentences: int
    score: float | None
    note: str | None


class Grid(BaseModel):
    """`grid` has a string for each entity, with one of `SOX-` for each sentence."""

    id: str
    sentences: list[str]
    n_sentences: int
    entities: list[str]
    grid: list[str]
    entity_features: dict[str, list[int]]


class Link(BaseModel):
    """A sentence, and how surely it follows on."""

    text: str
    start: int
    end: int
    link: float | None
    flagged: bool
    reasons: list[str]


class Explanation(BaseModel):
    """`weakest` numbers sentences from 1, worst link first."""

    id: str
    score: float | None
    note: str | None
    sentences: list[Link]
    weakest: list[int]


class Reordering(BaseModel):
    """`order` numbers the given sentences from 0."""

    id: str
    order: list[int]
    score_before: float | None
    score_after: float | None
    note: str | None
    sentences: list[str]
    text: str
