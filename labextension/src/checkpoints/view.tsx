import * as React from 'react';

import type { ICheckpoint } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { perform } from '../commands/perform';
import type { IDiffSubject } from '../diff/context';
import { Desk } from '../diff/desk';
import { Review } from '../diff/review';
import { useRevision } from '../diff/revision';
import { Absent } from '../diff/view';
import { Button } from '../ui/button';
import { Pending, useFact, useLoaded, useOrca } from '../ui/context';
import { announce, confirm, showError } from '../ui/dialogs';
import { useCounter } from '../ui/loading';
import { moment } from '../ui/wording';

/** No event tells of a new checkpoint. */
const POLL_MS = 3000;
const CAUSES: Record<ICheckpoint['cause'], string> = {
  turn: 'Turn',
  manual: 'Manual',
  restore: 'Restore',
  merge: 'Merge',
  review: 'Review'
};

export default function CheckpointsView(props: IDiffSubject): React.ReactElement {
  const ready = useFact(({ fleet }) => fleet.isReady(props.worktree));
  return ready ? <Timeline {...props} /> : <Absent worktree={props.worktree} />;
}

function Timeline(props: IDiffSubject): React.ReactElement {
  const { worktree } = props;
  const { engine, commands } = useOrca();
  const [revision, refresh] = useRevision(worktree);
  const [polls, poll] = useCounter();
  const table = React.useRef<HTMLDivElement>(null);
  React.useEffect(() => {
    const timer = window.setInterval(
      () => !document.hidden && !table.current?.closest('.lm-mod-hidden') && poll(),
      POLL_MS
    );
    return () => window.clearInterval(timer);
  }, [poll]);
  const load = React.useCallback(
    () => engine.call('checkpoint.list', { worktree }),
    [engine, worktree]
  );
  const { value: checkpoints, error } = useLoaded(load, [revision, polls].join());

  const [since, setSince] = React.useState<string>();
  const [until, setUntil] = React.useState<string>();

  const restore = async ({ id, label }: ICheckpoint, undoing: boolean) => {
    const effect = `The files go back to “${label}”. They are recorded first, so you can undo this.`;
    if (undoing || (await confirm('Restore this checkpoint?', effect, 'Restore'))) {
      const task = { doing: 'Restoring…', repo: engine.fleet.worktrees.get(worktree)?.repo };
      await perform(engine, 'checkpoint.restore', { worktree, id }, task).then(
        () => announce(undoing ? 'The restore is undone.' : `Restored “${label}”.`),
        (failure: unknown) => showError('Restore Checkpoint', failure)
      );
      refresh();
    }
  };
  const create = () =>
    commands.execute(CommandIDs.createCheckpoint, { id: worktree }).then(refresh);
  const latest = checkpoints?.at(-1);

  const choice = (end: 'From' | 'To', id: string | undefined, label: string) => (
    <td>
      <input
        type="radio"
        name={`${worktree}-${end}`}
        aria-label={`${end} ${label}`}
        checked={(end === 'From' ? since : until) === id}
        onChange={() => (end === 'From' ? setSince : setUntil)(id)}
      />
    </td>
  );
  return (
    <>
      <div className="jp-orca-toolbar">
        <span className="jp-orca-toolbar-text">One is recorded after each turn of an agent.</span>
        {latest?.cause === 'restore' && (
          <Button label="Undo restore" onClick={() => restore(latest, true)} />
        )}
        <Button label="New checkpoint" primary onClick={create} />
      </div>
      <div className="jp-orca-timeline" ref={table}>
        <table className="jp-orca-table">
          <thead>
            <tr>
              <th>From</th>
              <th>To</th>
              <th colSpan={4}>Checkpoint</th>
            </tr>
          </thead>
          <tbody>
            <tr>
              <td />
              {choice('To', undefined, 'now')}
              <td colSpan={4}>Now</td>
            </tr>
            {[...(checkpoints ?? [])].reverse().map(checkpoint => (
              <tr key={checkpoint.id}>
                {choice('From', checkpoint.id, checkpoint.label)}
                {choice('To', checkpoint.id, checkpoint.label)}
                <td className="jp-mod-wide" title={checkpoint.label}>
                  {checkpoint.label}
                </td>
                <td>
                  <span className="jp-orca-badge">{CAUSES[checkpoint.cause]}</span>
                </td>
                <td>
                  <small>{moment(checkpoint.created_at)}</small>
                </td>
                <td>
                  <Button label="Restore" onClick={() => restore(checkpoint, false)} />
                </td>
              </tr>
            ))}
            <tr>
              {choice('From', undefined, 'the base')}
              <td />
              <td colSpan={4}>The base</td>
            </tr>
          </tbody>
        </table>
        {!checkpoints && <Pending error={error} />}
      </div>
      <Review
        {...props}
        since={since}
        until={until}
        changed={revision}
        desk={Desk.named(`checkpoints ${worktree}`)}
      />
    </>
  );
}
