import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { RaceButtons } from '../races/buttons';
import { LinkNotice, Pending, useFact, useOrca } from '../ui/context';
import { useLatest } from '../ui/loading';
import { Part } from './part';
import { Row } from './row';

/** The engine draws the parts, as it does for a saved notebook. We add what can be pressed. */
export default function Scoreboard({
  id,
  inCell
}: {
  id: string;
  inCell?: boolean;
}): React.ReactElement {
  const { engine } = useOrca();
  const race = useFact(({ fleet }) => fleet.races.get(id));
  const connected = useFact(({ link }) => link === 'connected');
  const load = React.useCallback(() => engine.call('race.board', { race: id }), [engine, id]);
  const { value: board, error } = useLatest(load, race, connected && !!race);
  if (!race) {
    return connected ? <p className="jp-orca-empty">This race was deleted.</p> : <LinkNotice />;
  }
  if (!board) {
    return <Pending error={error} />;
  }
  return (
    <section className="jp-orca-sb jp-orca-scoreboard" aria-label={`Scoreboard of ${race.name}`}>
      <Part html={board.styles} />
      {connected ? !!error && <Pending error={error} /> : <LinkNotice />}
      <Part html={board.heading} />
      <table>
        <thead>
          <tr>
            {Object.entries(board.titles).map(([column, html]) => (
              <th key={column} scope="col">
                <Part html={html} />
              </th>
            ))}
          </tr>
        </thead>
        {board.rows.map(row => (
          <Row key={row.name} race={race} row={row} />
        ))}
      </table>
      <Part html={board.chart} />
      <div className="jp-orca-sb-footer">
        <div role="status">
          <Part html={board.outcome} />
        </div>
        <div className="jp-orca-buttons">
          <RaceButtons race={race} more={inCell ? [[CommandIDs.openScoreboard, id]] : []} />
        </div>
      </div>
    </section>
  );
}
