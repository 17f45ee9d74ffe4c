import { groupBy } from '../api/fleet';
import type { IWorktree } from '../api/generated';

/** Children under their parents. Among siblings the pinned come first, then the newest. */
export function nested(worktrees: IWorktree[]): { worktree: IWorktree; depth: number }[] {
  const listed = new Set(worktrees.map(({ id }) => id));
  const children = groupBy(
    [...worktrees].sort((a, b) => +b.pinned - +a.pinned || b.created_at - a.created_at),
    ({ parent }) => (parent && listed.has(parent) ? parent : '')
  );
  const under = (parent: string, depth: number): ReturnType<typeof nested> =>
    (children.get(parent) ?? []).flatMap(worktree => [
      { worktree, depth },
      ...under(worktree.id, depth + 1)
    ]);
  return under('', 0);
}
