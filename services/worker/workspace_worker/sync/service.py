"""Binding a remote, and the publication state."""

from contextlib import suppress

from ai_workspace.api.errors import HubError, InvalidRequest, SetupError, Unavailable
from ai_workspace.api.sync import BindRemote, PublicationState, SyncStatus
from ai_workspace.common.server.database import Connection
from workspace_worker.alerts import service as alerts
from workspace_worker.peers import memory_client
from workspace_worker.settings import WorkerSettings
from workspace_worker.sync import github, store
from workspace_worker.sync.credentials import Credentials, Token
from workspace_worker.sync.exchange import NOT_CONFIGURED, remove_clones
from workspace_worker.sync.git import Git, locked
from workspace_worker.sync.remote import github_address, read_remote
from workspace_worker.sync.repository import Repository
from workspace_worker.sync.store import Binding

# GitHub and GitLab take any user name with a token.
_DEFAULT_USERNAME = "x-access-token"


def bind(settings: WorkerSettings, connection: Connection, request: BindRemote) -> None:
    address = request.remote or github_address(request.github or "", settings.github_url, over_ssh=not request.token)
    remote, credentials = read_remote(address.strip(), settings.github_url), Credentials(settings.sync_dir)
    if not remote.github and not request.confirm_private:
        message = "Only GitHub can be asked whether a repository is private. Check that this one is, and confirm it."
        raise InvalidRequest(message, field="confirm_private")
    if request.token and remote.transport != "http" and not remote.github:
        raise InvalidRequest("A token is for an https address. Remove it, or change the address.", field="token")
    try:
        if remote.transport == "ssh":
            credentials.deploy_key()
        if request.token:
            credentials.save_token(Token(remote.address, request.username or _DEFAULT_USERNAME, request.token))
        elif not credentials.token_for(remote):
            credentials.delete_token()
    except OSError as error:
        raise SetupError(f"Cannot use the sync folder: {error.strerror}.") from None
    store.bind(connection, remote.address, confirmed=request.confirm_private)


def unbind(settings: WorkerSettings, connection: Connection) -> None:
    store.unbind(connection)
    alerts.record(connection, "sync", failed=False)
    Credentials(settings.sync_dir).delete_token()
    with suppress(Unavailable), locked(settings.sync_dir, wait_seconds=5):
        remove_clones(settings.sync_dir)


def resolve(connection: Connection) -> None:
    binding = store.get(connection)
    if binding is None:
        raise InvalidRequest(NOT_CONFIGURED)
    store.update(connection, binding, resolving=[conflict for conflict in binding.conflicts if conflict.resolvable])


def status(settings: WorkerSettings, binding: Binding | None) -> SyncStatus:
    if binding is None:
        return SyncStatus(state="not_configured")
    remote, waiting = read_remote(binding.remote, settings.github_url), _waiting(settings, binding)
    state: PublicationState = "verified" if waiting == 0 and not binding.conflicts else "waiting"
    return SyncStatus(
        state=state if binding.verified_at else "never_verified",
        remote=remote.address,
        github=remote.github,
        deploy_key=Credentials(settings.sync_dir).deploy_key() if remote.transport == "ssh" else None,
        commit=binding.verified_commit,
        verified_at=binding.verified_at,
        waiting_events=waiting,
        error=binding.error,
        conflicts=binding.conflicts,
        set_aside=binding.set_aside,
    )


def is_level(settings: WorkerSettings, binding: Binding) -> bool:
    """Whether a sync would find nothing to do or to report. It writes nothing."""
    if binding.error or binding.conflicts or binding.set_aside or _waiting(settings, binding) != 0:
        return False
    folder, remote = settings.sync_dir.absolute(), read_remote(binding.remote, settings.github_url)
    credentials = Credentials(folder)
    with locked(folder, wait_seconds=0) as lock:
        git = Git(folder / f"clone-{binding.id}", lock, *credentials.for_git(remote))
        if not binding.verified_commit or Repository(git, remote.address).remote_tip() != binding.verified_commit:
            return False
    if remote.github:
        token = credentials.token_for(remote)
        secret = token.secret if token else None
        github.confirm_private(settings.github_api_url, remote.github, secret, confirmed=binding.confirmed)
    return True


def _waiting(settings: WorkerSettings, binding: Binding) -> int | None:
    if binding.cursor:
        with suppress(HubError), memory_client(settings, timeout=2) as memory:
            return int(memory.get("/publication/waiting", cursor=binding.cursor)["events"])
    return None
