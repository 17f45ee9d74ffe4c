import * as React from 'react';

import type { ITicketSource, ITicketSources } from '../api/generated';
import { Button, Tick, Toggle } from '../ui/button';
import { LinkNotice, Pending, useFact, useLoaded, useOrca } from '../ui/context';
import { showError } from '../ui/dialogs';
import { useCounter, useSettled } from '../ui/loading';
import { Notes } from '../ui/notes';
import { Board, List } from './results';
import { SERVICE_NAMES, type TicketKind, TYPING_MS } from './support';

type Mode = TicketKind | 'board';

export default function Tickets({ repo }: { repo: string }): React.ReactElement {
  const connected = useFact(({ link }) => link === 'connected');
  // Once shown, it stays through a lost connection, with what was typed into it.
  const [started, setStarted] = React.useState(false);
  if (connected && !started) {
    setStarted(true);
  }
  return started ? <Sources repo={repo} /> : <LinkNotice />;
}

function Sources({ repo }: { repo: string }): React.ReactElement {
  const { engine } = useOrca();
  const [revision, refresh] = useCounter();
  const load = React.useCallback(() => engine.call('ticket.sources', { repo }), [engine, repo]);
  const { value, error } = useLoaded(load, revision);
  if (value?.sources.length) {
    return <Finder repo={repo} found={value} revision={revision} refresh={refresh} />;
  }
  return (
    <div className="jp-orca-tickets">
      {value ? (
        <p>
          This repository has no remote on GitHub, GitLab or Bitbucket, and no tracker is set up.
          For Linear, run <code>keyring set jupyter-orca linear</code> in a terminal. For Jira, set{' '}
          <code>trackers.jira.url</code> in your config.yaml.
        </p>
      ) : (
        <Pending error={error} />
      )}
      <Notes of={value?.notes ?? []} />
      <div>{Boolean(value ?? error) && <Button label="Look again" onClick={refresh} />}</div>
    </div>
  );
}

function modesOf({ service, kinds }: ITicketSource): [Mode, string][] {
  const all: [Mode, string][] = [
    ['issue', 'Issues'],
    ['pull', service === 'gitlab' ? 'Merge requests' : 'Pull requests'],
    ['board', 'Board']
  ];
  return all.filter(([mode]) => kinds.includes(mode === 'board' ? 'issue' : mode));
}

function Finder(props: {
  repo: string;
  found: ITicketSources;
  revision: number;
  refresh: () => void;
}): React.ReactElement {
  const { repo, found, revision, refresh } = props;
  const { engine } = useOrca();
  const [chosen, setChosen] = React.useState({ service: '', mode: '', mine: false, closed: false });
  const choose = (change: Partial<typeof chosen>) => setChosen({ ...chosen, ...change });
  const [typed, setTyped] = React.useState('');
  const search = useSettled(typed.trim(), TYPING_MS);
  const source = found.sources.find(each => each.service === chosen.service) ?? found.sources[0];
  const { service } = source;
  const modes = modesOf(source);
  const [mode] = modes.find(([each]) => each === chosen.mode) ?? modes[0];
  // What was ticked holds until a refresh brings the engine's word.
  const [ticked, setTicked] = React.useState({ over: found, on: found.progress });
  const progress = ticked.over === found ? ticked.on : found.progress;
  const setProgress = (on: boolean) => setTicked({ over: found, on });
  const track = (on: boolean) => {
    setProgress(on);
    engine.call('ticket.set', { repo, progress: on }).catch((error: unknown) => {
      setProgress(!on);
      void showError('Ticket progress', error);
    });
  };
  const shared = { repo, service, search, revision };
  return (
    <div className="jp-orca-tickets">
      <div className="jp-orca-ticket-bar">
        <select
          aria-label="Service"
          value={service}
          onChange={event => choose({ service: event.target.value })}
        >
          {found.sources.map(each => (
            <option key={each.service} value={each.service}>
              {[SERVICE_NAMES[each.service], each.place].filter(Boolean).join(': ')}
            </option>
          ))}
        </select>
        <div className="jp-orca-ticket-modes" role="group" aria-label="Show">
          {modes.map(([each, label]) => (
            <Toggle
              key={each}
              label={label}
              on={each === mode}
              onChange={() => choose({ mode: each })}
            />
          ))}
        </div>
        <input
          type="search"
          aria-label="Search tickets"
          placeholder="Words, a key or a link"
          spellCheck={false}
          value={typed}
          onChange={event => setTyped(event.target.value)}
        />
        {mode === 'issue' && (
          <Tick on={chosen.mine} onChange={mine => choose({ mine })}>
            Mine
          </Tick>
        )}
        {mode !== 'board' && (
          <Tick on={chosen.closed} onChange={closed => choose({ closed })}>
            Closed too
          </Tick>
        )}
        <Button label="Refresh" onClick={refresh} />
      </div>
      {(service === 'linear' || service === 'jira') && (
        <Tick on={progress} onChange={track}>
          Move this repository’s tickets to started, in review and done as work goes on
        </Tick>
      )}
      <Notes of={found.notes} />
      {mode === 'board' ? (
        <Board key={service} {...shared} />
      ) : (
        <List
          key={`${service} ${mode}`}
          {...shared}
          kind={mode}
          mine={mode === 'issue' && chosen.mine}
          closed={chosen.closed}
        />
      )}
    </div>
  );
}
