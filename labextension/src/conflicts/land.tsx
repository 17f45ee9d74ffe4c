import * as React from 'react';

import type { IOrca } from '../tokens';
import { CommitField } from '../ui/fields';
import { showForm } from '../ui/form';
import { type Attempt, landNow, orResolve, type Parts } from './attempts';
import { MergeFields, mergeOptions } from './merge-fields';

/** Ask, then merge a worktree or pick a lane. Conflicts open the resolver. True if it landed. */
export async function land(orca: IOrca, id: string, parts: Parts = {}): Promise<boolean> {
  const { fleet } = orca.engine;
  const worktree = fleet.worktrees.get(id);
  if (!worktree) {
    return false;
  }
  const verb = worktree.race ? 'Pick' : 'Merge';
  const partly = !!parts.take || !!parts.drop?.length;
  const target = worktree.target ?? 'The branch that it started from';
  const landed = await showForm({
    title: `${verb} ${partly ? 'part of ' : ''}${fleet.shortName(id)}?`,
    accept: verb,
    destructive: true,
    initial: { commit: 'on' },
    fields: values => (
      <>
        <p>{consequence(!!worktree.race, partly)}</p>
        {!worktree.race && (
          <MergeFields values={values} target={target} resolvesHere partly={partly} />
        )}
        <CommitField values={values} />
      </>
    ),
    submit: values => {
      const attempt: Attempt = { ...mergeOptions(values), commit: !!values.commit, ...parts };
      return orResolve(orca, id, attempt, landNow(orca, worktree, attempt));
    }
  });
  return !!landed;
}

function consequence(isLane: boolean, partly: boolean): string {
  if (!isLane) {
    return partly
      ? 'What you ticked lands. The rest stays in the worktree, and can land later.'
      : 'Its files land, committed or not: all of them or none.';
  }
  const lands = partly
    ? 'What you ticked lands in your checkout; the score was for the whole lane.'
    : 'Its change lands in your checkout, and your other edits stay as they are.';
  return `${lands} All lanes are stopped and go to the trash. Undo takes it back.`;
}
