// Parts of forms that races and ordinary worktrees have in common.
import * as React from 'react';

import type { IWorktree, Trust } from '../api/generated';
import { Checkbox, type Option, SelectField, showForm, TextField, type Values } from './form';

const TRUST_LABELS: Record<Trust, string> = {
  suggest: 'Suggest: ask before edits',
  'auto-edit': 'Auto-edit: edit files unasked',
  full: 'Full: run anything unasked'
};

export const GOALS: Option[] = [
  ['minimize', 'Lower is better'],
  ['maximize', 'Higher is better']
];

export function TrustField({ values }: { values: Values }): React.ReactElement {
  return (
    <SelectField
      values={values}
      name="trust"
      label="Trust"
      options={[['', 'As configured'], ...Object.entries(TRUST_LABELS)]}
    />
  );
}

export function trustOf(values: Values): Trust | undefined {
  return (values.trust as Trust | '') || undefined;
}

export function CommitField({ values }: { values: Values }): React.ReactElement {
  return (
    <Checkbox
      values={values}
      name="commit"
      label="Commit it, unless I have uncommitted edits in the same files"
    />
  );
}

export function DataField({ values }: { values: Values }): React.ReactElement {
  return (
    <TextField
      values={values}
      name="data"
      label="Data"
      hint="One path a line, or PATH=copy, =mount or =link. Writes through a link reach your files."
      rows={2}
    />
  );
}

export function linesOf(text: string | undefined): string[] {
  return (text ?? '').split(/\r?\n/).filter(line => line.trim());
}

export function ParentField(props: {
  values: Values;
  choices: IWorktree[];
  hint: string;
}): React.ReactElement {
  const choices = props.choices.map(({ id, name }): Option => [id, name]);
  return (
    <SelectField {...props} name="parent" label="Parent" options={[['', 'None'], ...choices]} />
  );
}

export function askForFollowUp(
  recipient: string,
  send: (text: string) => Promise<unknown>
): Promise<unknown> {
  return showForm({
    title: `Follow up with ${recipient}`,
    accept: 'Send',
    fields: values => (
      <TextField
        values={values}
        name="text"
        label="Prompt"
        hint="It waits while the agent is busy or at a dialog."
        rows={5}
      />
    ),
    submit: values => send(values.text ?? '')
  });
}
