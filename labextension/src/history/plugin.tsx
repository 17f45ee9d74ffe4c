import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { PathExt } from '@jupyterlab/coreutils';
import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { IOrca } from '../tokens';
import { raceIcon } from '../ui/icons';
import { viewTab } from '../ui/view-tab';

const History = React.lazy(() => import('./view'));

export const historyPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:history',
  description: 'Shows past races.',
  autoStart: true,
  requires: [IOrca],
  activate: (_app, orca: IOrca) => {
    const open = orca.tabs.register('history', id =>
      viewTab(
        orca,
        { id, icon: raceIcon, label: `History of ${PathExt.basename(id)}` },
        <History repo={id} />
      )
    );

    orca.actions.addForRepository(CommandIDs.showHistory, {
      label: 'Show Race History',
      caption: 'Past races, and each agent’s wins, time and tokens',
      run: project => open(project.path)
    });
  }
};
