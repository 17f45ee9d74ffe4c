import type { JupyterFrontEndPlugin } from '@jupyterlab/application';

import { IOrca } from '../tokens';

export const browserPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:browser',
  description: 'Shows a worktree’s browser and display.',
  autoStart: true,
  requires: [IOrca],
  activate: () => undefined
};
