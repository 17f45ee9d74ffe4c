import * as React from 'react';

import type { ICellPlace, IFileDiff, IHunk, ISelection } from '../api/generated';
import { Button } from '../ui/button';
import { type Desk, useDesk, useReview } from './desk';

function whole({ path, old_path, version }: IFileDiff): ISelection {
  return { path, old_path, version };
}

function isPartial(selection: ISelection | undefined): boolean {
  return !!(selection?.hunks ?? selection?.cells);
}

/**
 * What to leave out of a landing. A whole file stays out however it changes. Parts keep the version
 * in which they were chosen, so the engine refuses them once the file has moved on.
 */
export function droppedFrom(files: IFileDiff[], desk: Desk): ISelection[] {
  return files.flatMap(file => {
    const selection = desk.state.dropped.get(file.path);
    return !selection ? [] : isPartial(selection) ? selection : whole(file);
  });
}

function Take(props: {
  label: string;
  taken: boolean | 'partly';
  tabIndex?: number;
  onChange: (taken: boolean) => void;
}): React.ReactElement {
  return (
    <input
      type="checkbox"
      className="jp-orca-take-box"
      title={props.label}
      aria-label={props.label}
      data-key="x"
      tabIndex={props.tabIndex}
      checked={props.taken === true}
      ref={box => void (box && (box.indeterminate = props.taken === 'partly'))}
      onChange={event => props.onChange(event.target.checked)}
    />
  );
}

/** The check box of a file or folder. */
export function TakeFiles(props: { name: string; files: IFileDiff[]; tabIndex?: number }) {
  const { desk, canDrop } = useReview();
  const { files } = props;
  const taken = useDesk(desk, ({ dropped }) => {
    const selections = files.map(({ path }) => dropped.get(path));
    const none = selections.every(selection => selection && !isPartial(selection));
    return !selections.some(Boolean) || (!none && 'partly');
  });
  const take = (on: boolean) => desk.drop(files.map(it => [it.path, on ? undefined : whole(it)]));
  return canDrop ? (
    <Take label={`Take ${props.name}`} taken={taken} tabIndex={props.tabIndex} onChange={take} />
  ) : null;
}

export type Chooser<T> = (part: T, name: string) => { box: React.ReactNode; dropped: boolean };

/** Check boxes for the hunks or cells of a file, which are `all` that it has. */
export function useChooser<T extends IHunk | ICellPlace>(
  file: IFileDiff,
  kind: 'hunks' | 'cells',
  all: T[]
): Chooser<T> | undefined {
  const { desk, canDrop } = useReview();
  const selection = useDesk(desk, ({ dropped }) => dropped.get(file.path));
  if (!canDrop || file.status === 'deleted' || (file.status === 'added' && kind === 'hunks')) {
    return undefined;
  }
  const chosen = selection?.version === file.version ? (selection[kind] as T[] | undefined) : [];
  const out = !selection ? [] : isPartial(selection) ? (chosen ?? []) : all;
  const keys = new Set(out.map(part => JSON.stringify(part)));
  return (part, name) => {
    const key = JSON.stringify(part);
    const take = (on: boolean) => {
      const parts = on ? out.filter(other => JSON.stringify(other) !== key) : [...out, part];
      // Without any of its edits, a renamed file is still renamed.
      const nothing = parts.length === all.length && file.status !== 'renamed';
      const left = nothing ? whole(file) : { ...whole(file), [kind]: parts };
      desk.drop([[file.path, parts.length > 0 ? left : undefined]]);
    };
    const box = <Take label={`Take ${name}`} taken={!keys.has(key)} onChange={take} />;
    return { box, dropped: keys.has(key) };
  };
}

export function OutdatedChoice({ file }: { file: IFileDiff }): React.ReactElement | null {
  const { desk, canDrop } = useReview();
  const selection = useDesk(desk, ({ dropped }) => dropped.get(file.path));
  return canDrop && isPartial(selection) && selection?.version !== file.version ? (
    <p className="jp-orca-note" role="status">
      This file has changed since you left parts of it out. Choose them again before you land it.{' '}
      <Button label="Take all of it" onClick={() => desk.drop([[file.path, undefined]])} />
    </p>
  ) : null;
}
