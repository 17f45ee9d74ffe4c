// What there is to tell of agents and runs.
import type { Fleet } from '../api/fleet';
import type { IAgent, IPlanBrief } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { isListed, needsYou, occasionOf, titleOf } from './attention';

export interface INews {
  id: string;
  /** Differs for each thing that happens to it. */
  occasion: string;
  kind?: 'needed' | 'finished';
  name: string;
  what: string;
  detail: string;
  /** The agent or the run in whose tab the user would see it anyway. */
  place: string;
  /** Shows it, given the id. */
  command: string;
}

const PLAN_NEWS: Partial<Record<IPlanBrief['state'], string>> = {
  draft: 'is ready to start',
  review: 'is ready for review',
  failed: 'could not be planned'
};

export function newsOf(agents: IAgent[], plans: IPlanBrief[], fleet: Fleet): INews[] {
  return [...agents.map(agent => ofAgent(agent, fleet)), ...plans.flatMap(ofPlan)];
}

/** The news as it is now, if it still holds. */
export function stillTrue(then: INews, fleet: Fleet): INews | undefined {
  const agent = fleet.agents.get(then.place);
  const plan = fleet.plans.get(then.place);
  const now = newsOf(agent && isListed(agent, fleet) ? [agent] : [], plan ? [plan] : [], fleet);
  return now.find(({ id, occasion }) => id === then.id && occasion === then.occasion);
}

/** The end of a planner or a worker is told with its run's. */
function isInRun({ id }: IAgent, { plans }: Fleet): boolean {
  return [...plans.values()].some(({ planner, workers }) => planner === id || workers.includes(id));
}

function ofAgent(agent: IAgent, fleet: Fleet): INews {
  const finished = agent.status === 'done' && !isInRun(agent, fleet);
  return {
    id: agent.id,
    occasion: occasionOf(agent),
    kind: needsYou(agent) ? 'needed' : finished ? 'finished' : undefined,
    name: titleOf(agent, fleet),
    what: whatOf(agent),
    detail: agent.detail,
    place: agent.id,
    command: CommandIDs.showDashboard
  };
}

function ofPlan({ id, name, state, summary, decisions }: IPlanBrief): INews[] {
  const what = PLAN_NEWS[state];
  return [
    {
      id,
      occasion: state,
      kind: what ? 'finished' : undefined,
      name,
      what: what ?? '',
      detail: summary,
      place: id,
      command: CommandIDs.openRun
    },
    ...decisions.map((decision): INews => ({
      id: decision.id,
      occasion: '',
      kind: 'needed',
      name: decision.title ? `${decision.title} in ${name}` : name,
      what: 'needs you',
      detail: decision.text,
      place: id,
      command: CommandIDs.showDashboard
    }))
  ];
}

function whatOf({ status, stalled, guess }: IAgent): string {
  if (stalled) {
    return 'has stalled';
  }
  switch (status) {
    case 'failed':
      return 'failed';
    case 'rate_limited':
      return 'has hit its limit';
    case 'done':
      return guess ? 'seems to have finished' : 'has finished';
    default:
      return guess ? 'seems to need you' : 'needs you';
  }
}
