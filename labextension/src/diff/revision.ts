import * as React from 'react';

import { useView } from '../ui/context';

/** A value that changes when a worktree's files may have, and a way to change it by hand. */
export function useRevision(worktree: string): [revision: string, refresh: () => void] {
  const { fleet, epoch } = useView();
  const [refreshes, refresh] = React.useReducer((count: number) => count + 1, 0);
  const lane = fleet.lanes.get(worktree)?.lane;
  const statuses = (lane ? [lane] : fleet.agentsIn(worktree)).map(worker => worker.status);
  const { changes, conflicts, can_undo } = fleet.worktrees.get(worktree) ?? {};
  return [JSON.stringify([refreshes, epoch, statuses, changes, conflicts, can_undo]), refresh];
}
