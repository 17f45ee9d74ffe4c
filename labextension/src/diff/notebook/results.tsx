import * as React from 'react';

import type { IFileDiff } from '../../api/generated';
import { annotateOutput } from '../../browser/output';
import { Button } from '../../ui/button';
import { Pending, useOrca } from '../../ui/context';
import { failureOf, useLatest, useNear } from '../../ui/loading';
import { bytes } from '../../ui/wording';
import { useFileArgs } from '../context';
import { useReview } from '../desk';
import { Markdown, Outputs } from '../outputs';
import type { ShownCell } from './cell';

/** Outputs up to this size load as they come into view, and larger ones on a click. */
const UNASKED_BYTES = 3_000_000;

/** What a cell looks like in the notebook, before and after: its outputs, or its Markdown. */
export function Results({ file, cell }: { file: IFileDiff; cell: ShownCell }): React.ReactElement {
  const { engine } = useOrca();
  const { old_index, new_index, outputs_before, outputs_after } = cell;
  const markdown = cell.cell_type === 'markdown';
  const isPair = old_index !== null && new_index !== null;
  const compared = isPair && cell.changes.includes(markdown ? 'source' : 'outputs');
  const only = new_index === null ? 'before' : 'after';
  const sides = compared ? (['before', 'after'] as const) : ([only] as const);
  const size = sides.reduce((sum, side) => sum + cell[`outputs_size_${side}`], 0);

  const host = React.useRef<HTMLDivElement>(null);
  const near = useNear(host);
  const [asked, setAsked] = React.useState(false);
  const held = size > UNASKED_BYTES && !asked;
  const args = useFileArgs(file);
  const load = React.useCallback(
    async () =>
      outputs_before && outputs_after
        ? { before: outputs_before, after: outputs_after }
        : engine.call('diff.outputs', { ...args, old_index, new_index }),
    [engine, args, old_index, new_index, outputs_before, outputs_after]
  );
  const outputs = useLatest(load, null, near && !held && size > 0);
  const loadAttachments = React.useCallback(
    () => engine.call('diff.outputs', { ...args, old_index, new_index }),
    [engine, args, old_index, new_index]
  );
  const attaches = markdown && (cell.before + cell.after).includes('attachment:');
  const attached = useLatest(loadAttachments, null, near && attaches).value;

  const label = (noun: string, side: string) =>
    compared ? `${noun} ${side}` : isPair && !markdown ? `${noun}, unchanged` : noun;
  const { canComment } = useReview();
  const comment = (node: HTMLElement) => {
    const output = { node, path: file.path, cell: new_index! + 1, source: cell.after };
    void annotateOutput(engine, output, [engine.fleet.worktrees.get(args.worktree)!]);
  };
  const shown = outputs.value;
  return (
    <div className="jp-orca-outputs" ref={host}>
      {markdown &&
        sides.map(side => (
          <figure key={side}>
            <figcaption>{label('Rendered', side)}</figcaption>
            <Markdown source={embed(cell[side], attached?.[`attachments_${side}`] ?? {})} />
          </figure>
        ))}
      {size === 0 ? null : shown ? (
        sides.map(side => (
          <Outputs
            key={side}
            label={label('Output', side)}
            outputs={shown[side]}
            onComment={side === 'after' && canComment ? comment : undefined}
          />
        ))
      ) : held ? (
        <figure>
          <Button label={`Load outputs (${bytes(size)})`} onClick={() => setAsked(true)} />
        </figure>
      ) : (
        <Pending error={failureOf(outputs)} />
      )}
    </div>
  );
}

/** Markdown in which attached images stand in place of their names. */
function embed(source: string, attachments: Record<string, unknown>): string {
  return source.replace(/attachment:([^\s)"']+)/g, (link, name: string) => {
    const bundle = Object.entries(attachments).find(([key]) =>
      [key, encodeURI(key)].includes(name)
    );
    const [type, data] = Object.entries((bundle?.[1] ?? {}) as Record<string, unknown>)[0] ?? [];
    const base64 = [data].flat().join('').replace(/\s/g, '');
    return /^image\/(png|jpeg|gif|webp)$/.test(type) ? `data:${type};base64,${base64}` : link;
  });
}
