import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { IEditorLanguageRegistry } from '@jupyterlab/codemirror';
import { IRenderMimeRegistry } from '@jupyterlab/rendermime';
import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { WORKTREE } from '../commands/subjects';
import { IOrca } from '../tokens';
import { Pending } from '../ui/context';
import { diffIcon } from '../ui/icons';
import { Tab } from '../ui/tabs';
import { orcaWidget } from '../ui/widget';
import { offline } from './sanitizer';

const DiffView = React.lazy(() => import('./view'));

export const diffPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:diff',
  description: 'Shows what a lane or worktree has changed, notebooks by cell.',
  autoStart: true,
  requires: [IOrca, IEditorLanguageRegistry, IRenderMimeRegistry],
  activate: (
    _app,
    orca: IOrca,
    languages: IEditorLanguageRegistry,
    rendermime: IRenderMimeRegistry
  ) => {
    const { engine, actions, tabs } = orca;

    const untrusted = () => rendermime.clone({ sanitizer: offline(rendermime.sanitizer) });

    const open = tabs.register('diff', id => {
      const tab = new Tab(id);
      tab.addClass('jp-orca-diff');
      tab.title.icon = diffIcon;
      const name = () => {
        tab.title.label = `${engine.fleet.shortName(id)} diff`.trim();
        tab.title.caption = engine.fleet.fullName(id);
      };
      engine.changed.connect(name, tab);
      name();
      const view = (
        <React.Suspense fallback={<Pending />}>
          <DiffView worktree={id} languages={languages} rendermime={untrusted()} />
        </React.Suspense>
      );
      tab.addWidget(orcaWidget(orca, view));
      return tab;
    });

    actions.add(CommandIDs.openDiff, WORKTREE, {
      label: 'Open Diff',
      caption: 'Show what has changed there',
      when: worktree => worktree.state === 'ready',
      run: worktree => open(worktree.id)
    });
  }
};
