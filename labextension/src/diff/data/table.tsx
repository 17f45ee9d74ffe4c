import * as React from 'react';

import type { IColumnDiff, IFileDiff, IRowDiff, ITableDiff } from '../../api/generated';
import { Pending, useOrca } from '../../ui/context';
import { failureOf, useLatest } from '../../ui/loading';
import { Notes } from '../../ui/notes';
import { count } from '../../ui/wording';
import { useFileArgs } from '../context';
import { Unfold } from '../text';

/** A wide table shows this many columns at first, the changed ones before the others. */
const STEP = 30;
const SUMMARIES = ['type', 'missing', 'distinct', 'min', 'mean', 'max'] as const;
const SIGNS = { added: '+', removed: '−', modified: '~' };

export function Table({ file }: { file: IFileDiff }): React.ReactElement {
  const { engine } = useOrca();
  const args = useFileArgs(file);
  const loaded = useLatest(
    React.useCallback(() => engine.call('diff.table', args), [engine, args]),
    null
  );
  const [limit, setLimit] = React.useState(STEP);
  const table = loaded.value;
  if (!table || failureOf(loaded)) {
    return <Pending error={failureOf(loaded)} />;
  }
  if (table.error) {
    return <Notes of={[table.error]} />;
  }
  const { columns } = table;
  const rank = ({ name, status }: IColumnDiff) => +(status === 'unchanged' && name !== table.key);
  const shown = [...columns.keys()]
    .sort((a, b) => rank(columns[a]) - rank(columns[b]))
    .slice(0, limit)
    .sort((a, b) => a - b);
  return (
    <div className="jp-orca-data">
      <Notes of={table.notes} />
      <p>{headline(table)}</p>
      <Columns columns={shown.map(index => columns[index])} />
      {table.rows.length > 0 && <Rows table={table} shown={shown} />}
      {columns.length > limit && (
        <Unfold
          label={`Show more (${count(columns.length - limit, 'column')} left)`}
          onClick={() => setLimit(limit + STEP)}
        />
      )}
    </div>
  );
}

function headline(table: ITableDiff): string {
  const { rows_before: before, rows_after: after } = table;
  if (before === null || after === null) {
    return count(after ?? before ?? 0, 'row');
  }
  const changes = (['added', 'removed', 'modified'] as const)
    .filter(status => table[`rows_${status}`] > 0)
    .map(status => `${table[`rows_${status}`].toLocaleString('en')} ${status}`);
  const from = before === after ? '' : `${before.toLocaleString('en')} → `;
  const key = table.key === null ? '' : `, paired by ${table.key}`;
  return `${from}${count(after, 'row')}: ${changes.join(', ') || 'none changed'}${key}`;
}

function Columns({ columns }: { columns: IColumnDiff[] }): React.ReactElement {
  return (
    <Grid caption="Columns" headings={['column', '', ...SUMMARIES]}>
      {columns.map(({ name, status, before, after }, index) => (
        <tr key={index} className={`jp-mod-${status}`}>
          <th scope="row">{name}</th>
          <td>
            {status !== 'unchanged' && (
              <span className={`jp-orca-change jp-mod-${status}`}>{status}</span>
            )}
          </td>
          {SUMMARIES.map(key => {
            const [old, now] = [before ?? after, after ?? before].map(
              summary => summary?.[key]?.toLocaleString('en') ?? ''
            );
            return <Value key={key} before={old} after={now} changed={old !== now} />;
          })}
        </tr>
      ))}
    </Grid>
  );
}

function Rows({ table, shown }: { table: ITableDiff; shown: number[] }): React.ReactElement {
  const total = table.rows_added + table.rows_removed + table.rows_modified;
  const sample =
    table.rows.length < total ? `: ${table.rows.length} of ${count(total, 'row')}` : '';
  const value = ({ before, after, changed }: IRowDiff, index: number) => {
    const { status } = table.columns[index];
    const values = status === 'removed' ? before : status === 'added' ? after : (after ?? before);
    if (!values) {
      return <td key={index} />;
    }
    const old = before?.[index] ?? null;
    return (
      <Value key={index} before={old} after={values[index]} changed={changed.includes(index)} />
    );
  };
  return (
    <Grid
      caption={`Changed rows${sample}`}
      headings={['', ...shown.map(index => table.columns[index].name)]}
    >
      {table.rows.map((row, index) => (
        <tr key={index} className={`jp-mod-${row.status}`}>
          <th scope="row" title={row.status} aria-label={row.status}>
            {SIGNS[row.status]}
          </th>
          {shown.map(column => value(row, column))}
        </tr>
      ))}
    </Grid>
  );
}

function Grid(props: { caption: string; headings: string[]; children: React.ReactNode }) {
  return (
    <figure>
      <figcaption>{props.caption}</figcaption>
      <div tabIndex={0}>
        <table className="jp-orca-table" aria-label={props.caption}>
          <thead>
            <tr>
              {props.headings.map((heading, index) => (
                <th key={index}>{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody>{props.children}</tbody>
        </table>
      </div>
    </figure>
  );
}

function Value(props: { before: string | null; after: string | null; changed: boolean }) {
  const [before, after] = [props.before, props.after].map(value => value ?? <i>missing</i>);
  return (
    <td>
      {props.changed ? (
        <>
          <del>{before}</del> → <ins>{after}</ins>
        </>
      ) : (
        after
      )}
    </td>
  );
}
