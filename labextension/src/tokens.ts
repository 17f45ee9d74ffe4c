import type { CommandRegistry } from '@lumino/commands';
import { Token } from '@lumino/coreutils';

import type { Engine } from './api/engine';
import type { Actions } from './commands/actions';
import type { IDiffSubject } from './diff/context';
import type { Places } from './files/places';
import type { Tabs } from './ui/tabs';

/** What the features share. */
export interface IOrca {
  engine: Engine;
  commands: CommandRegistry;
  actions: Actions;
  tabs: Tabs;
}

export const IOrca = new Token<IOrca>('jupyter-orca:IOrca', 'The connection to the Orca engine.');

export const IPlaces = new Token<Places>('jupyter-orca:IPlaces', 'Which worktree the user is in.');

/** Makes what one view needs to draw diffs, with a worktree's outputs kept inert. */
export type IDiffTools = () => Omit<IDiffSubject, 'worktree'>;

export const IDiffTools = new Token<IDiffTools>('jupyter-orca:IDiffTools', 'For drawing diffs.');
