"""The embedder's internal API, and how far search by meaning has come."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from ai_workspace.api.base import Reply, Request

# Change it whenever a text would get another vector. Stored vectors are then made again.
MODEL = "granite-97m-multilingual-r2.1"
MAX_CHARACTERS = 4000
MAX_TEXTS = 16

Vector = list[float]
Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]
# Background work is done in this order.
Lane = Literal["memory", "documents", "chats"]


class EmbedQuery(Request):
    text: Text
    frame: str = Field("{}", max_length=100, description="A sentence to put the text in, at the braces.")


class EmbedNow(Request):
    texts: list[Text] = Field(max_length=MAX_TEXTS)


class EmbedLater(EmbedNow):
    lane: Lane


class Vectors(Reply):
    vectors: list[Vector | None] = Field(description="Of length 1, so that a dot product is a cosine.")


class MeaningProgress(BaseModel):
    state: Literal["on", "off", "unavailable"]
    ready: int = Field(description="Distinct texts that can be found by meaning.")
    waiting: int = Field(description="Texts that are found only by their words so far.")


class Backlog(Reply):
    """What is left of the work that was queued up to a mark."""

    state: Literal["on", "off", "unavailable"]
    mark: int
    waiting: int
