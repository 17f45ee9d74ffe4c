import * as React from 'react';

import type { IAutomationRun, Status } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { Badge, Chip } from '../ui/badge';
import { Button } from '../ui/button';
import { Action } from '../ui/command-buttons';
import { Pending, useOrca } from '../ui/context';
import { Fold } from '../ui/fold';
import { Notes } from '../ui/notes';
import { spent } from '../ui/wording';
import { useLive, when } from './live';

const PAGE = 10;
const STATUSES: Partial<Record<IAutomationRun['status'], Status>> = {
  pending: 'starting',
  dispatching: 'starting',
  dispatched: 'working',
  completed: 'done',
  failed: 'failed',
  dispatch_failed: 'failed',
  stopped: 'stopped'
};
const CAUSES = { schedule: '', catch_up: 'Caught up', manual: 'By hand' };

export function RunBadge({ run }: { run: IAutomationRun }): React.ReactElement {
  const status = run.needs_you ? 'needs_you' : STATUSES[run.status];
  // Only a precheck's skip is as intended.
  const tone = run.status === 'skipped_precheck' ? 'idle' : 'needs_you';
  return status ? <Badge status={status} /> : <Chip look={['Skipped', '»', tone]} />;
}

export function RunHistory({ id }: { id: string }): React.ReactElement {
  const { engine } = useOrca();
  const load = React.useCallback(() => engine.call('automations.runs', { id }), [engine, id]);
  const { value: runs, error } = useLive(load);
  const [limit, setLimit] = React.useState(PAGE);
  if (!runs) {
    return <Pending error={error} />;
  }
  return (
    <>
      <ol className="jp-orca-rows">
        {runs.slice(0, limit).map(run => (
          <Run key={run.id} run={run} />
        ))}
      </ol>
      {runs.length > limit && (
        <Button label="Show older runs" onClick={() => setLimit(runs.length)} />
      )}
    </>
  );
}

function Run({ run }: { run: IAutomationRun }): React.ReactElement {
  const { tokens } = run;
  const facts = [CAUSES[run.cause], tokens && spent(tokens)];
  return (
    <li aria-label={run.name}>
      <RunBadge run={run} />
      <div>
        <div className="jp-orca-line">
          <span className="jp-orca-name">{when(run.scheduled_at)}</span>
          <small>{facts.filter(Boolean).join(' · ')}</small>
        </div>
        {run.detail && <p>{run.detail}</p>}
        <Notes of={run.notes} />
        {run.output && (
          <Fold className="jp-orca-output" summary="Output">
            <pre>{run.output}</pre>
          </Fold>
        )}
      </div>
      <div className="jp-orca-buttons">
        <Action run={[CommandIDs.openScoreboard, run.race ?? undefined]} label="Scoreboard" />
        {run.plan && <Action run={[CommandIDs.openRun, run.plan]} label="Tasks" />}
        <Action run={[CommandIDs.openDiff, run.worktree ?? undefined]} label="Diff" />
        <Action run={[CommandIDs.openConversation, run.agent ?? undefined]} label="Conversation" />
      </div>
    </li>
  );
}
