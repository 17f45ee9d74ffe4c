import { Signal } from '@lumino/signaling';

import { type Args, hasCode } from '../api/engine';
import type { IRaceLane } from '../api/fleet';
import type { IRace, IWorktree } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { perform } from '../commands/perform';
import { Desk } from '../diff/desk';
import { announceOutcome } from '../races/outcome';
import type { IOrca } from '../tokens';
import { announce } from '../ui/dialogs';
import { acrossReloads } from '../ui/reloads';

/** How the user asked for something to be landed. */
export type Attempt = Omit<Args<'worktree.merge'>, 'worktree' | 'repo' | 'take'>;

/**
 * The attempts that met conflicts, by worktree. The resolver repeats them, with its answers
 * and the diff's ticks of that moment.
 */
export const attempts: Map<string, Attempt> = new Map(
  acrossReloads('attempts', () => [...attempts])
);
export const attempted = new Signal<typeof attempts, string>(attempts);

function forgetChoices(id: string): void {
  attempts.delete(id);
  Desk.ofDiff(id).update({ dropped: new Map() });
}

async function merge({ engine }: IOrca, { id, name, repo }: IWorktree, attempt: Attempt) {
  const task = { doing: `Merging ${name}…`, repo };
  const merged = await perform(engine, 'worktree.merge', { worktree: id, repo, ...attempt }, task);
  forgetChoices(id);
  return merged;
}

async function pick(
  { engine }: IOrca,
  { race, lane }: IRaceLane,
  attempt: Attempt
): Promise<IRace> {
  const { commit, drop, resolve, edit } = attempt;
  const args = { race: race.id, lane: lane.name, commit, drop, resolve, edit };
  const task = { doing: `Landing ${lane.name}…`, repo: race.repo };
  const picked = await perform(engine, 'race.pick', args, task);
  forgetChoices(lane.worktree);
  return picked;
}

/** Merge a worktree or pick a lane, and say how it went. */
export async function landNow(orca: IOrca, worktree: IWorktree, attempt: Attempt): Promise<void> {
  const entry = orca.engine.fleet.lanes.get(worktree.id);
  if (entry) {
    announceOutcome(entry.race, await pick(orca, entry, attempt));
    return;
  }
  const { message, conflicts } = await merge(orca, worktree, attempt);
  announce(message, conflicts.length > 0 ? 'warning' : 'success');
}

/** The landing's result, or null if it met conflicts that the resolver now shows. */
export async function orResolve<T>(
  orca: IOrca,
  id: string,
  attempt: Attempt,
  landing: Promise<T>
): Promise<T | null> {
  try {
    return await landing;
  } catch (error) {
    const { into, drop } = attempt;
    const found = hasCode(error, 'conflict')
      ? await orca.engine.call('worktree.conflicts', { worktree: id, into, drop })
      : [];
    if (!found.some(conflict => conflict.choices.length > 0)) {
      throw error;
    }
    attempts.set(id, attempt);
    attempted.emit(id);
    await orca.commands.execute(CommandIDs.resolveConflicts, { id });
    return null;
  }
}

export function pickOrResolve(
  orca: IOrca,
  entry: IRaceLane,
  attempt: Attempt
): Promise<IRace | null> {
  return orResolve(orca, entry.lane.worktree, attempt, pick(orca, entry, attempt));
}
