import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { PathExt } from '@jupyterlab/coreutils';
import { listIcon } from '@jupyterlab/ui-components';
import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { IOrca } from '../tokens';
import { Tab } from '../ui/tabs';
import { orcaWidget } from '../ui/widget';
import { Tickets } from './view';

export const ticketsPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:tickets',
  description: 'Lists issues, pull requests and boards.',
  autoStart: true,
  requires: [IOrca],
  activate: (_app, orca: IOrca) => {
    const open = orca.tabs.register('tickets', repo => {
      const tab = new Tab(repo);
      tab.addClass('jp-orca-page');
      tab.title.icon = listIcon;
      tab.title.label = `Tickets of ${PathExt.basename(repo)}`;
      tab.addWidget(orcaWidget(orca, <Tickets repo={repo} />));
      return tab;
    });

    orca.actions.addForRepository(CommandIDs.showTickets, {
      label: 'Show Tickets',
      caption: 'Issues, pull requests and boards from GitHub, GitLab, Linear and Jira',
      run: project => open(project.path)
    });
  }
};
