import { refreshIcon } from '@jupyterlab/ui-components';
import * as React from 'react';
import { flushSync } from 'react-dom';

import { groupBy, hasWords } from '../api/fleet';
import type { IFileDiff, IReview } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { IconButton, Toggle } from '../ui/button';
import { Action } from '../ui/command-buttons';
import { LinkNotice, Pending, useFact } from '../ui/context';
import { useNear } from '../ui/loading';
import { count } from '../ui/wording';
import { isOpen, type Remark } from './comments/places';
import { Remarks } from './comments/remarks';
import { Send } from './comments/send';
import { DiffContext, type IDiffSubject, type ISides } from './context';
import { type Desk, ReviewContext, useDesk } from './desk';
import { TakeFiles } from './dropping';
import { Files, type IFiles } from './files';
import { Legend, useKeys } from './keys';
import { useListing, useMarks } from './listing';
import { useRevision, useWatching } from './revision';
import { Tree } from './tree';

const SPLIT = 'jupyter-orca:side-by-side';
const NO_FILES: IFileDiff[] = [];

interface IReviewProps extends IDiffSubject, ISides {
  desk: Desk;
  /** Changes when the owner knows that the files have. */
  changed?: string;
  /** The file to start at. */
  path?: string;
  /** The owner's toolbar. `files` is undefined until all are listed. */
  above?: (files: IFileDiff[] | undefined) => React.ReactNode;
  /** The owner's control for choosing what is compared. */
  chooser?: (review: IReview | undefined) => React.ReactNode;
}

