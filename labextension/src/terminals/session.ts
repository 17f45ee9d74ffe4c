import type { Fleet } from '../api/fleet';
import type { Status } from '../api/generated';

/** What a terminal tab shows: an agent, in whichever terminal it has now, or a plain terminal. */
export interface ISession {
  label: string;
  worktree: string;
  terminal: string | null;
  status?: Status;
  detail: string;
}

export function describeSession(fleet: Fleet, id: string): ISession | undefined {
  const agent = fleet.agents.get(id);
  if (agent) {
    const { worktree, terminal } = agent;
    const lane = fleet.lanes.get(worktree)?.lane;
    const { status, detail } = lane ?? agent;
    const label = lane?.name ?? `${fleet.shortName(worktree)}: ${agent.name}`;
    return { label, worktree, terminal, status, detail };
  }
  const shell = fleet.terminals.get(id);
  if (shell) {
    const { worktree, title, running, exit_code } = shell;
    const ending = exit_code === null ? 'Ended.' : `Ended with exit code ${exit_code}.`;
    return {
      label: `${fleet.shortName(worktree)}: ${title}`,
      worktree,
      terminal: id,
      detail: running ? fleet.fullName(worktree) : ending
    };
  }
  return undefined;
}
