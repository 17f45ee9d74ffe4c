import type { JupyterFrontEndPlugin } from '@jupyterlab/application';

import { IOrca } from '../tokens';
import { addAgentCommands } from './agent-commands';
import { addCreationCommands } from './creation-commands';
import { addLabelCommands } from './label-commands';
import { addMergeCommands } from './merge-commands';
import { addRepositoryCommands } from './repository-commands';
import { addTrashCommands } from './trash-commands';

export const worktreesPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:worktrees',
  description: 'Commands on repositories, ordinary worktrees, their agents and the trash.',
  autoStart: true,
  requires: [IOrca],
  activate: (_app, orca: IOrca) => {
    addRepositoryCommands(orca);
    addCreationCommands(orca);
    addLabelCommands(orca);
    addMergeCommands(orca);
    addTrashCommands(orca);
    addAgentCommands(orca);
  }
};
