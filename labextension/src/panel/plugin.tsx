import { ILayoutRestorer, type JupyterFrontEndPlugin } from '@jupyterlab/application';
import { IDefaultFileBrowser } from '@jupyterlab/filebrowser';
import { IStateDB } from '@jupyterlab/statedb';
import { Panel } from '@lumino/widgets';
import * as React from 'react';

import type { Engine } from '../api/engine';
import { CommandIDs } from '../commands/ids';
import { columnsOf } from '../dashboard/attention';
import type { Places } from '../files/places';
import { IOrca, IPlaces } from '../tokens';
import { keepFocusIn } from '../ui/focus';
import { raceIcon } from '../ui/icons';
import { orcaWidget } from '../ui/widget';

const Overview = React.lazy(() => import('./overview'));

const REVEALED_KEY = 'jupyter-orca:revealed';

export const panelPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:panel',
  description: 'The side panel of repositories, races and worktrees.',
  autoStart: true,
  requires: [IOrca, IPlaces, IDefaultFileBrowser, IStateDB],
  optional: [ILayoutRestorer],
  activate: (
    app,
    orca: IOrca,
    places: Places,
    browser: IDefaultFileBrowser,
    state: IStateDB,
    restorer: ILayoutRestorer | null
  ) => {
    const panel = new SidePanel(orca, places, browser);
    app.shell.add(panel, 'left', { rank: 250 });
    restorer?.add(panel, panel.id);

    orca.actions.register(CommandIDs.showPanel, {
      label: 'Show Races and Worktrees',
      caption: 'Open the Orca panel',
      run: () => {
        app.shell.activateById(panel.id);
        // The palette hands the focus back once a command has run.
        requestAnimationFrame(() => panel.node.focus());
      }
    });

    // A newcomer doesn't know that the panel is there. After once, it is theirs to open.
    void app.restored.then(async () => {
      if (!(await state.fetch(REVEALED_KEY))) {
        await firstRunningRace(orca.engine);
        app.shell.activateById(panel.id);
        await state.save(REVEALED_KEY, true);
      }
    });
  }
};

function firstRunningRace(engine: Engine): Promise<void> {
  return new Promise(resolve => {
    const look = () => {
      if ([...engine.fleet.races.values()].some(race => race.state === 'running')) {
        engine.changed.disconnect(look);
        resolve();
      }
    };
    engine.changed.connect(look);
    look();
  });
}

/** It has content only while it is on screen, so a closed panel costs no requests or drawing. */
class SidePanel extends Panel {
  constructor(
    private readonly orca: IOrca,
    private readonly places: Places,
    private readonly browser: IDefaultFileBrowser
  ) {
    super();
    this.id = 'jp-orca-panel';
    this.title.icon = raceIcon;
    this.node.tabIndex = -1;
    keepFocusIn(this.node);
    this.node.setAttribute('role', 'region');
    this.node.setAttribute('aria-label', 'Races and worktrees');
    orca.engine.changed.connect(() => this.signpost(), this);
    this.signpost();
  }

  protected override onBeforeShow(): void {
    if (this.widgets.length === 0) {
      this.addWidget(
        orcaWidget(this.orca, <Overview folders={this.browser.model} places={this.places} />)
      );
    }
  }

  protected override onAfterHide(): void {
    this.widgets.at(0)?.dispose();
  }

  private signpost(): void {
    const needed = columnsOf(this.orca.engine.fleet)['Needs You'].length > 0;
    this.title.className = needed ? 'jp-orca-needed' : '';
    this.title.caption = `Races and Worktrees${needed ? ': an agent needs you' : ''}`;
  }
}
