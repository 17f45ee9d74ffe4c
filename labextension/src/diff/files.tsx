import * as React from 'react';

import type { IFileDiff } from '../api/generated';
import { Pending, useLoaded, useOrca } from '../ui/context';
import { Fold } from '../ui/fold';
import { Notes } from '../ui/notes';
import { Cell } from './cell';
import { useDiff } from './context';
import { TextDiff } from './text';

const PAGE_SIZE = 100;

/** The first few files open by themselves, unless they are big. The rest load on a click. */
const OPEN_FILES = 8;
const OPEN_BYTES = 2_000_000;

/** One page of the changed files, with a button for the next. */
export function FilePage({ offset }: { offset: number }): React.ReactElement {
  const { engine } = useOrca();
  const { worktree, revision, since, until } = useDiff();
  const [continued, setContinued] = React.useState(false);
  const load = React.useCallback(
    () => engine.call('diff', { worktree, since, until, summary: true, offset, limit: PAGE_SIZE }),
    [engine, worktree, since, until, offset]
  );
  const { value: page, error } = useLoaded(load, revision);
  if (!page) {
    return <Pending error={error} />;
  }
  if (page.total === 0) {
    return <p className="jp-orca-empty">No files have changed.</p>;
  }
  const next = offset + PAGE_SIZE;
  return (
    <>
      {page.files.map((file, index) => (
        <Fold
          key={file.path}
          className="jp-orca-file"
          summary={<FileSummary file={file} />}
          open={offset + index < OPEN_FILES && largerSize(file) <= OPEN_BYTES}
        >
          <FileContent path={file.path} />
        </Fold>
      ))}
      {next < page.total &&
        (continued ? (
          <FilePage offset={next} />
        ) : (
          <p className="jp-orca-empty">
            {next} of {page.total} files{' '}
            <button type="button" className="jp-orca-button" onClick={() => setContinued(true)}>
              Show more
            </button>
          </p>
        ))}
    </>
  );
}

function largerSize(file: IFileDiff): number {
  return Math.max(file.size_before ?? 0, file.size_after ?? 0);
}

function FileSummary({ file }: { file: IFileDiff }): React.ReactElement {
  return (
    <>
      <span className="jp-orca-name" title={file.path}>
        {file.path}
      </span>
      <span className={`jp-orca-change jp-mod-${file.status}`}>{file.status}</span>
      <span className="jp-orca-counts">
        {file.additions > 0 && <ins>+{file.additions}</ins>}
        {file.deletions > 0 && <del>−{file.deletions}</del>}
      </span>
    </>
  );
}

function FileContent({ path }: { path: string }): React.ReactElement {
  const { engine } = useOrca();
  const { worktree, revision, languages, since, until } = useDiff();
  const load = React.useCallback(
    () => engine.call('diff.file', { worktree, since, until, path }),
    [engine, worktree, since, until, path]
  );
  const { value: file, error } = useLoaded(load, revision);
  if (!file) {
    return <Pending error={error} />;
  }
  const { before = '', after = '', cells, note } = file;
  const language = file.language ?? languages.findByFileName(path)?.name;
  return (
    <>
      <Notes of={note ? [note] : []} />
      {cells?.length ? (
        cells.map(cell => (
          <Cell key={`${cell.old_index}:${cell.new_index}`} cell={cell} language={language} />
        ))
      ) : before !== after ? (
        <TextDiff before={before} after={after} language={language} />
      ) : (
        <p className="jp-orca-empty">{withoutText(file)}</p>
      )}
    </>
  );
}

function withoutText(file: IFileDiff): string {
  const sizes = [file.size_before, file.size_after]
    .flatMap(size => (size === null ? [] : `${size.toLocaleString('en')} bytes`))
    .join(' → ');
  return file.kind === 'binary' && !file.note ? `Binary file: ${sizes}` : sizes;
}
