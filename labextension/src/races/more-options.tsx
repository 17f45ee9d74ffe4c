// The New race form's fields that most races do without.
import * as React from 'react';

import type { Args } from '../api/engine';
import { linesOf } from '../ui/fields';
import { Checkbox, TextField, type Values } from '../ui/form';

const NUMBERS = {
  repeats: ['Runs of each check', '1'],
  rounds: ['Rounds, while the score improves', '1'],
  time_limit: ['Time limit of a lane, in seconds', 'None'],
  token_limit: ['Token limit of a lane', 'None'],
  max_parallel: ['Lanes at once', 'All'],
  threads: ['Threads per lane', 'No limit']
};

export function MoreOptions({ values }: { values: Values }): React.ReactElement {
  return (
    <>
      <TextField
        values={values}
        name="criteria"
        label="Acceptance criteria"
        hint="One a line. Every lane gets them."
        rows={2}
      />
      <div className="jp-orca-columns">
        <TextField
          values={values}
          name="holdout"
          label="Holdout"
          hint="A second check, which agents never see."
        />
        <TextField
          values={values}
          name="holdout_data"
          label="Holdout files"
          hint="One path a line. Lanes lack them."
          rows={1}
        />
        {Object.entries(NUMBERS).map(([name, [label, usual]]) => (
          <TextField key={name} values={values} name={name} label={label} placeholder={usual} />
        ))}
      </div>
      <TextField
        values={values}
        name="tags"
        label="Tags"
        hint="Kinds of task, with commas between them. The history is grouped by these."
      />
      <Checkbox
        values={values}
        name="strip_outputs"
        label="Give lanes my notebooks without their outputs"
      />
      <div className="jp-orca-columns">
        {' '}
        <TextField
          values={values}
          name="cluster"
          label="Dask cluster"
          hint="A scheduler’s address or file."
          placeholder="tcp://scheduler:8786"
        />
        <TextField
          values={values}
          name="resources"
          label="Each lane needs"
          hint="The workers’ resources, with spaces between them."
          placeholder="GPU=1"
        />
      </div>
      <Checkbox
        values={values}
        name="checks_only"
        label="Run only the checks on the cluster, and the agents here"
      />
    </>
  );
}

function resourcesOf(text = ''): Record<string, number> {
  const pairs = text.split(/[\s,]+/).filter(Boolean);
  return Object.fromEntries(
    pairs.map(pair => {
      const [, name, amount] = /^([^=]+)=([\d.e]+)$/.exec(pair) ?? [];
      if (!name || !(Number(amount) > 0)) {
        throw new Error(`“Each lane needs” takes names with amounts, such as GPU=1, not ${pair}.`);
      }
      return [name, Number(amount)];
    })
  );
}

export function moreOptionsOf(values: Values): Partial<Args<'race.start'>> {
  const numbers = Object.entries(NUMBERS).flatMap(([name, [label]]) => {
    const text = values[name]?.trim();
    if (text && !/^\d+$/.test(text)) {
      throw new Error(`“${label}” takes a whole number, in digits alone.`);
    }
    return text ? [[name, Number(text)] as const] : [];
  });
  return {
    ...Object.fromEntries(numbers),
    criteria: linesOf(values.criteria),
    holdout: values.holdout,
    holdout_data: linesOf(values.holdout_data),
    tags: values.tags?.split(','),
    cluster: values.cluster?.trim() || undefined,
    cluster_for: values.checks_only ? 'checks' : 'lanes',
    resources: resourcesOf(values.resources),
    strip_outputs: !!values.strip_outputs
  };
}
