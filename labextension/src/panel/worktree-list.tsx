import * as React from 'react';

import { hasWords } from '../api/fleet';
import type { IWorktree } from '../api/generated';
import { Button } from '../ui/button';
import { useFact, useOrca, WorktreeScope } from '../ui/context';
import { showError } from '../ui/dialogs';
import { type BatchAction, runBatch } from '../worktrees/batch';
import { nested } from './nesting';
import { Worktree } from './worktree';

/** By repository. The panel's content is made anew each time that it is shown. */
const filters = new Map<string, string>();

/** A repository's ordinary worktrees, with a filter and a selection. */
export const WorktreeList = React.memo(function WorktreeList(props: {
  repo: string;
  current: string;
}): React.ReactElement {
  const { engine } = useOrca();
  useFact(({ fleet }) => fleet.worktrees);
  const [filter, setFilter] = React.useState(filters.get(props.repo) ?? '');
  React.useEffect(() => void filters.set(props.repo, filter), [props.repo, filter]);
  const [ticked, setTicked] = React.useState<string[]>([]);
  const toggle = React.useCallback(
    (id: string) =>
      setTicked(ids => (ids.includes(id) ? ids.filter(it => it !== id) : [...ids, id])),
    []
  );

  const all = engine.fleet.ordinary(props.repo);
  if (all.length === 0) {
    return <p className="jp-orca-hint">A worktree is a folder and a branch for one task.</p>;
  }
  const rows = nested(all.filter(it => hasWords(filter, it.name, it.branch ?? '', it.comment)));
  // What the filter hides is not acted on.
  const shown = new Map(rows.map(({ worktree }) => [worktree.id, worktree]));
  const selection = ticked.flatMap(id => shown.get(id) ?? []);
  const selected = new Set(selection);
  return (
    <div>
      {(all.length > 1 || filter) && (
        <div className="jp-orca-list-tools">
          <div className="jp-orca-line">
            <input
              type="checkbox"
              aria-label="Select all"
              title="Select all"
              checked={rows.length > 0 && selection.length === rows.length}
              onChange={event => setTicked(event.target.checked ? [...shown.keys()] : [])}
            />
            <input
              type="search"
              aria-label="Filter worktrees"
              placeholder={`Filter ${all.length} worktrees`}
              value={filter}
              onChange={event => setFilter(event.target.value)}
            />
          </div>
          {selection.length > 0 && (
            <BulkActions
              selection={selection}
              untick={done => setTicked(ids => ids.filter(id => !done.includes(id)))}
            />
          )}
        </div>
      )}
      {rows.length === 0 && <p className="jp-orca-hint">No name, branch or comment matches.</p>}
      {rows.map(({ worktree, depth }) => (
        <WorktreeScope.Provider key={worktree.id} value={worktree.id}>
          <Worktree
            worktree={worktree}
            depth={depth}
            current={worktree.id === props.current}
            selected={selected.has(worktree)}
            toggle={all.length > 1 ? toggle : undefined}
          />
        </WorktreeScope.Provider>
      ))}
    </div>
  );
});

function BulkActions(props: {
  selection: IWorktree[];
  untick: (ids: string[]) => void;
}): React.ReactElement {
  const { engine } = useOrca();
  const { selection, untick } = props;
  const button = (action: BatchAction, label: string) => (
    <Button
      label={label}
      onClick={() =>
        runBatch(engine, action, selection).then(untick, (error: unknown) =>
          showError(label, error)
        )
      }
    />
  );
  return (
    <div className="jp-orca-buttons" role="toolbar" aria-label="Selected worktrees">
      <small>{selection.length} selected</small>
      <Button label="Clear" onClick={() => untick(selection.map(({ id }) => id))} />
      <hr />
      {selection.every(({ state }) => state === 'archived') ? (
        button('restore', 'Restore')
      ) : (
        <>
          {button('merge', 'Merge')}
          {button('archive', 'Archive')}
        </>
      )}
      {button('remove', 'Remove')}
      {selection.every(({ pinned }) => pinned) ? button('unpin', 'Unpin') : button('pin', 'Pin')}
    </div>
  );
}
