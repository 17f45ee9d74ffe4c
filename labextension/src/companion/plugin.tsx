import type { JupyterFrontEndPlugin } from '@jupyterlab/application';

import { IOrca } from '../tokens';

export const companionPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:companion',
  description: 'Offers the phone page and notifications.',
  autoStart: true,
  requires: [IOrca],
  activate: () => undefined
};
