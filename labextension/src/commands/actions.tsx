import type { ICommandPalette } from '@jupyterlab/apputils';
import type { LabIcon } from '@jupyterlab/ui-components';
import type { CommandRegistry } from '@lumino/commands';
import * as React from 'react';

import type { Engine } from '../api/engine';
import type { Fleet } from '../api/fleet';
import type { IProject } from '../api/generated';
import { showError } from '../ui/dialogs';
import { SelectField, showForm } from '../ui/form';
import { withStyles } from '../ui/styles';
import type { ISubject } from './subjects';

export const CATEGORY = 'Orca';

interface IAction<T> {
  label: string;
  caption: string;
  run(item: T): unknown;
}

/** Registers commands, puts them in the palette, and shows their failures. */
export class Actions {
  constructor(
    private readonly engine: Engine,
    private readonly commands: CommandRegistry,
    private readonly palette: ICommandPalette | null
  ) {}

  /** A command on a race, lane, worktree, agent or terminal, offered `when` it makes sense. */
  add<T>(
    command: string,
    subject: ISubject<T>,
    action: IAction<T> & { when(item: T, fleet: Fleet): boolean }
  ): void {
    const candidates = (id: string | undefined) => {
      const { fleet } = this.engine;
      const all = subject.all(fleet);
      return (id === undefined ? [...all.keys()].reverse() : [id]).flatMap(key => {
        const item = all.get(key);
        return item && action.when(item, fleet) ? [item] : [];
      });
    };
    this.register(command, {
      ...action,
      isEnabled: id => candidates(id).length > 0,
      run: async id => {
        const items = candidates(id);
        const item = id === undefined ? await this.choose(action.label, subject, items) : items[0];
        if (item) {
          await action.run(item);
        }
      }
    });
  }

  /** A command on the repository at the path `id`, or else on the file browser's. */
  addForRepository(command: string, action: IAction<IProject> & { icon?: LabIcon }): void {
    this.register(command, {
      ...action,
      run: async repo => action.run(await this.engine.call('repo.show', { repo }))
    });
  }

  register(
    command: string,
    action: IAction<string | undefined> & {
      icon?: LabIcon;
      isEnabled?(id: string | undefined): boolean;
    }
  ): void {
    this.commands.addCommand(command, {
      label: args => (args.isLauncher ? action.label.replace('…', '') : action.label),
      caption: action.caption,
      icon: args => (args.isLauncher ? action.icon : undefined),
      describedBy: { args: { type: 'object', properties: { id: { type: 'string' } } } },
      isEnabled: args => action.isEnabled?.(args.id as string | undefined) ?? true,
      execute: async args => {
        try {
          await withStyles(() => action.run(args.id as string | undefined));
        } catch (error) {
          await showError(action.label.replace('…', ''), error);
        }
      }
    });
    this.palette?.addItem({ command, category: CATEGORY });
  }

  private choose<T>(label: string, subject: ISubject<T>, items: T[]): Promise<T | undefined> {
    return showForm({
      title: label.replace('…', ''),
      accept: label.endsWith('…') ? 'Continue' : label,
      fields: values => (
        <SelectField
          values={values}
          name="index"
          label={subject.noun}
          options={items.map((item, index) => [
            `${index}`,
            subject.describe(item, this.engine.fleet)
          ])}
        />
      ),
      submit: values => items[Number(values.index)]
    });
  }
}
