"""How a service's process starts."""

import logging
import sys
from collections.abc import Callable
from typing import TypeVar

from ai_workspace.api.errors import SetupError
from ai_workspace.common.server.logs import configure_logs
from ai_workspace.common.server.settings import ServiceSettings

SettingsT = TypeVar("SettingsT", bound=ServiceSettings)

log = logging.getLogger(__name__)


def run_service(settings_type: type[SettingsT], start: Callable[[SettingsT], object]) -> None:
    """Calls `start` with the settings. A start-up fault ends the process with one line that says how to fix it."""
    configure_logs(settings_type.service)
    try:
        start(settings_type.load())
    except SetupError as error:
        log.error(error.message)
        sys.exit(1)
