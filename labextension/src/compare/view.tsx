import * as React from 'react';

import type { IComparedCell, IRace } from '../api/generated';
import type { IDiffSubject } from '../diff/context';
import { Desk } from '../diff/desk';
import { Review } from '../diff/review';
import { Toggle } from '../ui/button';
import { LinkNotice, useFact } from '../ui/context';
import { Grid } from './grid';
import { Versions } from './versions';

type Tools = Omit<IDiffSubject, 'worktree'>;

/** Two lanes by the ids of their worktrees. Without `against`, the other side is the base. */
export interface IPair {
  worktree: string;
  against?: string;
  path?: string;
}

export interface ICellChoice extends IComparedCell {
  path: string;
}

export default function CompareView({ race: id, ...tools }: Tools & { race: string }) {
  const race = useFact(({ fleet }) => fleet.races.get(id));
  const connected = useFact(({ link }) => link === 'connected');
  if (race) {
    return <Comparison race={race} tools={tools} />;
  }
  return connected ? <p className="jp-orca-empty">This race no longer exists.</p> : <LinkNotice />;
}

function Comparison({ race, tools }: { race: IRace; tools: Tools }): React.ReactElement {
  const [mode, setMode] = React.useState<'grid' | 'pair' | 'cell'>('grid');
  const [first, second] = race.lanes.map(lane => lane.worktree);
  const [pair, setPair] = React.useState<IPair>({ worktree: second ?? first, against: first });
  const [cell, setCell] = React.useState<ICellChoice>();

  const tab = (name: typeof mode, label: string) => (
    <Toggle label={label} on={mode === name} onChange={() => setMode(name)} />
  );
  const lanes = race.lanes.map(({ name, worktree }) => (
    <option key={worktree} value={worktree}>
      {name}
    </option>
  ));
  return (
    <>
      <div className="jp-orca-toolbar">
        {tab('grid', 'All lanes')}
        {tab('pair', 'Two lanes')}
        {cell && tab('cell', `Cell ${cell.cell}`)}
        <span className="jp-orca-toolbar-text">{mode === 'cell' && cell?.path}</span>
        {mode === 'pair' && (
          <>
            <select
              aria-label="Old side"
              value={pair.against ?? ''}
              onChange={({ target }) => setPair({ ...pair, against: target.value || undefined })}
            >
              <option value="">the base</option>
              {lanes}
            </select>
            →
            <select
              aria-label="New side"
              value={pair.worktree}
              onChange={({ target }) => setPair({ ...pair, worktree: target.value })}
            >
              {lanes}
            </select>
          </>
        )}
      </div>
      <Grid
        race={race}
        hidden={mode !== 'grid'}
        onPair={chosen => {
          setPair(chosen);
          setMode('pair');
        }}
        onCell={chosen => {
          setCell(chosen);
          setMode('cell');
        }}
      />
      {mode === 'pair' && (
        <Review
          key={`${pair.worktree} ${pair.against}`}
          {...tools}
          {...pair}
          desk={Desk.named(`compare ${pair.worktree} ${pair.against}`)}
        />
      )}
      {mode === 'cell' && cell && <Versions race={race} cell={cell} tools={tools} />}
    </>
  );
}
