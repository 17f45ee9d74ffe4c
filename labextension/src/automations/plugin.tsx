import type { JupyterFrontEndPlugin } from '@jupyterlab/application';

import { IOrca } from '../tokens';

export const automationsPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:automations',
  description: 'Shows the queue and automations.',
  autoStart: true,
  requires: [IOrca],
  activate: () => undefined
};
