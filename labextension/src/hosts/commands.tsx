import * as React from 'react';

import type { IHost } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { perform } from '../commands/perform';
import { type ISubject, WORKTREE } from '../commands/subjects';
import type { IOrca } from '../tokens';
import { announce, showMessage } from '../ui/dialogs';
import { Checkbox, showForm, TextField } from '../ui/form';
import { HostField } from './field';

const HOST: ISubject<IHost> = {
  noun: 'Host',
  all: fleet => fleet.hosts,
  describe: ({ name }) => name
};

export function addHostCommands({ engine, actions }: IOrca): void {
  actions.register(CommandIDs.addHost, {
    label: 'Add SSH Host…',
    caption: 'Set up another machine for worktrees and races',
    run: () =>
      showForm({
        title: 'Add an SSH host',
        accept: 'Set up',
        fields: values => (
          <>
            <TextField
              values={values}
              name="name"
              label="Host"
              hint="A Host of your ~/.ssh/config, or USER@MACHINE, that ssh reaches without asking anything."
            />
            <TextField
              values={values}
              name="python"
              label="Python there"
              placeholder="python3"
              hint="Agents and checks get its packages. It is not changed."
            />
            <TextField
              values={values}
              name="folder"
              label="Folder there"
              placeholder="~/.jupyter-orca"
              hint="jupyter-orca is installed in it, and keeps worktrees and data in it."
            />
          </>
        ),
        submit: ({ name = '', python, folder }) =>
          perform(
            engine,
            'host.add',
            { name: name.trim(), python: python || undefined, folder: folder || undefined },
            { doing: `Setting up ${name}…`, repo: undefined }
          )
      })
  });

  actions.addForRepository(CommandIDs.startMachine, {
    label: 'Start Short-Lived Machine…',
    caption: 'Create a host from one of the environmentRecipes. It is destroyed when idle',
    run: ({ path: repo }) =>
      showForm({
        title: 'Start a short-lived machine',
        accept: 'Start',
        fields: values => (
          <TextField values={values} name="recipe" label="Recipe" hint="Its id in orca.yaml." />
        ),
        submit: ({ recipe = '' }) =>
          perform(engine, 'host.start', { recipe, repo }, { doing: 'Creating it…', repo })
      })
  });

  actions.add(CommandIDs.connectHost, HOST, {
    label: 'Connect to Host',
    caption: 'Try to reach it now',
    when: ({ state }) => state === 'unreachable',
    run: ({ name }) =>
      perform(engine, 'host.connect', { name }, { doing: 'Connecting…', repo: undefined })
  });

  actions.add(CommandIDs.removeHost, HOST, {
    label: 'Remove Host…',
    caption: 'Stop its programs and fetch its work, then uninstall or destroy it',
    when: () => true,
    run: async ({ name, recipe }) => {
      const removed = await showForm({
        title: `Remove ${name}?`,
        accept: 'Remove',
        destructive: true,
        fields: values => (
          <>
            <p>
              Its agents and terminals are stopped and their files fetched. Then{' '}
              {recipe ? 'the machine is destroyed' : 'our folder there is deleted'}.
            </p>
            <Checkbox values={values} name="force" label="Give up work that can’t be fetched" />
          </>
        ),
        submit: ({ force }) =>
          perform(
            engine,
            'host.remove',
            { name, force: !!force },
            { doing: `Removing ${name}…`, repo: undefined }
          )
      });
      removed?.notes.forEach(note => announce(note, 'warning'));
    }
  });
}

export function addHostedWorktreeCommands({ engine, actions }: IOrca): void {
  actions.add(CommandIDs.moveWorktree, WORKTREE, {
    label: 'Move to Another Machine…',
    caption: 'Choose where its agents and terminals run from now on',
    when: ({ state, host }, fleet) => state === 'ready' && (!!host || fleet.hosts.size > 0),
    run: ({ id, name, host, repo }) =>
      showForm({
        title: `Move ${name}`,
        accept: 'Move',
        initial: { host: host ?? '' },
        fields: values => <HostField fleet={engine.fleet} values={values} always />,
        submit: values =>
          perform(
            engine,
            'worktree.move',
            { worktree: id, host: values.host || 'local', repo },
            { doing: `Moving ${name}…`, repo }
          )
      })
  });

  actions.add(CommandIDs.forwardPorts, WORKTREE, {
    label: 'Forward Ports',
    caption: 'Reach the servers that run in it from the machine that Jupyter runs on',
    when: ({ state, host, unreachable }, { hosts }) =>
      state === 'ready' && !unreachable && [...hosts.values()].some(({ name }) => name === host),
    run: async ({ id, name, host, repo }) => {
      const task = { doing: 'Looking for ports…', repo };
      const ports = await perform(engine, 'worktree.ports', { worktree: id, repo }, task);
      await showMessage(
        `Ports of ${name}`,
        ports.length === 0 ? (
          `Nothing of it listens on ${host}.`
        ) : (
          <div className="jp-orca-ports">
            <p>Forwarded from {host} to the machine that Jupyter runs on:</p>
            {ports.map(({ url, program }) => (
              <p key={url}>
                <code>{url}</code> {program}
              </p>
            ))}
          </div>
        )
      );
    }
  });
}