/** One comparison: its files as a tree and as diffs, with comments unless it is of two lanes. */
export function Review(props: IReviewProps): React.ReactElement {
  const { worktree, languages, rendermime, since, until, against, desk } = props;
  const root = React.useRef<HTMLDivElement>(null);
  const visible = useNear(root);
  useWatching(root);
  const [edits, refresh] = useRevision(worktree, ...(against ? [against] : []));
  const revision = `${props.changed} ${edits}`;
  const { value: diff, error } = useListing(worktree, props, revision, visible);

  const canComment = useFact(({ fleet }) => fleet.isReady(worktree)) && !against;
  const marks = useMarks(worktree, props, revision, visible && canComment);
  const { review, viewed, mark } = marks;
  const canEdit = canComment && !until;
  const canDrop = canEdit && !since && !!props.above;
  const tools = React.useMemo(
    () => ({ desk, canComment, canEdit, canDrop, refresh }),
    [desk, canComment, canEdit, canDrop, refresh]
  );
  const onViewed = React.useCallback(
    (file: IFileDiff, viewed: boolean) => {
      desk.fold(file.path, undefined);
      // The engine can vouch only for a version of the comparison with the base.
      mark(file.path, viewed, since ? undefined : file.version);
    },
    [desk, mark, since]
  );

  const [sideBySide, setSideBySide] = React.useState(localStorage.getItem(SPLIT) === 'true');
  const split = (on: boolean) => {
    localStorage.setItem(SPLIT, String(on));
    React.startTransition(() => setSideBySide(on));
  };
  const context = React.useMemo(
    () => ({ worktree, languages, rendermime, since, until, against, sideBySide }),
    [worktree, languages, rendermime, since, until, against, sideBySide]
  );

  const all = diff?.files ?? NO_FILES;
  const [query, setQuery] = React.useState('');
  const words = React.useDeferredValue(query.trim());
  const files = React.useMemo(
    () => (words ? all.filter(({ path }) => hasWords(words, path)) : all),
    [all, words]
  );
  const writings = useDesk(desk, state => state.writings);
  const remarks = groupBy<Remark>([...(review?.comments ?? []), ...writings], ({ path }) => path);
  const listed = React.useMemo(() => new Set(all.map(({ path }) => path)), [all]);
  const complete = diff && all.length >= diff.total;

  const stream = React.useRef<IFiles>(null);
  const start = props.path !== undefined && listed.has(props.path) ? props.path : undefined;
  React.useEffect(() => {
    const timer = window.setTimeout(() => start && stream.current?.show(start));
    return () => window.clearTimeout(timer);
  }, [start]);

  const [tree, setTree] = React.useState(true);
  const [legend, setLegend] = React.useState(false);
  const filter = React.useRef<HTMLInputElement>(null);
  const step = (by: number) => {
    const index = files.findIndex(({ path }) => path === desk.state.current);
    const { path } = files[Math.max(index, 0) + by] ?? files[Math.max(index, 0)] ?? {};
    stream.current?.show(path);
  };
  useKeys(root, {
    step,
    current: () => desk.state.current,
    others: {
      s: () => split(!sideBySide),
      '?': () => setLegend(!legend),
      '/': () => {
        flushSync(() => setTree(true));
        filter.current?.focus();
      }
    }
  });

  const seen = all.filter(({ path }) => viewed.has(path)).length;
  const failure = error ?? marks.error;
  return (
    <DiffContext.Provider value={context}>
      <ReviewContext.Provider value={tools}>
        {props.above?.(complete && canDrop ? all : undefined)}
        <div className="jp-orca-toolbar">
          <Toggle label="Files" hint="Show the tree of files" on={tree} onChange={setTree} />
          {props.chooser?.(review)}
          <span className="jp-orca-toolbar-text" role="status">
            {diff &&
              (canEdit
                ? `${seen}/${diff.total.toLocaleString('en')} viewed`
                : count(diff.total, 'file'))}
          </span>
          <IconButton icon={refreshIcon} label="Refresh" onClick={refresh} />
          <span className="jp-orca-roomy">
            <Toggle label="Side by side" hint="s" on={sideBySide} onChange={split} />
          </span>
          <Toggle label="Keys" hint="?" on={legend} onChange={setLegend} />
          <Action run={[CommandIDs.submitReview, worktree]} label="Submit review" />
          {review && <Send review={review} />}
        </div>
        {legend && <Legend />}
        <LinkNotice />
        {(!diff || !!failure) && <Pending error={failure} />}
        <div className="jp-orca-review" data-worktree={worktree} ref={root}>
          {tree && all.length > 0 && (
            <nav aria-label="Changed files" aria-busy={!complete}>
              <div className="jp-orca-line">
                <TakeFiles name="all files" files={files} />
                <input
                  ref={filter}
                  type="search"
                  placeholder="Filter files"
                  aria-label="Filter files"
                  value={query}
                  onChange={({ target }) => setQuery(target.value)}
                  onKeyDown={({ key }) => key === 'Enter' && step(0)}
                />
              </div>
              <Tree {...{ files, remarks, viewed }} onOpen={path => stream.current?.show(path)} />
            </nav>
          )}
          <Files
            key={`${since} ${until} ${against} ${words}`}
            ref={stream}
            {...{ files, remarks, viewed }}
            onViewed={canEdit ? onViewed : undefined}
          >
            {diff && files.length === 0 && (
              <p className="jp-orca-empty">
                {all.length > 0 ? 'No changed file has such a name.' : nothing(props)}
              </p>
            )}
            {complete &&
              [...remarks]
                .filter(([path, of]) => !listed.has(path) && of.some(isOpen))
                .map(([path, of]) => <Elsewhere key={path} path={path} remarks={of} />)}
          </Files>
        </div>
      </ReviewContext.Provider>
    </DiffContext.Provider>
  );
}

function nothing({ since, against }: ISides): string {
  if (against) {
    return 'Their files are identical.';
  }
  return `No files have changed${since === 'review' ? ' since your last review' : ''}.`;
}

/** The remarks on a file that this comparison doesn't list. */
function Elsewhere({ path, remarks }: { path: string; remarks: Remark[] }): React.ReactElement {
  return (
    <section className="jp-orca-elsewhere" aria-label={`Comments on ${path}`}>
      <header className="jp-orca-line">
        <span className="jp-orca-name">{path}</span>
        {!/^(https?|file|data):/.test(path) && <small>is not among these changes</small>}
      </header>
      <Remarks
        of={remarks.map(remark => ({
          remark,
          side: remark.side,
          cell: null,
          line: null,
          end_line: null
        }))}
      />
    </section>
  );
}
