import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { IEditorLanguageRegistry } from '@jupyterlab/codemirror';
import { IRenderMimeRegistry } from '@jupyterlab/rendermime';
import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { WORKTREE_OR_LANE } from '../commands/subjects';
import { IDiffTools, IOrca } from '../tokens';
import { diffIcon } from '../ui/icons';
import { worktreeTab } from '../ui/view-tab';
import { inert } from './inert';

const DiffView = React.lazy(() => import('./view'));

export const diffPlugin: JupyterFrontEndPlugin<IDiffTools> = {
  id: 'jupyter-orca:diff',
  description: 'Shows what a lane or worktree has changed, notebooks by cell.',
  autoStart: true,
  provides: IDiffTools,
  requires: [IOrca, IEditorLanguageRegistry, IRenderMimeRegistry],
  activate: (
    _app,
    orca: IOrca,
    languages: IEditorLanguageRegistry,
    rendermime: IRenderMimeRegistry
  ) => {
    const { actions, tabs } = orca;

    const tools = () => ({ languages, rendermime: inert(rendermime) });

    const open = tabs.register('diff', id =>
      worktreeTab(
        orca,
        { id, noun: 'diff', icon: diffIcon },
        <DiffView worktree={id} {...tools()} />
      )
    );

    actions.add(CommandIDs.openDiff, WORKTREE_OR_LANE, {
      label: 'Open Diff',
      caption: 'Show what has changed there',
      when: (id, fleet) => fleet.isReady(id) || fleet.hasKeptFiles(id),
      run: id => open(id)
    });
    return tools;
  }
};
