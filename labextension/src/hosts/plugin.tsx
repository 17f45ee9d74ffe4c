import type { JupyterFrontEndPlugin } from '@jupyterlab/application';

import { IOrca } from '../tokens';

export const hostsPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:hosts',
  description: 'Manages SSH hosts.',
  autoStart: true,
  requires: [IOrca],
  activate: () => undefined
};
