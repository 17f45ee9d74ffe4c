import { ILayoutRestorer, type JupyterFrontEndPlugin } from '@jupyterlab/application';
import { ICommandPalette } from '@jupyterlab/apputils';
import { DocumentWidget } from '@jupyterlab/docregistry';
import { IDefaultFileBrowser } from '@jupyterlab/filebrowser';

import { Engine } from './api/engine';
import { automationsPlugin } from './automations/plugin';
import { browserPlugin } from './browser/plugin';
import { cellsPlugin } from './cells/plugin';
import { checkpointsPlugin } from './checkpoints/plugin';
import { Actions } from './commands/actions';
import { commandsPlugin } from './commands/plugin';
import { comparePlugin } from './compare/plugin';
import { conflictsPlugin } from './conflicts/plugin';
import { conversationsPlugin } from './conversations/plugin';
import { dashboardPlugin } from './dashboard/plugin';
import { diffPlugin } from './diff/plugin';
import { documentsPlugin } from './documents/plugin';
import { drivePlugin, placesPlugin } from './files/plugin';
import { historyPlugin } from './history/plugin';
import { panelPlugin } from './panel/plugin';
import { runsPlugin } from './runs/plugin';
import { scoreboardPlugin } from './scoreboard/plugin';
import { shippingPlugin } from './shipping/plugin';
import { terminalsPlugin } from './terminals/plugin';
import { ticketsPlugin } from './tickets/plugin';
import { IOrca } from './tokens';
import { Tabs } from './ui/tabs';

const corePlugin: JupyterFrontEndPlugin<IOrca> = {
  id: 'jupyter-orca:core',
  description: 'Connects to the engine.',
  provides: IOrca,
  requires: [IDefaultFileBrowser],
  optional: [ICommandPalette, ILayoutRestorer],
  activate: (
    app,
    browser: IDefaultFileBrowser,
    palette: ICommandPalette | null,
    restorer: ILayoutRestorer | null
  ) => {
    const { contents, serverSettings } = app.serviceManager;
    let notebook: DocumentWidget | undefined;
    app.shell.currentChanged?.connect((_, { newValue }) => {
      if (newValue instanceof DocumentWidget && newValue.context.path.endsWith('.ipynb')) {
        notebook = newValue as DocumentWidget;
      }
    });
    const engine = new Engine(serverSettings, () => ({
      cwd: contents.localPath(browser.model.path),
      kernel: notebook?.context.sessionContext.session?.kernel?.name
    }));
    return {
      engine,
      commands: app.commands,
      actions: new Actions(engine, app.commands, palette),
      tabs: new Tabs(app, restorer)
    };
  }
};

export default [
  corePlugin,
  drivePlugin,
  placesPlugin,
  terminalsPlugin,
  diffPlugin,
  checkpointsPlugin,
  panelPlugin,
  documentsPlugin,
  scoreboardPlugin,
  comparePlugin,
  conflictsPlugin,
  dashboardPlugin,
  conversationsPlugin,
  cellsPlugin,
  historyPlugin,
  runsPlugin,
  automationsPlugin,
  ticketsPlugin,
  shippingPlugin,
  browserPlugin,
  commandsPlugin
];
