import * as React from 'react';

import type { ICellDiff } from '../api/generated';
import { Outputs } from './outputs';
import { TextDiff } from './text';

export function Cell(props: { cell: ICellDiff; language?: string }): React.ReactElement {
  const { cell } = props;
  const { status, old_index, new_index, outputs_before = [], outputs_after = [] } = cell;
  const number = (new_index ?? old_index ?? 0) + 1;
  const remarks = [
    cell.cell_type,
    status === 'moved' && `was cell ${(old_index ?? 0) + 1}`,
    status !== 'added' &&
      status !== 'removed' &&
      cell.changes.length > 0 &&
      `${cell.changes.join(' and ')} changed`
  ];
  const compared = old_index !== null && new_index !== null && cell.changes.includes('outputs');
  return (
    <section className="jp-orca-cell" aria-label={`Cell ${number}, ${status}`}>
      <header className="jp-orca-line">
        <span className="jp-orca-name">Cell {number}</span>
        <span className={`jp-orca-change jp-mod-${status}`}>{status}</span>
        <small>{remarks.filter(Boolean).join(' · ')}</small>
      </header>
      <TextDiff
        before={cell.before}
        after={cell.after}
        language={cell.cell_type === 'code' ? props.language : cell.cell_type}
      />
      <div className="jp-orca-outputs">
        {compared ? (
          <>
            <Outputs label="Output before" outputs={outputs_before} />
            <Outputs label="Output after" outputs={outputs_after} />
          </>
        ) : (
          <SoleOutputs outputs={status === 'removed' ? outputs_before : outputs_after} />
        )}
      </div>
    </section>
  );
}

function SoleOutputs(props: { outputs: Record<string, unknown>[] }): React.ReactElement | null {
  return props.outputs.length > 0 ? <Outputs label="Output" outputs={props.outputs} /> : null;
}
