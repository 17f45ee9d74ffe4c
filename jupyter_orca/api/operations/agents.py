"""Operations on agents."""

from typing import Annotated

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.operations.common import (
    RepoFolder,
    StepKey,
    Timeout,
    TrustLevel,
    WorktreeName,
)
from jupyter_orca.api.results.agents import Agent

AgentId = Annotated[str, "The agent's id"]


class RunAgent(Operation[Agent], operation="agent.run", access="execute"):
    """Start an agent in a worktree."""

    worktree: WorktreeName
    agent: Annotated[str | None, "A preset, such as claude, or one of your own"] = None
    prompt: Annotated[
        str | None, "Its task (default, for a worktree's first agent: its ticket)"
    ] = None
    trust: TrustLevel = None
    model: Annotated[str | None, "The model, as the agent names it"] = None
    repo: RepoFolder = None
    effort: Annotated[str | None, "How hard the model thinks, as the agent names it"] = None
    account: Annotated[str | None, "The account to use; `default` is your usual login"] = None
    key: StepKey = None


class ListAgents(Operation[list[Agent]], operation="agent.list", access="read"):
    """List the repository's agents, or outside a repository all of them."""

    repo: RepoFolder = None


class SendToAgent(Operation[Agent], operation="agent.send", access="execute"):
    """Give an agent another prompt. It waits while the agent is busy or at a dialog."""

    id: AgentId
    text: Annotated[str, "The prompt"]
    key: StepKey = None


class WaitForAgent(Operation[Agent], operation="agent.wait", access="read"):
    """Wait until the agent's turn ends or it needs you."""

    id: AgentId
    timeout: Timeout = None


class StopAgent(Operation[Agent], operation="agent.stop", access="write"):
    """End an agent and every process it started. Its files stay."""

    id: AgentId


class AnswerAgent(Operation[Agent], operation="agent.answer", access="execute"):
    """Answer the dialog that an agent shows, in one of four ways. Only the user may."""

    id: AgentId
    question: Annotated[str, "The question's id. If another is shown by now, nothing is typed"]
    approve: Annotated[bool, "Allow it, this once"] = False
    deny: Annotated[bool, "Refuse it, or decline to answer"] = False
    choice: Annotated[int | None, "The number of one of its choices, from 1"] = None
    text: Annotated[str | None, "An answer in your own words"] = None


class InterruptAgent(Operation[Agent], operation="agent.interrupt", access="execute"):
    """End an agent's turn and drop its waiting prompts. It stays ready for another."""

    id: AgentId


class ResumeAgent(Operation[Agent], operation="agent.resume", access="execute"):
    """Start an ended, crashed or stalled agent again in the same conversation."""

    id: AgentId
    prompt: Annotated[str | None, "What to do next (default: finish what was cut short)"] = None


class MarkAgentSeen(Operation[Agent], operation="agent.seen", access="write"):
    """Take away an agent's unread mark."""

    id: AgentId
    unread: Annotated[bool, "Put the mark back instead"] = False
