import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { IRenderMimeRegistry } from '@jupyterlab/rendermime';
import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { RACE } from '../commands/subjects';
import { IOrca } from '../tokens';
import { raceIcon } from '../ui/icons';
import { viewTab } from '../ui/view-tab';
import { showInCells } from './renderer';

const Scoreboard = React.lazy(() => import('./view'));

export const scoreboardPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:scoreboard',
  description: 'Shows a race’s scoreboard, in a cell and as a tab.',
  autoStart: true,
  requires: [IOrca, IRenderMimeRegistry],
  activate: (_app, orca: IOrca, rendermime: IRenderMimeRegistry) => {
    const { actions, tabs } = orca;

    showInCells(orca, rendermime, {
      noun: 'race',
      exists: (fleet, id) => fleet.races.has(id),
      draw: id => <Scoreboard id={id} inCell />
    });

    const open = tabs.register('scoreboard', id =>
      viewTab(
        orca,
        { id, icon: raceIcon, label: ({ races }) => races.get(id)?.name ?? 'Scoreboard' },
        <Scoreboard id={id} />
      )
    );

    actions.add(CommandIDs.openScoreboard, RACE, {
      label: 'Open Scoreboard',
      caption: 'Show the race’s scores, explanations and plots in a tab',
      when: () => true,
      run: race => open(race.id)
    });
  }
};
