// What the user can tell a plan.
import type { Args, Engine, Operation, Result } from '../api/engine';
import type { IPlanBrief } from '../api/generated';
import { perform } from '../commands/perform';
import type { ISubject } from '../commands/subjects';

export const PLAN: ISubject<IPlanBrief> = {
  noun: 'Run',
  all: fleet => fleet.plans,
  describe: plan => `${plan.name} (${stateOf(plan)})`
};

export function stateOf({ state }: IPlanBrief): string {
  return state.replace('_', ' ');
}

export function steer<O extends Extract<Operation, `plan.${string}`>>(
  engine: Engine,
  plan: IPlanBrief,
  operation: O,
  args?: Omit<Args<O>, 'plan'>
): Promise<Result<O>> {
  const task = { doing: `Working on ${plan.name}…`, repo: plan.repo };
  return perform(engine, operation, { ...args, plan: plan.id } as Args<O>, task);
}
