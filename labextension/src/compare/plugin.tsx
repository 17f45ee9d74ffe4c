import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { RACE } from '../commands/subjects';
import { IDiffTools, IOrca } from '../tokens';
import { diffIcon } from '../ui/icons';
import { viewTab } from '../ui/view-tab';

const CompareView = React.lazy(() => import('./view'));

export const comparePlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:compare',
  description: 'Compares the lanes of a race.',
  autoStart: true,
  requires: [IOrca, IDiffTools],
  activate: (_app, orca: IOrca, tools: IDiffTools) => {
    const { actions, tabs } = orca;

    const open = tabs.register('compare', id =>
      viewTab(
        orca,
        {
          id,
          icon: diffIcon,
          label: ({ races }) => `Compare ${races.get(id)?.name ?? 'lanes'}`,
          layout: 'diff'
        },
        <CompareView race={id} {...tools()} />
      )
    );

    actions.add(CommandIDs.compareLanes, RACE, {
      label: 'Compare Lanes',
      caption: 'See which lane changed what, and where their results are identical',
      when: race => race.lanes.length > 1,
      run: race => open(race.id)
    });
  }
};
