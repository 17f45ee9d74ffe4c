import type { FileBrowserModel } from '@jupyterlab/filebrowser';
import * as React from 'react';

import { hasCode } from '../api/engine';
import { LinkNotice, Pending, useLoaded, useOrca, useView } from '../ui/context';
import { Repository } from './repository';

/** The file browser's repository first, then the others that have races or worktrees. */
export function Overview({ folders }: { folders: FileBrowserModel }): React.ReactElement {
  const { engine } = useOrca();
  const { fleet, link, epoch } = useView();
  const subscribe = React.useCallback(
    (notify: () => void) => {
      folders.pathChanged.connect(notify);
      return () => void folders.pathChanged.disconnect(notify);
    },
    [folders]
  );
  const folder = React.useSyncExternalStore(subscribe, () => folders.path);
  const [looks, lookAgain] = React.useReducer((count: number) => count + 1, 0);
  const load = React.useCallback(() => engine.call('repo.show', {}), [engine]);
  const { value: current, error } = useLoaded(load, [epoch, looks, folder].join());

  const used = new Set([...fleet.worktrees.values(), ...fleet.races.values()].map(it => it.repo));
  const others = [...fleet.repositories.values()].filter(
    ({ path }) => used.has(path) && path !== current?.path
  );
  return (
    <>
      <LinkNotice />
      {link === 'connected' && !current && <NoRepository error={error} />}
      {link === 'connected' && !!error && (
        <p className="jp-orca-retry">
          <button type="button" className="jp-orca-button" onClick={lookAgain}>
            Look again
          </button>
        </p>
      )}
      {(current ? [current, ...others] : others).map(repository => (
        <Repository key={repository.path} repository={repository} />
      ))}
    </>
  );
}

function NoRepository({ error }: { error: unknown }): React.ReactElement {
  return hasCode(error, 'not_a_repository') ? (
    <div className="jp-orca-empty">
      <h2>This folder is not in a git repository</h2>
      <p>
        Go to one in the file browser to race agents there, or run <code>git init</code> here and
        make a first commit.
      </p>
    </div>
  ) : (
    <Pending error={error} />
  );
}
