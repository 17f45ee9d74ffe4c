import type { CommandRegistry } from '@lumino/commands';
import { Token } from '@lumino/coreutils';

import type { Engine } from './api/engine';
import type { Actions } from './commands/actions';
import type { Tabs } from './ui/tabs';

/** What the features share. */
export interface IOrca {
  engine: Engine;
  commands: CommandRegistry;
  actions: Actions;
  tabs: Tabs;
}

export const IOrca = new Token<IOrca>('jupyter-orca:IOrca', 'The connection to the Orca engine.');
