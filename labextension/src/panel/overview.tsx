import type { FileBrowserModel } from '@jupyterlab/filebrowser';
import * as React from 'react';

import { hasCode } from '../api/engine';
import { CommandIDs } from '../commands/ids';
import { MAIN, type Places } from '../files/places';
import { HostList } from '../hosts/list';
import { Button } from '../ui/button';
import { Action, MoreActions } from '../ui/command-buttons';
import { LinkNotice, Pending, useLoaded, useOrca, useSignal, useView } from '../ui/context';
import { useCounter } from '../ui/loading';
import { Repository } from './repository';
import { Watcher, WatcherContext } from './watcher';

const MENU = [
  CommandIDs.addRepository,
  CommandIDs.addHost,
  CommandIDs.nextAgent,
  CommandIDs.showQueue,
  CommandIDs.showConversations,
  CommandIDs.showUsage,
  CommandIDs.showPhone,
  CommandIDs.showNotifications,
  CommandIDs.showAccounts
];

/** The file browser's repository first, then the others. */
export default function Overview(props: {
  folders: FileBrowserModel;
  places: Places;
}): React.ReactElement {
  const { folders, places } = props;
  const { engine } = useOrca();
  const { fleet, link, epoch } = useView();
  const folder = useSignal(folders.pathChanged, () => folders.path);
  const place = useSignal(places.changed, () => places.current);
  const [watcher] = React.useState(() => new Watcher(engine));
  React.useEffect(() => watcher.run(), [watcher, epoch]);
  const [looks, lookAgain] = useCounter();
  const load = React.useCallback(() => engine.call('repo.show', {}), [engine]);
  const { value: current, error } = useLoaded(load, [epoch, looks, folder].join());

  const others = [...fleet.repositories.values()].filter(({ path }) => path !== current?.path);
  return (
    <WatcherContext.Provider value={watcher}>
      <div className="jp-orca-toolbar">
        <Action run={[CommandIDs.showDashboard, '']} label="Agents" />
        <Action run={[CommandIDs.quickOpen, '']} label="Quick open" />
        <span className="jp-orca-toolbar-text" />
        <MoreActions of="all repositories" items={MENU.map(command => [command, ''])} />
      </div>
      {place !== MAIN && (
        <div className="jp-orca-toolbar jp-orca-place">
          <span className="jp-orca-item">
            In <b>{fleet.fullName(place)}</b>
          </span>
          <Action run={[CommandIDs.switchToMain, place]} label="Leave" />
        </div>
      )}
      <LinkNotice />
      {link === 'connected' && !current && <NoRepository error={error} />}
      {link === 'connected' && !!error && (
        <p className="jp-orca-retry">
          <Button label="Look again" onClick={lookAgain} />{' '}
          <Action run={[CommandIDs.addRepository, '']} label="Add repository" />
        </p>
      )}
      {(current ? [current, ...others] : others).map(repository => (
        <Repository key={repository.path} repository={repository} current={place} />
      ))}
      <HostList />
    </WatcherContext.Provider>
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
