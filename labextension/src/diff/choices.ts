import type { Engine } from '../api/engine';
import type { ISelection } from '../api/generated';
import { Desk } from './desk';
import { droppedFrom } from './dropping';
import { listFiles } from './listing';

/** What is unticked in a worktree's diff. It counts whichever button lands the worktree. */
export async function leftOut(engine: Engine, worktree: string): Promise<ISelection[]> {
  const desk = Desk.ofDiff(worktree);
  if (desk.state.dropped.size === 0) {
    return [];
  }
  return droppedFrom((await listFiles(engine, { worktree, summary: true }, true)).files, desk);
}

/** Like `leftOut`, but throws if the code that would land lacks an edit that is on screen. */
export function leftOutOfLanding(engine: Engine, worktree: string): Promise<ISelection[]> {
  const { state, typed } = Desk.ofDiff(worktree);
  const unsaved = state.writings.find(({ id, kind }) => kind === 'edit' && typed.has(id));
  if (unsaved) {
    const diff = `the diff of ${engine.fleet.shortName(worktree)}`;
    throw new Error(`Your edit of ${unsaved.path} in ${diff} is not saved. Save or cancel it.`);
  }
  return leftOut(engine, worktree);
}
