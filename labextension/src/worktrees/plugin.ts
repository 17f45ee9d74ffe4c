import type { JupyterFrontEndPlugin } from '@jupyterlab/application';

import { IOrca } from '../tokens';
import { addAgentCommands } from './agent-commands';
import { addWorktreeCommands } from './worktree-commands';

export const worktreesPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:worktrees',
  description: 'Commands on ordinary worktrees, their agents and the trash.',
  autoStart: true,
  requires: [IOrca],
  activate: (_app, orca: IOrca) => {
    addWorktreeCommands(orca);
    addAgentCommands(orca);
  }
};
