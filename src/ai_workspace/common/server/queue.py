"""The Celery application. Redis only carries ids: what is queued, running or done is kept in Postgres."""

from urllib.parse import quote, urlsplit

from celery import Celery

from ai_workspace.common.server.settings import ServiceSettings

# The tasks wait, or hand their work to child processes, so threads are enough.
WORKER_OPTIONS = {"pool_cls": "threads", "without_gossip": True, "without_mingle": True, "heartbeat_interval": 30}


def broker_url(settings: ServiceSettings) -> str:
    """The broker's address with its password, which stays out of the environment and the command line."""
    parts = urlsplit(settings.broker_url)
    password = quote(settings.secret("redis_password"), safe="")
    if not password:
        return settings.broker_url
    user, _, host = parts.netloc.rpartition("@")
    return parts._replace(netloc=f"{user}:{password}@{host}").geturl()


def create_celery(settings: ServiceSettings, queue: str) -> Celery:
    celery = Celery(settings.service, broker=broker_url(settings))
    celery.conf.update(
        task_default_queue=queue,
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        broker_transport_options={
            "socket_connect_timeout": 2,
            "socket_timeout": 10,
            "socket_keepalive": True,
            # How long a worker waits in Redis before it asks again. A task ends the wait at once.
            "polling_interval": None if settings.service == "flower" else 8,
            # Stacks that share a Redis must not take each other's tasks.
            "global_keyprefix": f"{urlsplit(settings.database_url).path.lstrip('/')}:",
        },
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        worker_prefetch_multiplier=0,
        worker_send_task_events=True,
    )
    return celery
