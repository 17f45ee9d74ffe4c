import * as React from 'react';

import { isOpen } from '../api/fleet';
import type { IWorktree } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { perform } from '../commands/perform';
import { WORKTREE } from '../commands/subjects';
import type { IOrca } from '../tokens';
import { announce, confirm } from '../ui/dialogs';
import { CommitField } from '../ui/fields';
import { showForm, TextField } from '../ui/form';

export function addWorktreeCommands({ engine, actions, commands }: IOrca): void {
  const ids = ({ id, repo }: IWorktree) => ({ worktree: id, repo });
  const task = ({ name, repo }: IWorktree, verb: string) => ({ doing: `${verb} ${name}…`, repo });

  actions.addForRepository(CommandIDs.newWorktree, {
    label: 'New Worktree…',
    caption: 'Create a folder and a branch for one task',
    run: async ({ name: project, path: repo, branch }) => {
      const created = await showForm({
        title: `New worktree in ${project}`,
        accept: 'Create',
        fields: values => (
          <>
            <TextField
              values={values}
              name="name"
              label="Name"
              hint="The folder and the branch are named after it."
            />
            <TextField
              values={values}
              name="base"
              label="Start from"
              placeholder="The default base"
              hint={`A branch or a commit.${branch ? ` You are on ${branch}.` : ''}`}
            />
          </>
        ),
        submit: ({ name = '', base }) =>
          perform(
            engine,
            'worktree.create',
            { repo, name, base: base || undefined },
            { doing: `Creating ${name}…`, repo }
          )
      });
      if (created) {
        await commands.execute(CommandIDs.showPanel);
      }
    }
  });

  actions.add(CommandIDs.mergeWorktree, WORKTREE, {
    label: 'Merge Worktree…',
    caption: 'Land its files, committed or not, on a branch',
    when: worktree => !worktree.race && worktree.state === 'ready',
    run: async worktree => {
      const landing = await showForm({
        title: `Merge ${worktree.name}?`,
        accept: 'Merge',
        destructive: true,
        initial: { commit: 'on' },
        fields: values => (
          <>
            <p>Its files land, committed or not. If anything conflicts, nothing changes.</p>
            <TextField
              values={values}
              name="into"
              label="Into"
              placeholder="The branch that it started from"
            />
            <CommitField values={values} />
          </>
        ),
        submit: ({ into, commit }) =>
          perform(
            engine,
            'worktree.merge',
            { ...ids(worktree), into: into || undefined, commit: !!commit },
            task(worktree, 'Merging')
          )
      });
      if (landing) {
        announce(landing.message);
      }
    }
  });

  actions.add(CommandIDs.removeWorktree, WORKTREE, {
    label: 'Remove Worktree…',
    caption: 'Stop its terminals and move it to the trash',
    when: (worktree, fleet) => {
      const race = fleet.lanes.get(worktree.id)?.race;
      return worktree.state !== 'removed' && !(race && isOpen(race));
    },
    run: async worktree => {
      const effect = 'Its agents and terminals are stopped. You can restore it from the trash.';
      if (await confirm(`Remove ${worktree.name}?`, effect, 'Remove')) {
        const removing = task(worktree, 'Removing');
        const { name, notes } = await perform(engine, 'worktree.remove', ids(worktree), removing);
        announce([`${name} is in the trash.`, ...notes].join('\n'));
      }
    }
  });

  actions.add(CommandIDs.restoreWorktree, WORKTREE, {
    label: 'Restore Worktree',
    caption: 'Bring it back from the trash, with its commits, edits and ignored files',
    when: worktree => worktree.state === 'removed',
    run: worktree => perform(engine, 'worktree.restore', ids(worktree), task(worktree, 'Restoring'))
  });

  actions.addForRepository(CommandIDs.emptyTrash, {
    label: 'Empty Trash…',
    caption: 'Delete this repository’s removed worktrees for good',
    run: async ({ name, path: repo }) => {
      const effect =
        'Its removed worktrees and lanes are deleted for good, with whatever exists only there. ' +
        'Their races are forgotten, and can no longer be undone.';
      if (await confirm(`Empty the trash of ${name}?`, effect, 'Empty trash')) {
        const emptying = { doing: 'Emptying the trash…', repo };
        const { names } = await perform(engine, 'trash.empty', { repo }, emptying);
        announce(names.length ? `Deleted ${names.join(', ')}.` : 'The trash was already empty.');
      }
    }
  });
}
