import { refreshIcon } from '@jupyterlab/ui-components';
import * as React from 'react';

import { type Fleet, isOpen } from '../api/fleet';
import { CommandIDs } from '../commands/ids';
import { Badge, isUnderWay } from '../ui/badge';
import { Action } from '../ui/buttons';
import { LinkNotice, useView } from '../ui/context';
import { Notes } from '../ui/notes';
import { Best, Score } from '../ui/score';
import { DiffContext, type IDiffSubject } from './context';
import { FilePage } from './files';
import { useRevision } from './revision';

export default function DiffView({
  worktree,
  languages,
  rendermime
}: IDiffSubject): React.ReactElement {
  const { fleet, link } = useView();
  const [revision, refresh] = useRevision(worktree);
  const [sideBySide, setSideBySide] = React.useState(false);

  const entry = fleet.lanes.get(worktree);
  const context = React.useMemo(
    () => ({ worktree, languages, rendermime, sideBySide, revision }),
    [worktree, languages, rendermime, sideBySide, revision]
  );

  if (!fleet.isReady(worktree)) {
    return link === 'connected' ? <Gone fleet={fleet} worktree={worktree} /> : <LinkNotice />;
  }
  return (
    <DiffContext.Provider value={context}>
      <div className="jp-orca-toolbar">
        {entry && <Badge status={entry.lane.status} />}
        {entry && entry.race.best === entry.lane.name && <Best />}
        <span className="jp-orca-toolbar-text">
          {entry ? (
            <>
              {entry.lane.score !== null && entry.race.metric} <Score of={entry.lane} />
            </>
          ) : (
            fleet.worktrees.get(worktree)?.branch
          )}
        </span>
        <button
          type="button"
          className="jp-orca-button jp-mod-icon"
          title="Refresh"
          aria-label="Refresh"
          onClick={refresh}
        >
          <refreshIcon.react tag="span" />
        </button>
        <button
          type="button"
          className="jp-orca-button"
          aria-pressed={sideBySide}
          onClick={() => setSideBySide(!sideBySide)}
        >
          Side by side
        </button>
        <Action run={[CommandIDs.promptLane, worktree]} label="Follow up" />
        {entry && !isUnderWay(entry.lane.status) && (
          <Action run={[CommandIDs.pickLane, worktree]} label="Pick" primary />
        )}
        <Action run={[CommandIDs.mergeWorktree, worktree]} label="Merge" primary />
      </div>
      <div className="jp-orca-files">
        <LinkNotice />
        <Notes of={entry?.lane.flags ?? []} />
        <FilePage offset={0} />
      </div>
    </DiffContext.Provider>
  );
}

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
        <Action run={[CommandIDs.undoRace, race.id]} label="Undo" />
      ) : (
        <Action run={[CommandIDs.restoreWorktree, worktree]} label="Restore" />
      )}
    </div>
  );
}
