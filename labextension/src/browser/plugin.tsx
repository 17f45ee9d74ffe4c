import type { JupyterFrontEnd, JupyterFrontEndPlugin } from '@jupyterlab/application';
import { PathExt } from '@jupyterlab/coreutils';
import { IFileBrowserFactory } from '@jupyterlab/filebrowser';
import { INotebookTracker } from '@jupyterlab/notebook';
import { Signal } from '@lumino/signaling';
import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { WORKTREE } from '../commands/subjects';
import { realPath, worktreeOf } from '../files/drive';
import { IDiffTools, IOrca } from '../tokens';
import { browserIcon, displayIcon } from '../ui/icons';
import { worktreeTab } from '../ui/view-tab';

const BrowserView = React.lazy(() => import('./view'));
const DisplayView = React.lazy(() => import('./display'));

export const browserPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:browser',
  description: 'Shows a worktree’s browser and display.',
  autoStart: true,
  requires: [IOrca, IDiffTools, IFileBrowserFactory, INotebookTracker],
  activate: (
    app,
    orca: IOrca,
    tools: IDiffTools,
    files: IFileBrowserFactory,
    notebooks: INotebookTracker
  ) => {
    const { engine, actions, tabs } = orca;
    const previewed = new Signal<IOrca, string>(orca);

    const openBrowser = tabs.register('browser', id =>
      worktreeTab(
        orca,
        { id, noun: 'browser', icon: browserIcon },
        <BrowserView worktree={id} previewed={previewed} {...tools()} />
      )
    );
    const openDisplay = tabs.register('display', id =>
      worktreeTab(orca, { id, noun: 'display', icon: displayIcon }, <DisplayView worktree={id} />)
    );

    actions.add(CommandIDs.openBrowser, WORKTREE, {
      label: 'Open Browser',
      caption: 'Preview its apps and reports, and comment on what they show',
      when: worktree => worktree.state === 'ready',
      run: ({ id }) => openBrowser(id)
    });
    actions.add(CommandIDs.openDisplay, WORKTREE, {
      label: 'Open Virtual Display',
      caption: 'Watch and operate its desktop programs',
      when: worktree => worktree.state === 'ready',
      run: ({ id }) => openDisplay(id)
    });

    const selected = () => [...(files.tracker.currentWidget?.selectedItems() ?? [])].at(0)?.path;
    actions.register(CommandIDs.previewFile, {
      label: 'Preview in Orca Browser',
      caption: 'Open the selected HTML file with its scripts, apart from JupyterLab',
      isEnabled: id => /\.(html?|svg)$/i.test(id ?? selected() ?? ''),
      run: async id => {
        const path = id ?? selected() ?? '';
        const url = realPath(engine, path);
        const worktree =
          worktreeOf(path) ??
          (await engine.call('repo.show', { repo: `/${PathExt.dirname(url)}` })).path;
        const opening = engine.call('goto', { worktree, url });
        openBrowser(worktree);
        await opening;
        previewed.emit(worktree);
      }
    });
    app.contextMenu.addItem({
      command: CommandIDs.previewFile,
      selector: '.jp-DirListing-item[data-file-type="html"]',
      rank: 3
    });

    addOutputCommand(app, orca, notebooks);
  }
};

function addOutputCommand(app: JupyterFrontEnd, orca: IOrca, notebooks: INotebookTracker): void {
  const { engine, actions } = orca;
  const outputs = () => [
    ...(notebooks.activeCell?.node.querySelectorAll<HTMLElement>('.jp-OutputArea-output') ?? [])
  ];
  actions.register(CommandIDs.annotateOutput, {
    label: 'Comment on Output for an Agent…',
    caption: 'Send an agent this output’s picture and code, with your note',
    isEnabled: () => outputs().length > 0,
    run: async from => {
      const { content, context } = notebooks.currentWidget!;
      const clicked = app.contextMenuHitTest(node => node.matches('.jp-OutputArea-child'));
      const node = outputs().find(it => from === 'menu' && clicked?.contains(it));
      const path = realPath(engine, context.path);
      const own = worktreeOf(context.path);
      const worktrees = [...engine.fleet.worktrees.values()]
        .filter(({ id, repo }) => (own ? id === own : path.startsWith(`${repo}/`)))
        .filter(({ state }) => state === 'ready')
        .reverse();
      if (worktrees.length === 0) {
        throw new Error('This repository has no worktree. Start a race or an agent first.');
      }
      const output = {
        node: node ?? outputs().at(-1)!,
        path,
        cell: content.activeCellIndex + 1,
        source: content.activeCell!.model.sharedModel.getSource(),
        view: own ? '' : 'as it is in the user’s own copy of the notebook'
      };
      const { annotateOutput } = await import('./output');
      await annotateOutput(engine, output, worktrees);
    }
  });
  app.contextMenu.addItem({
    command: CommandIDs.annotateOutput,
    args: { id: 'menu' },
    selector: '.jp-Notebook .jp-OutputArea-child',
    rank: 0
  });
}
