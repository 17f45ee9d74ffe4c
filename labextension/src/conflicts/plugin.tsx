import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { WORKTREE } from '../commands/subjects';
import { IDiffTools, IOrca } from '../tokens';
import { diffIcon } from '../ui/icons';
import { worktreeTab } from '../ui/view-tab';
import { attempts } from './attempts';

const Resolver = React.lazy(() => import('./resolver'));

export const conflictsPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:conflicts',
  description: 'Shows and resolves conflicts.',
  autoStart: true,
  requires: [IOrca, IDiffTools],
  activate: (_app, orca: IOrca, tools: IDiffTools) => {
    const { actions, tabs } = orca;

    const open = tabs.register('conflicts', id => {
      const tab = worktreeTab(
        orca,
        { id, noun: 'conflicts', icon: diffIcon },
        <Resolver worktree={id} {...tools()} onLanded={() => tab.dispose()} />
      );
      tab.addClass('jp-orca-resolver');
      return tab;
    });

    actions.add(CommandIDs.resolveConflicts, WORKTREE, {
      label: 'Resolve Conflicts',
      caption: 'Choose between your version and the worktree’s, then land it',
      when: ({ id, state, collisions }) =>
        state === 'ready' && (attempts.has(id) || collisions.some(each => !each.worktree)),
      run: ({ id }) => open(id)
    });
  }
};
