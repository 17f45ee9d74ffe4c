// What the user can tell an agent.
import type { Engine } from '../api/engine';
import type { IAgent } from '../api/generated';
import { perform } from '../commands/perform';
import type { Response } from './question';

export function taskOf(engine: Engine, agent: IAgent, verb: string) {
  return {
    doing: `${verb} ${agent.name}…`,
    repo: engine.fleet.worktrees.get(agent.worktree)?.repo
  };
}

/** `question` is the one that the user read. The engine types nothing if another is shown by now. */
export function answer(engine: Engine, agent: IAgent, question: string, response: Response) {
  const args = { id: agent.id, question, ...response };
  return perform(engine, 'agent.answer', args, taskOf(engine, agent, 'Answering'));
}

/** A lane's agent is steered through its race, which has to score it again. */
export function followUp(engine: Engine, agent: IAgent, text: string): Promise<unknown> {
  const entry = engine.fleet.lanes.get(agent.worktree);
  const task = taskOf(engine, agent, 'Sending to');
  return entry
    ? perform(engine, 'race.send', { race: entry.race.id, lane: entry.lane.name, text }, task)
    : perform(engine, 'agent.send', { id: agent.id, text }, task);
}
