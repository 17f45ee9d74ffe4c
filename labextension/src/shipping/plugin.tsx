import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { fileUploadIcon } from '@jupyterlab/ui-components';
import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { WORKTREE } from '../commands/subjects';
import { IOrca } from '../tokens';
import { worktreeIcon } from '../ui/icons';
import { worktreeTab } from '../ui/view-tab';

const ShipView = React.lazy(() => import('./ship'));
const PullView = React.lazy(() => import('./pull'));

export const shippingPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:shipping',
  description: 'Ships worktrees and follows their pull requests.',
  autoStart: true,
  requires: [IOrca],
  activate: (_app, orca: IOrca) => {
    const { actions, tabs } = orca;

    const openShipment = tabs.register('ship', id =>
      worktreeTab(
        orca,
        { id, noun: 'shipment', icon: fileUploadIcon },
        <ShipView worktree={id} close={() => tabs.find('ship', id)?.close()} />
      )
    );
    const openPull = tabs.register('pull', id =>
      worktreeTab(
        orca,
        { id, noun: 'pull request', icon: worktreeIcon },
        <PullView worktree={id} />
      )
    );

    actions.add(CommandIDs.shipWorktree, WORKTREE, {
      label: 'Ship…',
      caption: 'See what would be published, then commit, push or open a pull request',
      when: ({ state, race }) => state === 'ready' || (state === 'removed' && !!race),
      run: ({ id }) => openShipment(id)
    });
    actions.add(CommandIDs.openPull, WORKTREE, {
      label: 'Show Pull Request',
      caption: 'Its checks, reviews and comments',
      when: ({ state, race }) => state === 'ready' || (state === 'removed' && !!race),
      run: ({ id }) => openPull(id)
    });
  }
};
