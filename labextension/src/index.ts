import { ILayoutRestorer, type JupyterFrontEndPlugin } from '@jupyterlab/application';
import { ICommandPalette } from '@jupyterlab/apputils';
import { IDefaultFileBrowser } from '@jupyterlab/filebrowser';
import { INotebookTracker } from '@jupyterlab/notebook';

import { Engine } from './api/engine';
import { Actions } from './commands/actions';
import { diffPlugin } from './diff/plugin';
import { documentsPlugin } from './documents/plugin';
import { panelPlugin } from './panel/plugin';
import { racesPlugin } from './races/plugin';
import { scoreboardPlugin } from './scoreboard/plugin';
import { terminalsPlugin } from './terminals/plugin';
import { IOrca } from './tokens';
import { Tabs } from './ui/tabs';
import { worktreesPlugin } from './worktrees/plugin';

const corePlugin: JupyterFrontEndPlugin<IOrca> = {
  id: 'jupyter-orca:core',
  description: 'Connects to the engine.',
  provides: IOrca,
  requires: [IDefaultFileBrowser],
  optional: [INotebookTracker, ICommandPalette, ILayoutRestorer],
  activate: (
    app,
    browser: IDefaultFileBrowser,
    notebooks: INotebookTracker | null,
    palette: ICommandPalette | null,
    restorer: ILayoutRestorer | null
  ) => {
    const { contents, serverSettings } = app.serviceManager;
    const engine = new Engine(serverSettings, () => ({
      cwd: contents.localPath(browser.model.path),
      kernel: notebooks?.currentWidget?.sessionContext.session?.kernel?.name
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
  racesPlugin,
  worktreesPlugin,
  terminalsPlugin,
  diffPlugin,
  panelPlugin,
  documentsPlugin,
  scoreboardPlugin
];
