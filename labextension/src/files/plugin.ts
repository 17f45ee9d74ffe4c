import { ILabShell, type JupyterFrontEndPlugin } from '@jupyterlab/application';
import { CommandToolbarButton } from '@jupyterlab/apputils';
import { IDocumentManager } from '@jupyterlab/docmanager';
import { IDefaultFileBrowser, IFileBrowserFactory, Uploader } from '@jupyterlab/filebrowser';
import { IStateDB } from '@jupyterlab/statedb';
import { addIcon, ToolbarButton } from '@jupyterlab/ui-components';

import { CommandIDs } from '../commands/ids';
import { WORKTREE } from '../commands/subjects';
import { IOrca, IPlaces } from '../tokens';
import { WorktreeFiles } from './browser';
import { DRIVE, WorktreeDrive } from './drive';
import { MAIN, Places } from './places';

import { Search } from './search';

/** On its own, so that the drive is there before JupyterLab restores any document. */
export const drivePlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:drive',
  description: 'Serves the files of worktrees, wherever they lie.',
  autoStart: true,
  activate: ({ serviceManager: { contents, serverSettings } }) =>
    contents.addDrive(new WorktreeDrive(serverSettings))
};

export const placesPlugin: JupyterFrontEndPlugin<Places> = {
  id: 'jupyter-orca:places',
  description: 'Switches between worktrees, each with its own file browser and tabs.',
  autoStart: true,
  provides: IPlaces,
  requires: [
    IOrca,
    ILabShell,
    IDocumentManager,
    IFileBrowserFactory,
    IDefaultFileBrowser,
    IStateDB
  ],
  activate: (
    app,
    orca: IOrca,
    shell: ILabShell,
    documents: IDocumentManager,
    factory: IFileBrowserFactory,
    mainBrowser: IDefaultFileBrowser,
    state: IStateDB
  ) => {
    const { actions, commands } = orca;
    const places = new Places(orca, shell, documents, state, app.restored);

    const createFiles = () => {
      const browser = factory.createFileBrowser('jp-orca-browser', {
        driveName: DRIVE,
        restore: false
      });
      const { toolbar, model } = browser;
      const onClick = () => void commands.execute('launcher:create', { cwd: model.path });
      const button = (id: string) => new CommandToolbarButton({ commands, id, label: '' });
      toolbar.addItem(
        'launch',
        new ToolbarButton({ icon: addIcon, tooltip: 'New Launcher', onClick })
      );
      toolbar.addItem('folder', button('filebrowser:create-new-directory'));
      toolbar.addItem('upload', new Uploader({ model }));
      toolbar.addItem('refresh', button('filebrowser:refresh'));
      browser.showLastModifiedColumn = mainBrowser.showLastModifiedColumn;
      browser.showFileCheckboxes = mainBrowser.showFileCheckboxes;
      browser.showHiddenFiles = true;
      return new WorktreeFiles(orca, places, browser);
    };

    // It exists only in a worktree: JupyterLab's file commands act on the latest browser there is.
    let files: WorktreeFiles | undefined;
    places.changed.connect(() => {
      if (places.current === MAIN) {
        const shown = files?.isVisible;
        files?.dispose();
        files = undefined;
        if (shown) {
          shell.activateById(mainBrowser.id);
        }
      } else if (!files) {
        files = createFiles();
        shell.add(files, 'left', { rank: 251 });
      }
    });

    actions.add(CommandIDs.switchWorktree, WORKTREE, {
      label: 'Switch to Worktree',
      caption: 'Show its files and its tabs',
      when: worktree => worktree.state === 'ready',
      run: async ({ id }) => {
        await places.switchTo(id);
        if (files) {
          shell.activateById(files.id);
        }
      }
    });

    actions.register(CommandIDs.switchToMain, {
      label: 'Switch to Main Checkout',
      caption: 'Go back to your own files and tabs',
      run: () => places.switchTo(MAIN)
    });

    const search = new Search(orca, places, app.docRegistry);
    actions.register(CommandIDs.quickOpen, {
      label: 'Quick Open…',
      caption: 'Find a worktree, an agent or a file',
      run: async () => (await import('./quick-open')).quickOpen(search)
    });
    commands.addKeyBinding({
      command: CommandIDs.quickOpen,
      keys: ['Accel Alt P'],
      selector: 'body'
    });
    return places;
  }
};
