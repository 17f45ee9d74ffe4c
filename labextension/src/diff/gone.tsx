import * as React from 'react';

import { type Fleet, isOpen } from '../api/fleet';
import { CommandIDs } from '../commands/ids';
import { Action } from '../ui/command-buttons';

export function Gone({ fleet, worktree }: { fleet: Fleet; worktree: string }): React.ReactElement {
  const race = fleet.lanes.get(worktree)?.race;
  const state = fleet.worktrees.get(worktree)?.state ?? 'deleted';
  const name = fleet.shortName(worktree);
  const fate = {
    creating: `${name} is being created.`,
    failed: `${name} could not be created.`,
    archived: `${name} is archived.`,
    removed: `${name} is in the trash.`,
    broken: `The folder of ${name} is missing or damaged.`,
    deleted: 'This worktree no longer exists.',
    ready: ''
  };
  return (
    <div className="jp-orca-empty">
      <p>{race && !isOpen(race) ? race.summary : fate[state]}</p>
      {race && !isOpen(race) ? (
        <>
          <Action run={[CommandIDs.collectFiles, race.id]} label="Copy ignored files" primary />{' '}
          <Action run={[CommandIDs.undoRace, race.id]} label="Undo" />
        </>
      ) : (
        <Action run={[CommandIDs.restoreWorktree, worktree]} label="Restore" />
      )}
    </div>
  );
}
