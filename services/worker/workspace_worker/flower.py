"""Flower, read-only and behind a generated password that only the gateway knows."""

import os

from ai_workspace.common.server.main import run_service
from ai_workspace.common.server.queue import create_celery
from ai_workspace.common.server.settings import ServiceSettings


class FlowerSettings(ServiceSettings):
    service = "flower"


def start(settings: FlowerSettings) -> None:
    os.environ.update(
        FLOWER_ADDRESS=settings.listen_host,
        FLOWER_PORT=str(settings.listen_port),
        FLOWER_URL_PREFIX="flower",
        FLOWER_BASIC_AUTH=f"owner:{settings.secret('flower_password')}",
        FLOWER_READ_ONLY="true",
        # The workers send events unasked, and Flower would ask them every five seconds.
        FLOWER_ENABLE_EVENTS="false",
        FLOWER_MAX_TASKS="2000",
        FLOWER_PURGE_OFFLINE_WORKERS="3600",
    )
    create_celery(settings, queue="worker").start(["--quiet", "flower"])


if __name__ == "__main__":
    run_service(FlowerSettings, start)
