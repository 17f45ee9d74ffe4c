import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { IRenderMimeRegistry } from '@jupyterlab/rendermime';
import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { RACE } from '../commands/subjects';
import { IOrca } from '../tokens';
import { raceIcon } from '../ui/icons';
import { Tab } from '../ui/tabs';
import { orcaWidget } from '../ui/widget';
import { showInCells } from './renderer';
import { Scoreboard } from './view';

export const scoreboardPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:scoreboard',
  description: 'Shows a race’s scoreboard, in a cell and as a tab.',
  autoStart: true,
  requires: [IOrca, IRenderMimeRegistry],
  activate: (_app, orca: IOrca, rendermime: IRenderMimeRegistry) => {
    const { engine, actions, tabs } = orca;

    showInCells(orca, rendermime, {
      noun: 'race',
      exists: (fleet, id) => fleet.races.has(id),
      draw: id => <Scoreboard id={id} inCell />
    });

    const open = tabs.register('scoreboard', id => {
      const tab = new Tab(id);
      tab.addClass('jp-orca-page');
      tab.title.icon = raceIcon;
      const name = () => void (tab.title.label = engine.fleet.races.get(id)?.name ?? 'Scoreboard');
      engine.changed.connect(name, tab);
      name();
      tab.addWidget(orcaWidget(orca, <Scoreboard id={id} />));
      return tab;
    });

    actions.add(CommandIDs.openScoreboard, RACE, {
      label: 'Open Scoreboard',
      caption: 'Show the race’s scores, explanations and plots in a tab',
      when: () => true,
      run: race => open(race.id)
    });
  }
};
