import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { PathExt } from '@jupyterlab/coreutils';
import { historyIcon, listIcon } from '@jupyterlab/ui-components';
import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { IOrca } from '../tokens';
import { viewTab } from '../ui/view-tab';

const Automations = React.lazy(() => import('./list'));
const Queue = React.lazy(() => import('./queue'));

export const automationsPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:automations',
  description: 'Shows the queue and automations.',
  autoStart: true,
  requires: [IOrca],
  activate: (_app, orca: IOrca) => {
    const openQueue = orca.tabs.register('queue', id =>
      viewTab(orca, { id, icon: listIcon, label: 'Queue' }, <Queue />)
    );
    const openAutomations = orca.tabs.register('automations', id =>
      viewTab(
        orca,
        { id, icon: historyIcon, label: `Automations of ${PathExt.basename(id)}` },
        <Automations repo={id} />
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
        const { askForAutomation } = await import('./form');
        if (await askForAutomation(orca.engine, project)) {
          openAutomations(project.path);
        }
      }
    });
  }
};
