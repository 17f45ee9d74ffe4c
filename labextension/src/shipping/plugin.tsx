import type { JupyterFrontEndPlugin } from '@jupyterlab/application';

import { IOrca } from '../tokens';

export const shippingPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:shipping',
  description: 'Ships worktrees and follows their pull requests.',
  autoStart: true,
  requires: [IOrca],
  activate: () => undefined
};
