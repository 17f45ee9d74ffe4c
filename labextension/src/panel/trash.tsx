import * as React from 'react';

import type { IWorktree } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { Action } from '../ui/command-buttons';
import { useView } from '../ui/context';
import { Fold } from '../ui/fold';
import { Notes } from '../ui/notes';

export function Trash(props: { repo: string; worktrees: IWorktree[] }): React.ReactElement {
  const { fleet } = useView();
  return (
    <Fold className="jp-orca-group jp-orca-trash" summary={`Trash (${props.worktrees.length})`}>
      <div className="jp-orca-card">
        {props.worktrees.map(({ id, notes }) => (
          <div key={id} className="jp-orca-row" role="group" aria-label={fleet.fullName(id)}>
            <div className="jp-orca-line">
              <span className="jp-orca-item" title={fleet.fullName(id)}>
                {fleet.fullName(id)}
              </span>
              <Action run={[CommandIDs.restoreWorktree, id]} label="Restore" />
              <Action run={[CommandIDs.deleteWorktree, id]} label="Delete" />
            </div>
            <Notes of={notes} />
          </div>
        ))}
        <div className="jp-orca-row jp-orca-buttons">
          <Action run={[CommandIDs.emptyTrash, props.repo]} label="Empty trash" />
        </div>
      </div>
    </Fold>
  );
}
