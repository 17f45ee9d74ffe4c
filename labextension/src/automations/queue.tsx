import * as React from 'react';

import type { IQueueEntry, IQueueLimit } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { AgentBadge, Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { Action } from '../ui/command-buttons';
import { LinkNotice, Pending, useFact, useOrca } from '../ui/context';
import { showError } from '../ui/dialogs';
import { Elapsed } from '../ui/elapsed';
import { Notes } from '../ui/notes';
import { useLive, when } from './live';

const PAGE = 50;
/** A change of the limits in config.yaml is no event. */
const LOOK_MS = 10_000;
const KINDS = { lane: 'Lane', worker: 'Worker', automation: 'Automation', task: 'Task' };

export default function Queue(): React.ReactElement {
  const { engine } = useOrca();
  const load = React.useCallback(() => engine.call('queue.list', {}), [engine]);
  const { value: queue, error } = useLive(load, LOOK_MS);
  if (!queue) {
    return <Pending error={error} />;
  }
  const waiting = queue.entries.filter(entry => entry.state === 'waiting');
  const retry = (account: string) =>
    engine.call('queue.retry', { account }).catch(error => showError('Try now', error));
  return (
    <div className="jp-orca-queue">
      <LinkNotice />
      <Notes of={queue.notes} />
      <section aria-label="Limits">
        <div className="jp-orca-limits">
          {queue.limits.map(limit => (
            <Limit key={limit.name} limit={limit} />
          ))}
        </div>
        <small>
          Set the limits under <code>fleet</code> in your config.yaml.
        </small>
      </section>
      {queue.cooldowns.map(({ account, until, known }) => (
        <div key={account} className="jp-orca-note jp-orca-line">
          <span className="jp-orca-grow">
            <b>{account}</b> is at its usage limit, and {known ? 'resets' : 'is tried again'} on{' '}
            {when(until)}.
          </span>
          <Button label="Try now" onClick={() => retry(account)} />
        </div>
      ))}
      <Entries title="Running" of={queue.entries.filter(entry => entry.state !== 'waiting')} />
      <Entries title="Waiting" of={waiting} />
    </div>
  );
}

function Limit({ limit: { name, used, limit } }: { limit: IQueueLimit }): React.ReactElement {
  return (
    <div role="group" aria-label={name}>
      <span className="jp-orca-name">{name}</span>
      <span>
        {used} of {limit}
      </span>
      <span className="jp-orca-gauge" aria-hidden>
        <span style={{ width: `${Math.min(100, (100 * used) / limit)}%` }} />
      </span>
    </div>
  );
}

function Entries({ title, of }: { title: string; of: IQueueEntry[] }): React.ReactElement {
  const [limit, setLimit] = React.useState(PAGE);
  return (
    <section aria-label={title}>
      <h2>
        {title} <small>{of.length}</small>
      </h2>
      {of.length === 0 && <small>Nothing is {title.toLowerCase()}.</small>}
      <ol className="jp-orca-rows">
        {of.slice(0, limit).map(entry => (
          <Entry key={entry.id} entry={entry} />
        ))}
      </ol>
      {of.length > limit && <Button label="Show more" onClick={() => setLimit(limit + PAGE)} />}
    </section>
  );
}

function Entry({ entry }: { entry: IQueueEntry }): React.ReactElement {
  const { engine } = useOrca();
  const { id, title, state, account, host } = entry;
  const agent = useFact(({ fleet }) => fleet.agents.get(id));
  const facts = [KINDS[entry.kind], entry.agent, account !== 'default' && account, host];
  const start = () => engine.call('queue.start', { id }).catch(error => showError('Start', error));
  return (
    <li aria-label={title}>
      {agent && state !== 'waiting' ? <AgentBadge agent={agent} /> : <Badge status="queued" />}
      <div>
        <div className="jp-orca-line">
          <span className="jp-orca-name" title={title}>
            {title}
          </span>
          <Elapsed since={entry.since} />
        </div>
        <small>{facts.filter(Boolean).join(' · ')}</small>
        {entry.reason && <p>{entry.reason}</p>}
      </div>
      <div className="jp-orca-buttons">
        {state === 'waiting' && (
          <Button label="Start now" hint="Start it whatever the limits" onClick={start} />
        )}
        <Action run={[CommandIDs.openAgentTerminal, agent?.id]} label="Terminal" />
        <Action run={[CommandIDs.stopAgent, agent?.id]} label="Stop" />
        <Action run={[CommandIDs.stopLane, agent?.worktree]} label="Stop" />
      </div>
    </li>
  );
}
