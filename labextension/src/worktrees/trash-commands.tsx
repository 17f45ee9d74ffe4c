import * as React from 'react';

import { isOpen } from '../api/fleet';
import type { IWorktree } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { perform } from '../commands/perform';
import { WORKTREE } from '../commands/subjects';
import type { IOrca } from '../tokens';
import { announce, confirm } from '../ui/dialogs';
import { Checkbox, showForm } from '../ui/form';

export const PUTTING_AWAY = {
  remove: {
    verb: 'Remove',
    effect: 'Agents, terminals and kernels are stopped. The trash keeps the files for a restore.',
    outcome: 'is in the trash'
  },
  archive: {
    verb: 'Archive',
    effect: 'Agents, terminals and kernels are stopped. The branch and the history stay.',
    outcome: 'is archived'
  }
};

export function addTrashCommands({ engine, actions }: IOrca): void {
  const putAway = async (action: keyof typeof PUTTING_AWAY, { id, name, repo }: IWorktree) => {
    const { verb, effect, outcome } = PUTTING_AWAY[action];
    const removal = await showForm({
      title: `${verb} ${name}?`,
      accept: verb,
      destructive: true,
      initial: { script: 'on' },
      fields: values => (
        <>
          <p>{effect}</p>
          <Checkbox values={values} name="script" label="Run the archive script, if there is one" />
        </>
      ),
      submit: ({ script }) =>
        perform(
          engine,
          `worktree.${action}`,
          { worktree: id, repo, script: !!script },
          { doing: `Putting ${name} away…`, repo }
        )
    });
    if (removal) {
      announce([`${removal.name} ${outcome}.`, ...removal.notes].join('\n'));
    }
  };

  const deleteForGood = async (repo: string, worktree?: string) => {
    const task = { doing: 'Deleting…', repo };
    const { names } = await perform(engine, 'trash.empty', { repo, worktree }, task);
    announce(names.length ? `Deleted ${names.join(', ')}.` : 'The trash was already empty.');
  };

  actions.add(CommandIDs.removeWorktree, WORKTREE, {
    label: 'Remove Worktree…',
    caption: 'Stop its terminals and move it to the trash',
    when: ({ id, state }, fleet) => {
      const race = fleet.lanes.get(id)?.race;
      return ['ready', 'broken', 'archived'].includes(state) && !(race && isOpen(race));
    },
    run: worktree => putAway('remove', worktree)
  });

  actions.add(CommandIDs.archiveWorktree, WORKTREE, {
    label: 'Archive Worktree…',
    caption: 'Free its folder, but keep its branch, its history and its place in the list',
    when: worktree => !worktree.race && worktree.state === 'ready',
    run: worktree => putAway('archive', worktree)
  });

  actions.add(CommandIDs.restoreWorktree, WORKTREE, {
    label: 'Restore Worktree',
    caption: 'Bring it back, with its commits, edits and ignored files',
    when: ({ state }) => state === 'removed' || state === 'archived',
    run: ({ id, name, repo }) =>
      perform(
        engine,
        'worktree.restore',
        { worktree: id, repo },
        { doing: `Restoring ${name}…`, repo }
      )
  });

  actions.add(CommandIDs.deleteWorktree, WORKTREE, {
    label: 'Delete Worktree from Trash…',
    caption: 'Delete it for good',
    when: worktree => worktree.state === 'removed',
    run: async ({ id, repo }) => {
      const effect = 'Whatever exists only there is lost. This can’t be undone.';
      if (await confirm(`Delete ${engine.fleet.fullName(id)} for good?`, effect, 'Delete')) {
        await deleteForGood(repo, id);
      }
    }
  });

  actions.addForRepository(CommandIDs.emptyTrash, {
    label: 'Empty Trash…',
    caption: 'Delete this repository’s removed worktrees for good',
    run: async ({ name, path }) => {
      const effect =
        'Its removed worktrees and lanes are deleted for good, with whatever exists only there. ' +
        'Their races can no longer be undone.';
      if (await confirm(`Empty the trash of ${name}?`, effect, 'Empty trash')) {
        await deleteForGood(path);
      }
    }
  });
}
