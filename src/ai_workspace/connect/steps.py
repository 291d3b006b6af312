"""What is left for the owner to do in each client."""

from ai_workspace.connect.clients import AgentClient, shell_line

_ADD_IN_CHATGPT = "At chatgpt.com/plugins, choose + and then Add custom MCP server"


def remaining_steps(client: AgentClient, url: str, token: str, *, has_hooks: bool) -> list[str]:
    if client.key == "chatgpt":
        return [
            "Create a tunnel and an API key for it at platform.openai.com/settings/organization/tunnels.",
            "On the server, add these lines to .env:\n"
            f"AIW_TUNNEL_ID=<the tunnel's id>\nAIW_TUNNEL_API_KEY=<the key>\nAIW_TUNNEL_TOKEN={token}",
            "Run there: docker compose --profile tunnel up -d",
            f"{_ADD_IN_CHATGPT}. Pick Tunnel, your tunnel, and No authentication.",
        ]
    if client.key == "aside":
        return [
            "In Aside's settings, add an MCP server called ai-workspace that runs this command:\n"
            f"{shell_line(client.command('mcp'))}",
            f"If it asks for an address instead, give {url}/mcp and the header:\nAuthorization: Bearer {token}",
        ]
    trust = ["In Codex, open /hooks and trust the three new hooks."] if client.key == "codex" and has_hooks else []
    return [f"Start a new {client.title} session.", *trust]


def oauth_steps(public_url: str) -> list[str]:
    return [
        f"{_ADD_IN_CHATGPT}.",
        f"Give {public_url}/mcp as the server's URL, and pick OAuth.",
        "Sign in with the owner token on the page that opens, name the agent, and choose what it may do.",
    ]
