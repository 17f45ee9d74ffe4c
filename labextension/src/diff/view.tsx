import * as React from 'react';

import { isOpen } from '../api/fleet';
import type { IFileDiff, IReview } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { Badge, isUnderWay } from '../ui/badge';
import { Action, MoreActions } from '../ui/command-buttons';
import { LinkNotice, useFact, useOrca, useView } from '../ui/context';
import { useLatest } from '../ui/loading';
import { Notes } from '../ui/notes';
import { Best, Score } from '../ui/score';
import { count, moment } from '../ui/wording';
import type { IDiffSubject } from './context';
import { Desk, useDesk, useReview } from './desk';
import { droppedFrom } from './dropping';
import { Gone } from './gone';
import { Review } from './review';
import { useRevision } from './revision';

export default function DiffView(props: IDiffSubject): React.ReactElement {
  const { worktree } = props;
  const [since, setSince] = React.useState<string>();
  const ready = useFact(({ fleet }) => fleet.isReady(worktree));
  const kept = useFact(({ fleet }) => fleet.hasKeptFiles(worktree));
  return ready ? (
    <Review
      {...props}
      since={since}
      desk={Desk.ofDiff(worktree)}
      above={files => <Heading worktree={worktree} files={files} />}
      chooser={review => <Since {...{ worktree, review, since }} onChange={setSince} />}
    />
  ) : (
    <>
      <Absent worktree={worktree} />
      {kept && <Review {...props} desk={Desk.named(`kept ${worktree}`)} />}
    </>
  );
}

export function Absent({ worktree }: { worktree: string }): React.ReactElement {
  const { fleet, link } = useView();
  return link === 'connected' ? <Gone fleet={fleet} worktree={worktree} /> : <LinkNotice />;
}

/** Whose changes these are, and what can be done with them. `files` are those against the base. */
function Heading({ worktree, files }: { worktree: string; files?: IFileDiff[] }) {
  const { fleet } = useView();
  const { desk } = useReview();
  const entry = fleet.lanes.get(worktree);
  const dropped = useDesk(desk, state => state.dropped);
  const drop = files ? droppedFrom(files, desk) : [];
  const verb = entry ? 'Pick' : 'Merge';
  const partial = files ? drop.length > 0 : dropped.size > 0;
  const landable = !entry || (isOpen(entry.race) && !isUnderWay(entry.lane.status));
  return (
    <>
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
        {drop.length > 0 && <small>Changes left out in {count(drop.length, 'file')}</small>}
        <span className="jp-orca-roomy">
          <Action run={[CommandIDs.compareLanes, entry?.race.id]} label="Compare lanes" />
        </span>
        <Action run={[CommandIDs.promptLane, worktree]} label="Follow up" />
        {landable && (
          <Action
            run={[entry ? CommandIDs.pickLane : CommandIDs.mergeWorktree, worktree]}
            label={partial ? `${verb} selected` : verb}
            primary
          />
        )}
        <MoreActions
          of="this diff"
          items={[
            [CommandIDs.compareLanes, entry?.race.id ?? ''],
            [CommandIDs.runAgent, worktree],
            [CommandIDs.showCheckpoints, worktree],
            [CommandIDs.createCheckpoint, worktree],
            [CommandIDs.resolveConflicts, worktree]
          ]}
        />
      </div>
      <Notes of={entry?.lane.flags ?? []} />
    </>
  );
}

function Since(props: {
  worktree: string;
  review?: IReview;
  since?: string;
  onChange: (since: string | undefined) => void;
}): React.ReactElement {
  const { engine } = useOrca();
  const { worktree, review } = props;
  const [revision, refresh] = useRevision(worktree);
  const load = React.useCallback(
    () => engine.call('checkpoint.list', { worktree }),
    [engine, worktree]
  );
  const { value: checkpoints = [] } = useLatest(load, `${revision} ${review?.reviewed_at}`);
  return (
    <select
      aria-label="Compare"
      value={props.since ?? ''}
      onFocus={refresh}
      onChange={({ target }) => props.onChange(target.value || undefined)}
    >
      <option value="">Since the base</option>
      <option value="review" disabled={!review?.reviewed_at}>
        Since last review
      </option>
      {checkpoints.length > 0 && (
        <optgroup label="Since a checkpoint">
          {checkpoints.toReversed().map(({ id, label, created_at }) => (
            <option key={id} value={id}>
              {moment(created_at)} · {label.slice(0, 50)}
            </option>
          ))}
        </optgroup>
      )}
    </select>
  );
}
