import * as React from 'react';

import type { Args } from '../api/engine';
import { CommandIDs } from '../commands/ids';
import { perform } from '../commands/perform';
import { WORKTREE } from '../commands/subjects';
import type { IOrca } from '../tokens';
import { announce, confirm } from '../ui/dialogs';
import { CommitField } from '../ui/fields';
import { Field, showForm, TextField, type Values } from '../ui/form';

type MergeOptions = Pick<Args<'worktree.merge'>, 'into' | 'squash' | 'on_conflict'>;

export function addMergeCommands({ engine, actions }: IOrca): void {
  actions.add(CommandIDs.mergeWorktree, WORKTREE, {
    label: 'Merge Worktree…',
    caption: 'Land its files, committed or not, on a branch',
    when: worktree => !worktree.race && worktree.state === 'ready',
    run: async ({ id, name, repo, target }) => {
      const landing = await showForm({
        title: `Merge ${name}?`,
        accept: 'Merge',
        destructive: true,
        initial: { commit: 'on' },
        fields: values => (
          <>
            <p>Its files land, committed or not: all of them or none.</p>
            <MergeFields values={values} target={target ?? 'The branch that it started from'} />
            <CommitField values={values} />
          </>
        ),
        submit: values =>
          perform(
            engine,
            'worktree.merge',
            { worktree: id, repo, commit: !!values.commit, ...mergeOptions(values) },
            { doing: `Merging ${name}…`, repo }
          )
      });
      if (landing) {
        announce(landing.message, landing.conflicts.length > 0 ? 'warning' : 'success');
      }
    }
  });

  actions.add(CommandIDs.undoMerge, WORKTREE, {
    label: 'Undo Merge…',
    caption: 'Take back its latest merge',
    when: worktree => worktree.can_undo && worktree.state === 'ready',
    run: async ({ id, name, repo }) => {
      const effect = 'What it landed is taken out again. The worktree keeps its files.';
      if (await confirm(`Undo the merge of ${name}?`, effect, 'Undo merge')) {
        const task = { doing: `Undoing the merge of ${name}…`, repo };
        announce((await perform(engine, 'worktree.undo', { worktree: id, repo }, task)).message);
      }
    }
  });
}

export function mergeOptions({ into, method, on_conflict }: Values): MergeOptions {
  return {
    into: into || undefined,
    squash: method === 'squash',
    on_conflict: on_conflict as MergeOptions['on_conflict']
  };
}

export function MergeFields(props: { values: Values; target: string }): React.ReactElement {
  const { values, target } = props;
  return (
    <>
      <div className="jp-orca-columns">
        <TextField values={values} name="into" label="Into" placeholder={target} />
        <Field label="Method">
          <select name="method" defaultValue={values.method}>
            <option value="merge">Merge: keep its commits</option>
            <option value="squash">Squash: make one commit</option>
          </select>
        </Field>
      </div>
      <Field label="On a conflict">
        <select name="on_conflict" defaultValue={values.on_conflict}>
          <option value="stop">Change nothing</option>
          <option value="user">Hand it to me: put both versions into the worktree</option>
          <option value="agent">Hand it to the worktree’s agent</option>
        </select>
      </Field>
    </>
  );
}
