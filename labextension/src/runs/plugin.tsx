import type { JupyterFrontEndPlugin } from '@jupyterlab/application';

import { IOrca } from '../tokens';

export const runsPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:runs',
  description: 'Shows runs and plans.',
  autoStart: true,
  requires: [IOrca],
  activate: () => undefined
};
