import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { ILauncher } from '@jupyterlab/launcher';

import { IOrca } from '../tokens';
import { announce } from '../ui/dialogs';
import { loadStyles } from '../ui/styles';
import { CommandIDs } from './ids';

/** Restoring the page needs none of them, so it doesn't wait for their code. */
export const commandsPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:commands',
  description: 'The commands that change something, and their dialogs.',
  autoStart: 'defer',
  requires: [IOrca],
  optional: [ILauncher],
  activate: async (_app, orca: IOrca, launcher: ILauncher | null) => {
    const [all] = await Promise.all([import('./all'), loadStyles()]).catch((error: unknown) => {
      announce('Orca could not fetch its commands. Reload the page to get them.', 'warning');
      throw error;
    });
    all.addCommands(orca);
    launcher?.add({ command: CommandIDs.newRace, category: 'Other', args: { isLauncher: true } });
  }
};
