// Parts of forms that races and ordinary worktrees have in common.
import * as React from 'react';

import type { IWorktree, Trust } from '../api/generated';
import { Checkbox, Field, showForm, TextField, type Values } from './form';

const TRUST_LABELS: Record<Trust, string> = {
  suggest: 'Suggest: ask before edits',
  'auto-edit': 'Auto-edit: edit files unasked',
  full: 'Full: run anything unasked'
};

export function TrustField({ values }: { values: Values }): React.ReactElement {
  return (
    <Field label="Trust">
      <select name="trust" defaultValue={values.trust}>
        <option value="">As configured</option>
        {Object.entries(TRUST_LABELS).map(([trust, label]) => (
          <option key={trust} value={trust}>
            {label}
          </option>
        ))}
      </select>
    </Field>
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
  return (
    <Field label="Parent" hint={props.hint}>
      <select name="parent" defaultValue={props.values.parent}>
        <option value="">None</option>
        {props.choices.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </select>
    </Field>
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
