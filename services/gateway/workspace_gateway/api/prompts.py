"""MCP prompts: the three things that users ask of every agent, as commands."""

from collections.abc import Mapping
from dataclasses import dataclass

from mcp import MCPError, types

from ai_workspace.common.briefing import one_line
from workspace_gateway.auth.caller import Caller

_MAX_ARGUMENT_CHARACTERS = 200
# Each argument's description, and what stands in the text when it is not given.
_ARGUMENTS = {
    "topic": ("The project or subject. Default: the current one.", "the project that we are working on"),
    "to": ("The agent's name. Default: any.", "any agent"),
}


@dataclass(frozen=True)
class Prompt:
    title: str
    description: str
    scope: str
    arguments: tuple[str, ...]
    text: str


_PROMPTS = {
    "resume": Prompt(
        "Resume work",
        "Pick up where any agent left off.",
        "memory:read",
        ("topic",),
        "Pick up the work on {topic}. Call workspace_recall for it, and workspace_inbox. Tell me in a few lines, in my "
        "language, where it stands, what was decided and why, what already failed, and what is waiting. Then propose "
        "the next step. If memory has nothing on it, say so and show me the topics that it suggests.",
    ),
    "checkpoint": Prompt(
        "Save a checkpoint",
        "Save this conversation's results for the next agent.",
        "memory:write",
        ("topic",),
        "Save our progress on {topic}. Call workspace_recall first, to reuse the topic's name and see what is stored. "
        "Then call workspace_remember with only what is new: the status, decisions with their reasons, open work, "
        "failed approaches and the next step. Close finished TODOs with `done` and reversed decisions with `replaces`. "
        "Save confirmed facts only. Deal with `unmatched` and `possible_conflicts`, then tell me what you saved.",
    ),
    "handoff": Prompt(
        "Hand work over",
        "Leave the rest of this work for another agent.",
        "memory:write",
        ("to", "topic"),
        "Hand the work on {topic} over to {to}. First save what is new with workspace_remember. Then call "
        "workspace_handoff with the action send: a one-line summary, action items, and content that a reader who has "
        "not seen this conversation can act on, with what is done, what is left and how to check it. Tell me the "
        "handoff's id and any warning.",
    ),
}


def list_prompts(caller: Caller) -> types.ListPromptsResult:
    def listing(name: str, prompt: Prompt) -> types.Prompt:
        inputs = [types.PromptArgument(name=n, description=_ARGUMENTS[n][0], required=False) for n in prompt.arguments]
        return types.Prompt(name=name, title=prompt.title, description=prompt.description, arguments=inputs)

    return types.ListPromptsResult(prompts=[listing(n, p) for n, p in _PROMPTS.items() if p.scope in caller.scopes])


def get_prompt(caller: Caller, name: str, arguments: Mapping[str, str]) -> types.GetPromptResult:
    prompt = _PROMPTS.get(name)
    if not prompt or prompt.scope not in caller.scopes:
        raise MCPError(types.INVALID_PARAMS, "This token has no such prompt. List the prompts again.")
    given = {each: one_line(arguments.get(each, "")) for each in prompt.arguments}
    if any(len(value) > _MAX_ARGUMENT_CHARACTERS for value in given.values()):
        raise MCPError(types.INVALID_PARAMS, f"Shorten each argument to {_MAX_ARGUMENT_CHARACTERS} characters.")
    text = prompt.text.format(**{each: f'"{value}"' if value else _ARGUMENTS[each][1] for each, value in given.items()})
    message = types.PromptMessage(role="user", content=types.TextContent(text=text))
    return types.GetPromptResult(description=prompt.description, messages=[message])
