import * as React from 'react';

import type { Args, Engine } from '../api/engine';
import type { IDiff, IFileDiff, IReview } from '../api/generated';
import { type ILoaded, useFact, useOrca } from '../ui/context';
import { showError } from '../ui/dialogs';
import { useLatest } from '../ui/loading';
import type { ISides } from './context';

/** A short first page is on screen while the others load. */
const FIRST_PAGE = 100;
const PAGE = 5000;

/** All changed files, in the order of their paths. One that hasn't changed stays the same object. */
export function useListing(
  worktree: string,
  { since, until, against }: ISides,
  revision: string,
  wanted: boolean
): ILoaded<IDiff> {
  const { engine } = useOrca();
  const [whole, setWhole] = React.useState(false);
  const known = React.useRef(new Map<string, IFileDiff>());
  const load = React.useCallback(async () => {
    const diff = await listFiles(engine, { worktree, since, until, against, summary: true }, whole);
    const entries = diff.files.map(file => {
      const old = known.current.get(file.path);
      const same = old?.version === file.version && old.old_path === file.old_path;
      return [file.path, same ? old : file] as const;
    });
    known.current = new Map(entries);
    const files = [...known.current.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
    return { ...diff, files };
  }, [engine, worktree, since, until, against, whole]);
  const loaded = useLatest(load, revision, wanted);
  if (!whole && loaded.value && loaded.value.files.length < loaded.value.total) {
    setWhole(true);
  }
  return loaded;
}

export async function listFiles(
  engine: Engine,
  args: Args<'diff'>,
  whole: boolean
): Promise<IDiff> {
  const diff = await engine.call('diff', { ...args, limit: whole ? PAGE : FIRST_PAGE });
  for (let offset = PAGE; whole && offset < diff.total; offset += PAGE) {
    diff.files.push(...(await engine.call('diff', { ...args, offset, limit: PAGE })).files);
  }
  return diff;
}

/** The engine numbers a comment's cell from 1. Here it is an index, as a diff's cells have. */
function withIndexes(review: IReview): IReview {
  const comments = review.comments.map(it => ({ ...it, cell: it.cell && it.cell - 1 }));
  return { ...review, comments };
}

/** A worktree's comments and viewed files, and the function that marks one. */
export function useMarks(
  worktree: string,
  { since, until }: ISides,
  revision: string,
  wanted: boolean
) {
  const { engine } = useOrca();
  const reviewed = useFact(({ fleet }) => fleet.worktrees.get(worktree)?.reviewed);
  const load = React.useCallback(
    async () => withIndexes(await engine.call('review.show', { worktree, since, until })),
    [engine, worktree, since, until]
  );
  const { value: review, error }: ILoaded<IReview> = useLatest(
    load,
    `${reviewed} ${revision}`,
    wanted
  );

  // A mark shows at once. It gives way to the first state that is read after the engine took it.
  const [hoped, setHoped] = React.useState<{ path: string; viewed: boolean; taken: boolean }[]>([]);
  const [read, setRead] = React.useState(review);
  if (read !== review) {
    setRead(review);
    setHoped(hoped.filter(({ taken }) => !taken));
  }
  const viewed = React.useMemo(() => {
    const paths = new Set(review?.viewed);
    hoped.forEach(({ path, viewed }) => (viewed ? paths.add(path) : paths.delete(path)));
    return paths;
  }, [review, hoped]);
  const mark = React.useCallback(
    (path: string, viewed: boolean, version: string | undefined) => {
      const hope = { path, viewed, taken: false };
      setHoped(all => [...all.filter(other => other.path !== path), hope]);
      engine.call('review.mark', { worktree, path, viewed, version }).then(
        () => setHoped(all => all.map(it => (it === hope ? { ...hope, taken: true } : it))),
        (failure: unknown) => {
          setHoped(all => all.filter(other => other !== hope));
          return showError('Mark as Viewed', failure);
        }
      );
    },
    [engine, worktree]
  );
  return { review, error, viewed, mark };
}
