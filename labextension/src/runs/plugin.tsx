import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { IRenderMimeRegistry } from '@jupyterlab/rendermime';
import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { showInCells } from '../scoreboard/renderer';
import { IDiffTools, IOrca } from '../tokens';
import { diffIcon, runIcon } from '../ui/icons';
import { viewTab } from '../ui/view-tab';
import { PLAN } from './steering';

const AllRuns = React.lazy(() => import('./list'));
const RunView = React.lazy(() => import('./view'));
const Resolver = React.lazy(() => import('./resolver'));

export const runsPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:runs',
  description: 'Shows runs and plans, in a cell and as a tab.',
  autoStart: true,
  requires: [IOrca, IRenderMimeRegistry, IDiffTools],
  activate: (_app, orca: IOrca, rendermime: IRenderMimeRegistry, tools: IDiffTools) => {
    const { actions, tabs } = orca;

    showInCells(orca, rendermime, {
      noun: 'run',
      exists: (fleet, id) => fleet.plans.has(id),
      draw: id => <RunView id={id} inCell />
    });

    const open = tabs.register('run', id =>
      viewTab(
        orca,
        { id, icon: runIcon, label: ({ plans }) => plans.get(id)?.name ?? 'Run' },
        <RunView id={id} />
      )
    );
    const openAll = tabs.register('runs', id =>
      viewTab(orca, { id, icon: runIcon, label: 'Runs' }, <AllRuns />)
    );
    const resolve = tabs.register('run-conflicts', id => {
      const tab = viewTab(
        orca,
        { id, icon: diffIcon, label: 'Conflicts', layout: 'resolver' },
        <Resolver id={id} {...tools()} onMerged={() => tab.dispose()} />
      );
      return tab;
    });

    actions.register(CommandIDs.showRuns, {
      label: 'Show Runs',
      caption: 'List the plans and runs of all repositories',
      icon: runIcon,
      run: () => openAll('all')
    });
    actions.add(CommandIDs.openRun, PLAN, {
      label: 'Open Run',
      caption: 'Show its tasks, its inbox and what it asks of you in a tab',
      when: () => true,
      run: ({ id }) => open(id)
    });
    actions.add(CommandIDs.resolveRun, PLAN, {
      label: 'Resolve Run’s Conflicts',
      caption: 'Choose between a task’s version and what is merged so far',
      when: ({ decisions }) => decisions.some(({ kind }) => kind === 'conflict'),
      run: ({ id }) => resolve(id)
    });
  }
};
