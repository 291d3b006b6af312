"""What all requests and replies have in common, and how a validation failure becomes our error."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from operator import not_
from typing import Annotated, Any, ClassVar, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    ValidationError,
    model_validator,
)
from pydantic.alias_generators import to_snake
from pydantic_core import CoreSchema, core_schema

from ai_workspace.api.causes import Cause, code_of
from ai_workspace.api.errors import InvalidRequest

ModelT = TypeVar("ModelT", bound=BaseModel)

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_ADVICE = {
    "missing": "Add this field: it is required.",
    "extra_forbidden": "Remove this field: it is not one of the inputs.",
    "json_invalid": "Send valid JSON, encoded as UTF-8.",
    "model_type": "Send a JSON object.",
    "model_attributes_type": "Send a JSON object.",
    "list_type": "Send a list.",
    "string_type": "Send a string.",
    "bool_type": "Send true or false.",
    "string_unicode": "Send valid Unicode text.",
    "string_too_short": "Do not leave this empty.",
    "string_too_long": "Shorten this to at most {max_length} characters.",
    "too_long": "Send at most {max_length} items in one call.",
    "literal_error": "Use {expected}.",
    "value_error": "{error}",
}


class Request(BaseModel):
    """A closed set of inputs. Models often fill the ones they do not need with null or "", which count as absent."""

    model_config = ConfigDict(extra="forbid")

    # Inputs that callers invent, and the one that they meant.
    likely_meant: ClassVar[Mapping[str, str]] = {}

    @model_validator(mode="before")
    @classmethod
    def _drop_unfilled(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        optional = {field.alias or name for name, field in cls.model_fields.items() if not field.is_required()}
        cls._refuse_near_names(data)
        return {name: value for name, value in data.items() if name not in optional or value not in (None, "")}

    @classmethod
    def _refuse_near_names(cls, data: Mapping[Any, Any]) -> None:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for name in data:
            if name in known or not re.fullmatch(r"[\w -]{1,64}", str(name), re.ASCII):
                continue
            near = get_close_matches(str(name).lower(), known, n=1, cutoff=0.7)
            if meant := cls.likely_meant.get(to_snake(name)) or next(iter(near), None):
                raise InvalidRequest(f"This is not one of the inputs. Did you mean {meant}?", field=name)


class Reply(BaseModel):
    ok: Literal[True] = True


class ErrorReply(BaseModel):
    """The body of every failure."""

    ok: Literal[False] = False
    code: str
    field: str | None = Field(None, description="The input at fault, such as memory.topic.")
    message: str
    retryable: bool


def _storable(value: Any) -> Any:
    if isinstance(value, str) and _UNSTORABLE.search(value):
        raise ValueError("Remove the NUL character or unpaired surrogate from this text.")
    return value


@dataclass(frozen=True)
class Matching:
    """Annotates a string of a fixed form, which is refused with `advice` in place of a regular expression."""

    pattern: str
    advice: str

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self._check, handler(source))

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return handler(schema) | {"pattern": f"^{self.pattern}$"}

    def _check(self, value: str) -> str:
        if not re.fullmatch(self.pattern, value):
            raise ValueError(self.advice)
        return value


def _not_blank(value: str) -> str:
    if not value.strip():
        raise ValueError(Cause.BLANK)
    return value


Storable = BeforeValidator(_storable)
NotBlank = AfterValidator(_not_blank)
Id = Annotated[str, Matching("[A-Za-z0-9_-]{1,64}", "Use an id exactly as this server gave it.")]
CauseCode = Annotated[str, Field(exclude_if=not_, description="A code for the message, where it has one.")]
QueryText = Annotated[str, Field(max_length=2000), Storable, NotBlank]


def invalid_request(errors: Sequence[Mapping[str, Any]], *, skip: int = 0) -> InvalidRequest:
    """Words the first of pydantic's errors. `skip` drops leading parts of its location, such as "body"."""
    # A misspelt input is both missing and extra; naming the missing one tells the caller the right spelling.
    error = min(errors, key=lambda each: each["type"] == "extra_forbidden")
    advice = _ADVICE.get(error["type"])
    message = advice.format(**error.get("ctx", {})) if advice else f"{error['msg']}."
    location = () if error["type"] == "json_invalid" else error["loc"][skip:]
    if isinstance(error.get("input"), bytes):
        message = "Send JSON, with the header Content-Type: application/json."
    cause = {"cause": code} if (code := code_of(message)) else {}
    if positions := [part for part in location if isinstance(part, int)]:
        message = f"Item {positions[-1] + 1}: {message}"
    field = ".".join(_UNSTORABLE.sub("?", part)[:64] for part in location if isinstance(part, str))
    limit = {"max_characters": error["ctx"]["max_length"]} if error["type"] == "string_too_long" else {}
    return InvalidRequest(message, field=field or "body", **limit, **cause)


def parse(model: type[ModelT], data: Any) -> ModelT:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise invalid_request(error.errors()) from None


def compact_json(value: Any) -> str:
    """The form in which replies are sent and their budgets are counted."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
