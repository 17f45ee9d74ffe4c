import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { PathExt } from '@jupyterlab/coreutils';
import { listIcon } from '@jupyterlab/ui-components';
import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { IOrca } from '../tokens';
import { viewTab } from '../ui/view-tab';

const Tickets = React.lazy(() => import('./view'));

export const ticketsPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:tickets',
  description: 'Lists issues, pull requests and boards.',
  autoStart: true,
  requires: [IOrca],
  activate: (_app, orca: IOrca) => {
    const open = orca.tabs.register('tickets', id =>
      viewTab(
        orca,
        { id, icon: listIcon, label: `Tickets of ${PathExt.basename(id)}` },
        <Tickets repo={id} />
      )
    );

    orca.actions.addForRepository(CommandIDs.showTickets, {
      label: 'Show Tickets',
      caption: 'Issues, pull requests and boards from GitHub, GitLab, Linear and Jira',
      run: project => open(project.path)
    });
  }
};
