import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { historyIcon } from '@jupyterlab/ui-components';
import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { perform } from '../commands/perform';
import { WORKTREE } from '../commands/subjects';
import { IDiffTools, IOrca } from '../tokens';
import { announce } from '../ui/dialogs';
import { showForm, TextField } from '../ui/form';
import { worktreeTab } from '../ui/view-tab';

const CheckpointsView = React.lazy(() => import('./view'));

export const checkpointsPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:checkpoints',
  description: 'Lists, compares and restores the checkpoints of a lane or worktree.',
  autoStart: true,
  requires: [IOrca, IDiffTools],
  activate: (_app, orca: IOrca, tools: IDiffTools) => {
    const { engine, actions, tabs } = orca;

    const open = tabs.register('checkpoints', id =>
      worktreeTab(
        orca,
        { id, noun: 'checkpoints', icon: historyIcon },
        <CheckpointsView worktree={id} {...tools()} />
      )
    );

    actions.add(CommandIDs.showCheckpoints, WORKTREE, {
      label: 'Show Checkpoints',
      caption: 'Compare its files at any two moments, or put them back',
      when: worktree => worktree.state === 'ready',
      run: worktree => open(worktree.id)
    });

    actions.add(CommandIDs.createCheckpoint, WORKTREE, {
      label: 'Create Checkpoint…',
      caption: 'Record its files as they are. The branch and the index are not touched',
      when: worktree => worktree.state === 'ready',
      run: async ({ id, repo }) => {
        const created = await showForm({
          title: `New checkpoint in ${engine.fleet.fullName(id)}`,
          accept: 'Create',
          fields: values => <TextField values={values} name="label" label="Label" />,
          submit: ({ label }) =>
            perform(
              engine,
              'checkpoint.create',
              { worktree: id, repo, label: label || undefined },
              { doing: 'Recording the files…', repo }
            )
        });
        if (created) {
          announce(`Recorded “${created.label}”.`);
        }
      }
    });
  }
};
