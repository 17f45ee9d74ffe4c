import * as React from 'react';

import type { IWorktree } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { WORKTREE } from '../commands/subjects';
import type { IOrca } from '../tokens';
import { ParentField } from '../ui/fields';
import { showForm, TextField } from '../ui/form';

function isListed({ race, state }: IWorktree): boolean {
  return !race && state !== 'removed';
}

/** Commands that change how a worktree is listed, and none of its files. */
export function addLabelCommands({ engine, actions }: IOrca): void {
  actions.add(CommandIDs.editWorktree, WORKTREE, {
    label: 'Rename, Comment or Nest…',
    caption: 'Its folder and branch stay as they are',
    when: isListed,
    run: ({ id, repo, name, comment, parent }) => {
      const others = engine.fleet.ordinary(repo).filter(other => other.id !== id);
      return showForm({
        title: `Edit ${name}`,
        accept: 'Save',
        initial: { name, comment, parent: parent ?? '' },
        fields: values => (
          <>
            <TextField values={values} name="name" label="Name" />
            <TextField values={values} name="comment" label="Comment" rows={3} />
            <ParentField values={values} choices={others} hint="It is listed under its parent." />
          </>
        ),
        submit: values => {
          // A parent in the trash is not among the choices, and stays unless another is chosen.
          const shown = others.some(other => other.id === parent) ? parent : '';
          return engine.call('worktree.set', {
            worktree: id,
            repo,
            name: values.name,
            comment: values.comment,
            parent: values.parent === shown ? undefined : values.parent
          });
        }
      });
    }
  });

  for (const pinned of [true, false]) {
    actions.add(pinned ? CommandIDs.pinWorktree : CommandIDs.unpinWorktree, WORKTREE, {
      label: pinned ? 'Pin Worktree' : 'Unpin Worktree',
      caption: 'Pinned worktrees are listed first',
      when: worktree => isListed(worktree) && worktree.pinned !== pinned,
      run: ({ id, repo }) => engine.call('worktree.set', { worktree: id, repo, pinned })
    });
  }
}
