import type { JupyterFrontEndPlugin } from '@jupyterlab/application';

import { IOrca } from '../tokens';

export const ticketsPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:tickets',
  description: 'Lists tickets.',
  autoStart: true,
  requires: [IOrca],
  activate: () => undefined
};
