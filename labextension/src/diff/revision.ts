import * as React from 'react';

import type { IView } from '../api/engine';
import { Watcher } from '../panel/watcher';
import { useFact, useOrca } from '../ui/context';
import { useCounter } from '../ui/loading';

/** A value that changes when these worktrees' files may have, and a way to change it by hand. */
export function useRevision(...worktrees: string[]): [revision: string, refresh: () => void] {
  const [refreshes, refresh] = useCounter();
  const state = useFact(view => JSON.stringify(worktrees.map(id => stateOf(view, id))));
  return [`${refreshes} ${state}`, refresh];
}

function stateOf({ fleet, epoch }: IView, worktree: string): unknown[] {
  const lane = fleet.lanes.get(worktree)?.lane;
  const statuses = (lane ? [lane] : fleet.agentsIn(worktree)).map(worker => worker.status);
  const { edited, changes, conflicts, can_undo } = fleet.worktrees.get(worktree) ?? {};
  return [epoch, statuses, edited, changes, conflicts, can_undo];
}

/** Have the engine look out for edits in the worktree that an element names, while it is seen. */
export function useWatching(ref: React.RefObject<Element>): void {
  const { engine } = useOrca();
  const epoch = useFact(view => view.epoch);
  React.useEffect(() => {
    const watcher = new Watcher(engine);
    const stops = [watcher.run(), watcher.observe(ref.current!)];
    return () => stops.forEach(stop => stop());
  }, [engine, epoch, ref]);
}
