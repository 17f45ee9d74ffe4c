// Changing a plan that hasn't started.
import * as React from 'react';

import type { Engine } from '../api/engine';
import type { IPlan, IStep } from '../api/generated';
import { confirm, showError } from '../ui/dialogs';
import { Checkbox, Field, showForm, TextField } from '../ui/form';
import { steer } from './steering';

const NEEDS = 'needs:';

/** Without a step, it adds one. */
export async function editTask(engine: Engine, plan: IPlan, step?: IStep): Promise<unknown> {
  const { agents } = await engine.call('repo.show', { repo: plan.repo });
  const others = plan.tasks.filter(({ id }) => id !== step?.id);
  const needs = (step?.needs ?? []).map((id): [string, string] => [NEEDS + id, 'on']);
  return showForm({
    title: step ? `Edit ${step.title}` : 'Add a task',
    accept: step ? 'Save' : 'Add',
    initial: {
      title: step?.title,
      spec: step?.spec,
      agent: step?.agent ?? '',
      ...Object.fromEntries(needs)
    },
    fields: values => (
      <>
        <TextField values={values} name="title" label="Title" />
        <TextField values={values} name="spec" label="Spec" rows={8} />
        {(step?.kind ?? 'agent') === 'agent' && (
          <Field label="Agent">
            <select name="agent" defaultValue={values.agent}>
              <option value="">Any of the plan’s</option>
              {agents.map(({ name, installed }) => (
                <option key={name} disabled={!installed}>
                  {name}
                </option>
              ))}
            </select>
          </Field>
        )}
        {others.length > 0 && (
          <fieldset className="jp-orca-needs">
            <legend>It starts from the results of</legend>
            {others.map(({ id, title }) => (
              <Checkbox key={id} values={values} name={NEEDS + id} label={title} />
            ))}
          </fieldset>
        )}
      </>
    ),
    submit: values =>
      steer(engine, plan, 'plan.edit', {
        task: step?.name ?? freeName(plan),
        title: values.title,
        spec: values.spec,
        agent: values.agent,
        needs: others.map(({ id }) => id).filter(id => values[NEEDS + id])
      })
  });
}

function freeName({ tasks }: IPlan): string {
  const taken = new Set(tasks.map(({ name }) => name));
  let number = tasks.length + 1;
  while (taken.has(`task-${number}`)) {
    number += 1;
  }
  return `task-${number}`;
}

export async function removeTask(engine: Engine, plan: IPlan, step: IStep): Promise<void> {
  const effect = 'The tasks that needed it will need what it needed.';
  if (await confirm(`Remove ${step.title}?`, effect, 'Remove')) {
    await steer(engine, plan, 'plan.edit', { task: step.name, remove: true }).catch(
      (error: unknown) => showError('Remove', error)
    );
  }
}
