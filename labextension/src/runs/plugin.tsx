import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { IRenderMimeRegistry } from '@jupyterlab/rendermime';
import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { showInCells } from '../scoreboard/renderer';
import { IDiffTools, IOrca } from '../tokens';
import { Pending } from '../ui/context';
import { diffIcon, runIcon } from '../ui/icons';
import { Tab } from '../ui/tabs';
import { orcaWidget } from '../ui/widget';
import { addRunCommands } from './commands';
import { AllRuns } from './list';
import { addStartingCommands } from './starting';
import { PLAN } from './steering';
import { RunView } from './view';

const Resolver = React.lazy(() => import('./resolver'));

export const runsPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:runs',
  description: 'Shows runs and plans, in a cell and as a tab.',
  autoStart: true,
  requires: [IOrca, IRenderMimeRegistry, IDiffTools],
  activate: (_app, orca: IOrca, rendermime: IRenderMimeRegistry, tools: IDiffTools) => {
    const { engine, actions, tabs } = orca;

    showInCells(orca, rendermime, {
      noun: 'run',
      exists: (fleet, id) => fleet.plans.has(id),
      draw: id => <RunView id={id} inCell />
    });

    const page = (id: string, label: () => string, content: React.ReactElement) => {
      const tab = new Tab(id);
      tab.addClass('jp-orca-page');
      tab.title.icon = runIcon;
      const name = () => void (tab.title.label = label());
      engine.changed.connect(name, tab);
      name();
      tab.addWidget(orcaWidget(orca, content));
      return tab;
    };
    const open = tabs.register('run', id =>
      page(id, () => engine.fleet.plans.get(id)?.name ?? 'Run', <RunView id={id} />)
    );
    const openAll = tabs.register('runs', id => page(id, () => 'Runs', <AllRuns />));
    const resolve = tabs.register('run-conflicts', id => {
      const tab = new Tab(id);
      tab.addClass('jp-orca-resolver');
      tab.title.icon = diffIcon;
      tab.title.label = 'Conflicts';
      const content = (
        <React.Suspense fallback={<Pending />}>
          <Resolver id={id} {...tools()} onMerged={() => tab.dispose()} />
        </React.Suspense>
      );
      tab.addWidget(orcaWidget(orca, content));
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
    addRunCommands(orca);
    addStartingCommands(orca, open);
  }
};
