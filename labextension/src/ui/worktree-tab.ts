import type { LabIcon } from '@jupyterlab/ui-components';
import type * as React from 'react';

import type { IOrca } from '../tokens';
import { Tab } from './tabs';
import { orcaWidget } from './widget';

/** A tab that is named after its worktree, also after a rename. */
export function worktreeTab(
  orca: IOrca,
  { id, noun, icon }: { id: string; noun: string; icon: LabIcon },
  view: React.ReactElement
): Tab {
  const { engine } = orca;
  const tab = new Tab(id);
  tab.addClass('jp-orca-diff');
  tab.title.icon = icon;
  const name = () => {
    tab.title.label = `${engine.fleet.shortName(id)} ${noun}`.trim();
    tab.title.caption = engine.fleet.fullName(id);
  };
  engine.changed.connect(name, tab);
  name();
  tab.addWidget(orcaWidget(orca, view));
  return tab;
}
