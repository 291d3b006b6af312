"""The one error shape that every route, tool and command gives."""

from collections.abc import Mapping
from typing import Any, ClassVar

from ai_workspace.api.causes import code_of


class HubError(Exception):
    """A failure that a caller can act on. The message says what to do next and never repeats a rejected value."""

    code: str = "internal_error"
    http_status: int = 500
    retryable: bool = False
    # It is another service's answer.
    is_relayed = False
    _by_code: ClassVar[dict[str, type["HubError"]]] = {}

    def __init_subclass__(cls) -> None:
        HubError._by_code.setdefault(cls.code, cls)

    def __init__(self, message: str, *, field: str | None = None, **details: Any) -> None:
        super().__init__(message)
        self.message = message
        self.field = field
        self.details = details
        if cause := code_of(message):
            details["cause"] = cause

    @property
    def with_field(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message

    def body(self) -> dict[str, Any]:
        field = {"field": self.field} if self.field else {}
        return {
            "ok": False,
            "code": self.code,
            **field,
            "message": self.message,
            "retryable": self.retryable,
            **self.details,
        }

    @staticmethod
    def from_body(body: Mapping[str, Any], http_status: int) -> "HubError":
        """Rebuilds the error that another service answered with, whether or not its class is known here."""
        details = {key: value for key, value in body.items() if key not in ("ok", "code", "message", "retryable")}
        error = HubError._by_code.get(body["code"], HubError)(body["message"], **details)
        error.code, error.http_status, error.retryable = body["code"], http_status, body.get("retryable", False)
        error.is_relayed = True
        return error


class InvalidRequest(HubError):
    code, http_status = "invalid_request", 422


class SensitiveContent(HubError):
    code, http_status = "sensitive_content", 422


class Unauthorized(HubError):
    code, http_status = "unauthorized", 401


class NotAllowed(HubError):
    code, http_status = "not_allowed", 403


class NotFound(HubError):
    code, http_status = "not_found", 404


class Conflict(HubError):
    code, http_status = "conflict", 409


class TooLarge(HubError):
    code, http_status = "too_large", 413


class Unavailable(HubError):
    code, http_status, retryable = "unavailable", 503, True

    @classmethod
    def service(cls, name: str) -> "Unavailable":
        return cls(f"The {name} service is not answering. Try again shortly; workspace_health shows what is down.")


class SetupError(HubError):
    """Something about the machine or the settings stops a program from starting."""

    code = "setup_error"
