import * as React from 'react';

import type { Args } from '../api/engine';
import { SelectField, TextField, type Values } from '../ui/form';

type MergeOptions = Pick<Args<'worktree.merge'>, 'into' | 'squash' | 'on_conflict'>;

export function mergeOptions({ into, method, on_conflict }: Values): MergeOptions {
  return {
    into: into || undefined,
    squash: method === 'squash',
    on_conflict: on_conflict as MergeOptions['on_conflict']
  };
}

export function MergeFields(props: {
  values: Values;
  target: string;
  /** Conflicts open the resolver. */
  resolvesHere?: boolean;
  /** Only a part lands, which is always one commit and can't be handed over. */
  partly?: boolean;
}): React.ReactElement {
  const { values, target } = props;
  const into = <TextField values={values} name="into" label="Into" placeholder={target} />;
  if (props.partly) {
    return into;
  }
  return (
    <>
      <div className="jp-orca-columns">
        {into}
        <SelectField
          values={values}
          name="method"
          label="Method"
          options={[
            ['merge', 'Merge: keep its commits'],
            ['squash', 'Squash: make one commit']
          ]}
        />
      </div>
      <SelectField
        values={values}
        name="on_conflict"
        label="On a conflict"
        options={[
          ['stop', props.resolvesHere ? 'Let me choose, conflict by conflict' : 'Change nothing'],
          ['user', 'Hand it to me: put both versions into the worktree'],
          ['agent', 'Hand it to the worktree’s agent']
        ]}
      />
    </>
  );
}
