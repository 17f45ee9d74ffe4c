import type { FileBrowser } from '@jupyterlab/filebrowser';
import { Panel } from '@lumino/widgets';
import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import type { IOrca } from '../tokens';
import { Action } from '../ui/command-buttons';
import { useSignal, useView } from '../ui/context';
import { worktreeIcon } from '../ui/icons';
import { orcaWidget } from '../ui/widget';
import { worktreeOf } from './drive';
import { MAIN, type Places } from './places';

/** JupyterLab's file browser on the current worktree. The default one can't change its drive. */
export class WorktreeFiles extends Panel {
  constructor(
    orca: IOrca,
    private readonly places: Places,
    private readonly browser: FileBrowser
  ) {
    super();
    this.id = 'jp-orca-files';
    this.title.icon = worktreeIcon;
    this.title.caption = 'Worktree Files';
    this.node.setAttribute('role', 'region');
    this.node.setAttribute('aria-label', 'Worktree files');
    this.addWidget(orcaWidget(orca, <Header places={places} />));
    this.addWidget(browser);
    places.changed.connect(() => this.follow(), this);
    // The home button leads above the worktrees, where there is nothing to see.
    browser.model.pathChanged.connect(() => this.follow(), this);
    this.follow();
  }

  private follow(): void {
    const { current } = this.places;
    const { model } = this.browser;
    if (current !== MAIN && worktreeOf(model.path) !== current) {
      void model.cd(`/${current}`);
    }
  }
}

function Header({ places }: { places: Places }): React.ReactElement {
  const { fleet } = useView();
  const current = useSignal(places.changed, () => places.current);
  return (
    <div className="jp-orca-toolbar">
      <h2 className="jp-orca-item" title={fleet.worktrees.get(current)?.path}>
        {fleet.fullName(current)}
      </h2>
      <Action run={[CommandIDs.newTerminal, current]} label="Terminal" />
      <Action run={[CommandIDs.switchToMain, current]} label="Leave" />
    </div>
  );
}
