import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { PathExt } from '@jupyterlab/coreutils';
import { historyIcon, listIcon } from '@jupyterlab/ui-components';
import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { IOrca } from '../tokens';
import { Tab } from '../ui/tabs';
import { orcaWidget } from '../ui/widget';
import { askForAutomation } from './form';
import { Automations } from './list';
import { Queue } from './queue';

export const automationsPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:automations',
  description: 'Shows the queue and automations.',
  autoStart: true,
  requires: [IOrca],
  activate: (_app, orca: IOrca) => {
    const page = (id: string, label: string, icon: typeof listIcon, view: React.ReactElement) => {
      const tab = new Tab(id);
      tab.addClass('jp-orca-page');
      tab.title.icon = icon;
      tab.title.label = label;
      tab.addWidget(orcaWidget(orca, view));
      return tab;
    };
    const openQueue = orca.tabs.register('queue', id => page(id, 'Queue', listIcon, <Queue />));
    const openAutomations = orca.tabs.register('automations', repo =>
      page(
        repo,
        `Automations of ${PathExt.basename(repo)}`,
        historyIcon,
        <Automations repo={repo} />
      )
    );

    orca.actions.register(CommandIDs.showQueue, {
      label: 'Show Queue',
      caption: 'What runs, what waits, and why',
      run: () => openQueue('all')
    });
    orca.actions.addForRepository(CommandIDs.showAutomations, {
      label: 'Show Automations',
      caption: 'Prompts, races and recipes on a schedule, and their runs',
      run: project => openAutomations(project.path)
    });
    orca.actions.addForRepository(CommandIDs.newAutomation, {
      label: 'New Automation…',
      caption: 'Run a prompt, a race or a recipe on a schedule',
      run: async project => {
        if (await askForAutomation(orca.engine, project)) {
          openAutomations(project.path);
        }
      }
    });
  }
};
