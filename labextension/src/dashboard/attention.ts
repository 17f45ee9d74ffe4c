// Which agents the user has to look at, and in what order.
import { type Fleet, groupBy } from '../api/fleet';
import type { IAgent, IDecision, IPlanBrief } from '../api/generated';
import { isUnderWay } from '../ui/badge';

export const COLUMNS = ['Needs You', 'Working', 'Done', 'Idle'] as const;
export type ColumnName = (typeof COLUMNS)[number];

export function hasFailed({ status }: IAgent): boolean {
  return status === 'failed' || status === 'rate_limited';
}

/** Nothing is left to stop of an agent that failed and ended, so its unread mark holds it there. */
export function canDismiss(agent: IAgent): boolean {
  return hasFailed(agent) && !agent.running && agent.unread;
}

export function needsYou(agent: IAgent): boolean {
  const troubled = agent.stalled || (hasFailed(agent) && (agent.running || agent.unread));
  return agent.status === 'needs_you' || troubled;
}

export function columnOf(agent: IAgent): ColumnName {
  if (needsYou(agent)) {
    return 'Needs You';
  }
  return isUnderWay(agent.status) ? 'Working' : agent.status === 'done' ? 'Done' : 'Idle';
}

/** Differs for each thing that happens to an agent, and not as it talks or counts tokens. */
export function occasionOf(agent: IAgent): string {
  return [agent.status, agent.question?.id ?? agent.since, agent.stalled].join();
}

/** Agents in the trash and the archive can't be answered or resumed. */
export function isListed(agent: IAgent, fleet: Fleet): boolean {
  const state = fleet.worktrees.get(agent.worktree)?.state;
  return state === 'ready' || state === 'creating';
}

export type Columns = Record<ColumnName, IAgent[]>;

const sorted = new WeakMap<Fleet, Columns>();

/** The agents of all repositories, longest wait first. */
export function columnsOf(fleet: Fleet): Columns {
  if (!sorted.has(fleet)) {
    const agents = [...fleet.agents.values()].filter(agent => isListed(agent, fleet));
    const groups = groupBy(
      agents.sort((a, b) => a.since - b.since),
      columnOf
    );
    const columns = COLUMNS.map(name => [name, groups.get(name) ?? []]);
    sorted.set(fleet, Object.fromEntries(columns) as Columns);
  }
  return sorted.get(fleet)!;
}

/** A question, a gate or an obstacle in a run. */
export interface IWaiting {
  plan: IPlanBrief;
  decision: IDecision;
}

const decisions = new WeakMap<Fleet['plans'], Map<string, IWaiting>>();

/** By id, longest wait first. */
export function decisionsOf({ plans }: Fleet): ReadonlyMap<string, IWaiting> {
  if (!decisions.has(plans)) {
    const all = [...plans.values()]
      .flatMap(plan => plan.decisions.map(decision => ({ plan, decision })))
      .sort((a, b) => a.decision.since - b.decision.since);
    decisions.set(plans, new Map(all.map(each => [each.decision.id, each])));
  }
  return decisions.get(plans)!;
}

/** Such as "race/codex-2", or "codex in fix-login". */
export function titleOf(agent: IAgent, fleet: Fleet): string {
  const place = fleet.fullName(agent.worktree);
  return fleet.lanes.has(agent.worktree) ? place : `${agent.name} in ${place}`;
}

export function repositoryOf(agent: IAgent, fleet: Fleet): string {
  const path = fleet.worktrees.get(agent.worktree)?.repo ?? '';
  return fleet.repositories.get(path)?.name ?? path;
}
