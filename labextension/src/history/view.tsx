import * as React from 'react';

import type { ILeaderboard, IPastRace } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { Button } from '../ui/button';
import { Action } from '../ui/command-buttons';
import { LinkNotice, Pending, useFact, useOrca } from '../ui/context';
import { confirm, showError } from '../ui/dialogs';
import { useLatest } from '../ui/loading';
import { rounded } from '../ui/score';

const PAGE = 50;

export default function History({ repo }: { repo: string }): React.ReactElement {
  const { engine } = useOrca();
  const connected = useFact(({ link }) => link === 'connected');
  const revision = useFact(({ fleet }) =>
    [...fleet.races.values()]
      .filter(race => race.repo === repo && race.state !== 'running')
      .map(race => [race.id, race.state, race.best])
      .join()
  );
  const load = React.useCallback(
    () => Promise.all([engine.call('leaderboard', { repo }), engine.call('history', { repo })]),
    [engine, repo]
  );
  const { value, error } = useLatest(load, revision, connected);
  const [limit, setLimit] = React.useState(PAGE);
  if (!value) {
    return connected ? <Pending error={error} /> : <LinkNotice />;
  }
  const [boards, past] = value;
  if (past.length === 0) {
    return <p className="jp-orca-empty">No race has ended in this repository yet.</p>;
  }
  const races = [...past].sort((a, b) => b.created_at - a.created_at);
  return (
    <div className="jp-orca-history">
      {boards.map(board => (
        <Standings key={board.tag ?? ''} board={board} />
      ))}
      <section aria-label="Past races">
        <h2>Past races</h2>
        <table className="jp-orca-table">
          <Titles of={['Race', 'Winner', 'Score', 'Spent', 'Actions']} />
          <tbody>
            {races.slice(0, limit).map(race => (
              <PastRace key={race.id} race={race} />
            ))}
          </tbody>
        </table>
        {races.length > limit && (
          <Button label="Show older races" onClick={() => setLimit(limit + PAGE)} />
        )}
      </section>
    </div>
  );
}

function Titles({ of }: { of: string[] }): React.ReactElement {
  return (
    <thead>
      <tr>
        {of.map(title => (
          <th key={title} scope="col">
            {title}
          </th>
        ))}
      </tr>
    </thead>
  );
}

function duration(seconds: number): string {
  return seconds < 120 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

function Standings({ board }: { board: ILeaderboard }): React.ReactElement {
  const title = board.tag === null ? 'All races' : `Tagged ${board.tag}`;
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      <p>
        {board.with_winner} of {board.races} had a winner.
        {board.compared > 0 &&
          ` The lanes made the same change in ${board.agreed} of ${board.compared}.`}
      </p>
      <table className="jp-orca-table jp-mod-standings">
        <Titles of={['Agent', 'Races', 'Wins against others', 'Median time', 'Median tokens']} />
        <tbody>
          {board.agents.map(({ agent, races, wins, contests, seconds, tokens }) => (
            <tr key={agent}>
              <td className="jp-orca-name">{agent}</td>
              <td>{races}</td>
              <td>
                <span className="jp-orca-share" aria-hidden>
                  <span style={{ width: `${(100 * wins) / (contests || 1)}%` }} />
                </span>
                {wins} of {contests}
              </td>
              <td>{duration(seconds)}</td>
              <td>{tokens?.toLocaleString() ?? 'Unknown'}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function PastRace({ race }: { race: IPastRace }): React.ReactElement {
  const { engine } = useOrca();
  const { id, name, baseline, score } = race;
  const emptied = useFact(
    ({ fleet }) => fleet.races.has(id) && fleet.isEmptied(fleet.races.get(id)!)
  );
  const remove = async () => {
    const effect = 'Its scores, diffs, logs and comments are deleted for good. Your files stay.';
    if (await confirm(`Delete ${name}?`, effect, 'Delete')) {
      await engine.call('race.delete', { race: id }).catch(error => showError('Delete', error));
    }
  };
  const scores = [baseline, score].flatMap(value => (value === null ? [] : rounded(value)));
  return (
    <tr>
      <td className="jp-mod-prose" title={race.task}>
        <strong>{name}</strong>
        <small>
          {[new Date(race.created_at * 1000).toLocaleDateString(), race.state, ...race.tags].join(
            ' · '
          )}
        </small>
      </td>
      <td>
        {race.winner ?? 'None'}
        {race.agreed && <small>All made the same change</small>}
      </td>
      <td>
        {scores.join(' → ')}
        <small>{race.metric}</small>
      </td>
      <td>
        {duration(race.seconds)}
        {race.tokens !== null && <small>{race.tokens.toLocaleString()} tokens</small>}
      </td>
      <td>
        <div className="jp-orca-buttons">
          <Action run={[CommandIDs.openScoreboard, id]} label="Scoreboard" />
          {emptied && <Button label="Delete" onClick={remove} />}
        </div>
      </td>
    </tr>
  );
}
