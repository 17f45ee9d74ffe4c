import * as React from 'react';

import type { IComparedFile, IComparedLane, IRace } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { Counts } from '../diff/controls';
import { useRevision } from '../diff/revision';
import { Unfold } from '../diff/text';
import { Button } from '../ui/button';
import { Action } from '../ui/command-buttons';
import { LinkNotice, Pending, useOrca } from '../ui/context';
import { useLatest, useNear } from '../ui/loading';
import { Notes } from '../ui/notes';
import { Best, Score } from '../ui/score';
import { count } from '../ui/wording';
import { Group, twinsOf } from './group';
import type { ICellChoice, IPair } from './view';

const PAGE = 200;
const CELLS = 20;

interface IOpeners {
  onPair: (pair: IPair) => void;
  onCell: (cell: ICellChoice) => void;
}

/** Files and their changed cells by lanes. It stays while `hidden`, to keep the reader's place. */
export function Grid(props: IOpeners & { race: IRace; hidden: boolean }): React.ReactElement {
  const { engine } = useOrca();
  const { race } = props;
  const host = React.useRef<HTMLDivElement>(null);
  const [offset, setOffset] = React.useState(0);
  const [revision] = useRevision(...race.lanes.map(lane => lane.worktree));
  const load = React.useCallback(
    () => engine.call('race.compare', { race: race.id, offset, limit: PAGE }),
    [engine, race.id, offset]
  );
  const { value: grid, error } = useLatest(load, revision, useNear(host));
  const lanes = grid?.lanes ?? [];

  const heading = ({ name, worktree, group }: IComparedLane, index: number) => {
    const lane = race.lanes.find(it => it.worktree === worktree);
    const twins = twinsOf(
      lanes.map(it => it.name),
      lanes.map(it => it.group),
      index
    );
    return (
      <th key={worktree} scope="col">
        <div className="jp-orca-line">
          {name} {race.best === name && <Best />}
        </div>
        <div className="jp-orca-line">
          {lane && (
            <span title={race.metric ?? undefined}>
              <Score of={lane} />
            </span>
          )}
          <Action run={[CommandIDs.openDiff, worktree]} label="Diff" />
        </div>
        {group === 0 && <small>No changes</small>}
        {!!group && twins.length > 0 && <small>Identical to {twins.join(', ')}</small>}
      </th>
    );
  };
  return (
    <div className="jp-orca-comparison" hidden={props.hidden} ref={host}>
      <LinkNotice />
      {(!grid || !!error) && <Pending error={error} />}
      <Notes of={lanes.flatMap(({ name, note }) => (note ? `${name}: ${note}` : []))} />
      {grid && (
        <table className="jp-orca-table">
          <thead>
            <tr>
              <th scope="col">{count(grid.total, 'changed file')}</th>
              {lanes.map(heading)}
            </tr>
          </thead>
          {grid.files.map(file => (
            <FileRows key={file.path} {...props} file={file} lanes={lanes} />
          ))}
        </table>
      )}
      {grid && (
        <p className="jp-orca-empty">
          {offset > 0 && <Button label="Previous files" onClick={() => setOffset(offset - PAGE)} />}{' '}
          {offset + PAGE < grid.total && (
            <Button label="Next files" onClick={() => setOffset(offset + PAGE)} />
          )}{' '}
          In a row, lanes with the same letter have identical results.
        </p>
      )}
    </div>
  );
}

function FileRows(props: IOpeners & { file: IComparedFile; lanes: IComparedLane[] }) {
  const { file, lanes } = props;
  const { path } = file;
  const [limit, setLimit] = React.useState(CELLS);
  const names = lanes.map(lane => lane.name);
  const groups = file.lanes.map(change => change.group);
  const mark = (all: (number | null)[], index: number) =>
    all[index] ? (
      <Group group={all[index]} twins={twinsOf(names, all, index)} />
    ) : (
      <small>{all[index] === 0 ? 'unchanged' : 'unknown'}</small>
    );

  // A file's name opens the first two lanes that differ in it.
  const other = groups.findIndex(group => group !== null && group !== groups[0]);
  const pair =
    other < 0
      ? { worktree: lanes[0].worktree }
      : { worktree: lanes[other].worktree, against: lanes[0].worktree };
  return (
    <tbody>
      <tr>
        <th scope="row">
          <button type="button" title={path} onClick={() => props.onPair({ ...pair, path })}>
            {path}
          </button>
        </th>
        {file.lanes.map((change, index) => (
          <td key={index}>
            {change.status ? (
              <button
                type="button"
                title={`Show what ${names[index]} did to it`}
                onClick={() => props.onPair({ worktree: lanes[index].worktree, path })}
              >
                {mark(groups, index)}
                {change.status !== 'modified' && <small>{change.status}</small>}
                <Counts {...change} />
              </button>
            ) : (
              mark(groups, index)
            )}
          </td>
        ))}
      </tr>
      {file.cells.slice(0, limit).map(cell => (
        <tr key={`${cell.lane} ${cell.cell}`} className="jp-mod-cell">
          <th scope="row">
            <button
              type="button"
              title="Show this cell in every lane"
              onClick={() => props.onCell({ ...cell, path })}
            >
              {cell.lane === null ? 'Cell' : 'New cell'} {cell.cell} <code>{cell.title}</code>
            </button>
          </th>
          {cell.groups.map((_, index) => (
            <td key={index}>{mark(cell.groups, index)}</td>
          ))}
        </tr>
      ))}
      {file.cells.length > limit && (
        <tr>
          <td colSpan={lanes.length + 1}>
            <Unfold
              label={`Show more (${count(file.cells.length - limit, 'cell')} left)`}
              onClick={() => setLimit(limit + 5 * CELLS)}
            />
          </td>
        </tr>
      )}
    </tbody>
  );
}
