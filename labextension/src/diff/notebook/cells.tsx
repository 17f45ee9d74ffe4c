import * as React from 'react';

import type { ICellDiff, IFileDiff, INotebookCell } from '../../api/generated';
import { Pending, useOrca } from '../../ui/context';
import { failureOf, useLatest } from '../../ui/loading';
import { count } from '../../ui/wording';
import type { IPlaced } from '../comments/places';
import { Remarks } from '../comments/remarks';
import { useFileArgs } from '../context';
import { useChooser } from '../dropping';
import { Unfold } from '../text';
import { Cell, isOn, numberOf, type ShownCell } from './cell';

/** How many cells are drawn at first, and for each click on a fold. */
const STEP = 25;

/** Unchanged cells of the new side, from `start` up to `stop`. */
interface IGap {
  start: number;
  stop: number;
  open: boolean;
}

/** A notebook's changed cells, with the others folded between them. */
export function Cells(props: { file: IFileDiff; placed: IPlaced[] }): React.ReactElement {
  const { file, placed } = props;
  const cells = file.cells ?? [];
  const [limit, setLimit] = React.useState(STEP);
  const [unfolded, setUnfolded] = React.useState<IGap[]>([]);
  const choose = useChooser(file, 'cells', cells.map(placeOf));

  const isWanted = (index: number) =>
    unfolded.some(gap => holds(gap, index)) ||
    placed.some(({ side, cell }) => side === 'new' && cell === index);
  const rest = Math.max(cells.length - limit, 0);
  const all = inOrder(cells, file.cell_count ?? 0, isWanted);
  const entries = rest > 0 ? all.slice(0, all.indexOf(cells[limit])) : all;
  const on = (entry: ICellDiff | IGap) =>
    placed.filter(at =>
      'open' in entry ? at.side === 'new' && holds(entry, at.cell) : isOn(entry, at)
    );
  const drawn = new Set(placed.length > 0 ? entries.flatMap(on) : []);

  const keys = keysOf(entries);
  const unfold = ({ start, stop }: IGap) =>
    setUnfolded([...unfolded, { start, stop: Math.min(stop, start + STEP), open: true }]);
  return (
    <>
      <Remarks
        of={placed.filter(at => !drawn.has(at)).map(at => ({ ...at, cell: null, line: null }))}
      />
      {entries.map((entry, index) => {
        const key = keys[index];
        if (!('open' in entry)) {
          const choice = choose?.(placeOf(entry), numberOf(entry));
          return <Cell key={key} file={file} cell={entry} placed={on(entry)} choice={choice} />;
        }
        const label = `Show ${count(entry.stop - entry.start, 'unchanged cell')}`;
        return entry.open ? (
          <Unchanged key={key} file={file} gap={entry} placed={on(entry)} />
        ) : (
          <Unfold key={key} label={label} onClick={() => unfold(entry)} />
        );
      })}
      {rest > 0 && (
        <Unfold
          label={`Show more (${count(rest, 'changed cell')} left)`}
          onClick={() => React.startTransition(() => setLimit(limit + STEP))}
        />
      )}
    </>
  );
}

function placeOf({ old_index, new_index }: ICellDiff) {
  return { old_index, new_index };
}

/** Old indexes stay the same while an agent edits, so cells keep their elements by them. */
function keysOf(entries: (ICellDiff | IGap)[]): string[] {
  let [last, since] = [-1, 0];
  return entries.map(entry => {
    const old = 'open' in entry ? null : entry.old_index;
    [last, since] = old === null ? [last, since + 1] : [old, 0];
    return `${last}+${since}`;
  });
}

function holds({ start, stop }: IGap, index: number | null): boolean {
  return index !== null && start <= index && index < stop;
}

function inOrder(cells: ICellDiff[], total: number, isWanted: (index: number) => boolean) {
  const changed = new Set(cells.map(cell => cell.new_index));
  const entries: (ICellDiff | IGap)[] = [];
  let [old, next] = [0, 0];
  const pass = (goesOn: () => boolean) => {
    for (; next < total && !changed.has(next) && goesOn(); next++, old++) {
      const [last, open] = [entries.at(-1), isWanted(next)];
      if (last && 'open' in last && last.open === open) {
        last.stop++;
      } else {
        entries.push({ start: next, stop: next + 1, open });
      }
    }
  };
  for (const cell of cells) {
    // A removed cell goes after the unchanged ones that were before it.
    pass(() => cell.new_index !== null || old < cell.old_index!);
    entries.push(cell);
    next = cell.new_index === null ? next : cell.new_index + 1;
    old = cell.old_index === null || cell.moved ? old : cell.old_index + 1;
  }
  pass(() => true);
  return entries;
}

function Unchanged(props: { file: IFileDiff; gap: IGap; placed: IPlaced[] }): React.ReactElement {
  const { engine } = useOrca();
  const { file, placed } = props;
  const { start, stop } = props.gap;
  const args = useFileArgs(file);
  const load = React.useCallback(
    async () => (await engine.call('diff.cells', { ...args, start, stop })).map(asContext),
    [engine, args, start, stop]
  );
  const loaded = useLatest(load, null);
  return (
    <>
      {loaded.value?.map(cell => (
        <Cell
          key={cell.new_index}
          file={file}
          cell={cell}
          placed={placed.filter(at => isOn(cell, at))}
        />
      )) ?? <Pending error={failureOf(loaded)} />}
    </>
  );
}

function asContext({ id, index, cell_type, source, outputs_size }: INotebookCell): ShownCell {
  return {
    status: 'unchanged',
    id,
    cell_type,
    old_index: null,
    new_index: index,
    moved: false,
    changes: [],
    before: source,
    after: source,
    patch: '',
    metadata: [],
    outputs_size_before: 0,
    outputs_size_after: outputs_size
  };
}
