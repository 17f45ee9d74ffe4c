import * as React from 'react';

import type { IWorktree } from '../api/generated';
import { leftOutOfLanding } from '../diff/choices';
import type { IOrca } from '../tokens';
import { CommitField } from '../ui/fields';
import { showForm } from '../ui/form';
import { type Attempt, landNow, orResolve } from './attempts';
import { MergeFields, mergeOptions } from './merge-fields';

/** Ask, then merge a worktree. Conflicts open the resolver. */
export async function askToMerge(orca: IOrca, worktree: IWorktree): Promise<void> {
  const { id, name } = worktree;
  const drop = await leftOutOfLanding(orca.engine, id);
  const partly = drop.length > 0;
  const target = worktree.target ?? 'The branch that it started from';
  await showForm({
    title: `Merge ${partly ? 'part of ' : ''}${name}?`,
    accept: 'Merge',
    destructive: true,
    initial: { commit: 'on' },
    fields: values => (
      <>
        <p>
          {partly
            ? 'What you ticked in the diff lands. The rest stays in the worktree, and can land later.'
            : 'Its files land, committed or not: all of them or none.'}
        </p>
        <MergeFields values={values} target={target} resolvesHere partly={partly} />
        <CommitField values={values} />
      </>
    ),
    submit: values => {
      const attempt: Attempt = { ...mergeOptions(values), commit: !!values.commit, drop };
      return orResolve(orca, id, attempt, landNow(orca, worktree, attempt));
    }
  });
}
