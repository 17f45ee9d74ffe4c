import type { LabIcon } from '@jupyterlab/ui-components';
import type * as React from 'react';

import type { Fleet } from '../api/fleet';
import type { IOrca } from '../tokens';
import { Tab } from './tabs';
import { orcaWidget } from './widget';

interface IHeading {
  id: string;
  icon: LabIcon;
  /** A function is asked again after each change. */
  label: string | ((fleet: Fleet) => string);
  /** The class that lays the view out. */
  layout?: 'page' | 'diff' | 'record' | 'resolver';
}

export function viewTab(
  orca: IOrca,
  { id, icon, label, layout = 'page' }: IHeading,
  view: React.ReactElement
): Tab {
  const tab = new Tab(id);
  tab.addClass(`jp-orca-${layout}`);
  tab.title.icon = icon;
  if (typeof label === 'string') {
    tab.title.label = label;
  } else {
    const name = () => void (tab.title.label = label(orca.engine.fleet));
    orca.engine.changed.connect(name, tab);
    name();
  }
  tab.addWidget(orcaWidget(orca, view));
  return tab;
}

/** A tab that is named after its worktree, also after a rename. */
export function worktreeTab(
  orca: IOrca,
  { id, noun, icon }: { id: string; noun: string; icon: LabIcon },
  view: React.ReactElement
): Tab {
  const label = (fleet: Fleet) => `${fleet.shortName(id)} ${noun}`.trim();
  const tab = viewTab(orca, { id, icon, label, layout: 'diff' }, view);
  const describe = () => void (tab.title.caption = orca.engine.fleet.fullName(id));
  orca.engine.changed.connect(describe, tab);
  describe();
  return tab;
}
