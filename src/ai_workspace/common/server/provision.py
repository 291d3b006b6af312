"""Gives each service its own role and schema. Runs before the services at every start, as the Postgres superuser."""

import time
from collections.abc import Mapping

from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.pq import PGconn, Ping
from psycopg.sql import SQL, Identifier, Literal

from ai_workspace.api.errors import SetupError
from ai_workspace.api.operation import DATABASE_SERVICES
from ai_workspace.common.server.database import Connection, connect, role_name
from ai_workspace.common.server.main import run_service
from ai_workspace.common.server.settings import ServiceSettings

# A first start, or the recovery after a power cut, is slow on a small machine.
_POSTGRES_START_SECONDS = 150


class ProvisionSettings(ServiceSettings):
    service = "provision"


def provision(database_url: str, admin_password: str, passwords: Mapping[str, str], backup_password: str) -> None:
    """`passwords` is by service. The administrator is the user in `database_url`, or else postgres."""
    address = conninfo_to_dict(database_url)
    database = str(address["dbname"])
    admin = make_conninfo(database_url, user=address.get("user", "postgres"), password=admin_password)
    with _connect_once_started(make_conninfo(admin, dbname="postgres")) as connection:
        if not connection.execute("SELECT FROM pg_database WHERE datname = %s", [database]).rowcount:
            # The C locale sorts by code point, so an upgrade of the C library cannot corrupt an index.
            create = SQL("CREATE DATABASE {} TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C'")
            connection.execute(create.format(Identifier(database)))
    with connect(admin) as connection, connection.transaction():
        _provision_vectors(connection)
        for service, password in passwords.items():
            _provision_service(connection, role_name(database_url, service), service, password)
        _provision_backup(connection, role_name(database_url, "backup"), backup_password)


def remove(admin_url: str) -> None:
    """Drops a throwaway stack's database and its roles."""
    address = conninfo_to_dict(admin_url)
    with connect(make_conninfo(admin_url, dbname="postgres", user=address.get("user", "postgres"))) as connection:
        connection.execute(SQL("DROP DATABASE IF EXISTS {} WITH (FORCE)").format(Identifier(str(address["dbname"]))))
        roles = connection.execute(
            "SELECT rolname FROM pg_roles WHERE starts_with(rolname, %s)", [role_name(admin_url, "")]
        )
        for role in roles.fetchall():
            connection.execute(SQL("DROP ROLE {}").format(Identifier(role["rolname"])))


def _connect_once_started(conninfo: str) -> Connection:
    """Waits long for Postgres to start, and not for a wrong password to become right."""
    deadline = time.monotonic() + _POSTGRES_START_SECONDS
    while PGconn.ping(conninfo.encode()) != Ping.OK and time.monotonic() < deadline:
        time.sleep(0.2)
    return connect(conninfo, wait_seconds=1)


def _provision_vectors(connection: Connection) -> None:
    available = """SELECT FROM pg_available_extensions
                   WHERE name = 'vector' AND string_to_array(default_version, '.')::int[] >= '{0,8}'"""
    if not connection.execute(available).rowcount:
        raise SetupError(
            "This Postgres lacks pgvector 0.8 or later. Install it there, or stop setting AIW_POSTGRES_URL or "
            "AIW_POSTGRES_IMAGE. Nothing was changed."
        )
    connection.execute("CREATE EXTENSION IF NOT EXISTS vector SCHEMA public")


def _provision_role(connection: Connection, role: str, password: str) -> None:
    if not connection.execute("SELECT FROM pg_roles WHERE rolname = %s", [role]).rowcount:
        connection.execute(SQL("CREATE ROLE {}").format(Identifier(role)))
    hashed = connection.pgconn.encrypt_password(password.encode(), role.encode(), b"scram-sha-256").decode()
    connection.execute(SQL("ALTER ROLE {} LOGIN PASSWORD {}").format(Identifier(role), Literal(hashed)))


def _provision_backup(connection: Connection, role: str, password: str) -> None:
    """It may read every schema, and write nothing."""
    _provision_role(connection, role, password)
    connection.execute(SQL("GRANT pg_read_all_data TO {}").format(Identifier(role)))
    connection.execute(SQL("ALTER ROLE {} SET default_transaction_read_only = on").format(Identifier(role)))


def _provision_service(connection: Connection, role: str, schema: str, password: str) -> None:
    _provision_role(connection, role, password)
    statements = SQL("""
        CREATE SCHEMA IF NOT EXISTS {schema} AUTHORIZATION {role};
        ALTER ROLE {role} SET search_path = {schema}, public;
        -- A search among vectors goes on until enough of them pass its filter.
        ALTER ROLE {role} SET hnsw.iterative_scan = relaxed_order;
        ALTER ROLE {role} SET hnsw.ef_search = 200;
        ALTER ROLE {role} SET timezone = 'UTC';
        ALTER ROLE {role} SET jit = off;
        -- A frozen service must not keep its locks.
        ALTER ROLE {role} SET idle_in_transaction_session_timeout = '60s';
        -- Nor one that the network has lost, which the system would notice after two hours.
        ALTER ROLE {role} SET tcp_keepalives_idle = 10;
        ALTER ROLE {role} SET tcp_keepalives_interval = 3;
        ALTER ROLE {role} SET tcp_keepalives_count = 4;
        ALTER ROLE {role} SET client_connection_check_interval = '5s';
    """)
    connection.execute(statements.format(role=Identifier(role), schema=Identifier(schema)))


def _start(settings: ProvisionSettings) -> None:
    passwords = {service: settings.secret(f"{service}_database_password") for service in DATABASE_SERVICES}
    provision(settings.database_url, settings.secret("admin_password"), passwords, settings.secret("backup_password"))


if __name__ == "__main__":
    run_service(ProvisionSettings, _start)
