import { Dialog } from '@jupyterlab/apputils';
import { Widget } from '@lumino/widgets';
import * as React from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';

import { messageOf } from '../api/engine';
import { OrcaDialog } from './dialogs';

/** A form's controls by name. A checkbox is there only when it is ticked. */
export type Values = Record<string, string | undefined>;

interface IForm<T> {
  title: string;
  accept: string;
  /** The form changes the user's files: it warns, and Cancel has the focus. */
  destructive?: boolean;
  initial?: Values;
  fields: (values: Values) => React.ReactNode;
  submit: (values: Values) => T | Promise<T>;
}

/** Ask until `submit` succeeds or the user cancels. A failure is shown above what was typed. */
export async function showForm<T>(form: IForm<T>): Promise<T | undefined> {
  let values = form.initial ?? {};
  let problem = '';
  for (;;) {
    const button = form.destructive ? Dialog.warnButton : Dialog.okButton;
    const { value } = await new FormDialog({
      title: form.title,
      body: new FormBody(problem, form.fields(values)),
      buttons: [Dialog.cancelButton(), button({ label: form.accept })],
      ...(form.destructive ? { defaultButton: 0 } : { focusNodeSelector: '[name]' })
    }).launch();
    if (!value) {
      return undefined;
    }
    values = value;
    try {
      return await form.submit(values);
    } catch (error) {
      problem = messageOf(error);
    }
  }
}

class FormDialog extends OrcaDialog<Values> {
  override handleEvent(event: Event): void {
    if (event.type === 'click' && event.target === this.node) {
      return; // A stray click beside the dialog must not throw away a long prompt.
    }
    const isEnter = event instanceof KeyboardEvent && event.key === 'Enter';
    if (
      isEnter &&
      (event.ctrlKey || event.metaKey) &&
      event.target instanceof HTMLTextAreaElement
    ) {
      event.preventDefault();
      event.stopPropagation();
      this.resolve();
    } else {
      super.handleEvent(event);
    }
  }
}

class FormBody extends Widget implements Dialog.IBodyWidget<Values> {
  private readonly root = createRoot(this.node);

  constructor(problem: string, fields: React.ReactNode) {
    super({ tag: 'form' });
    this.addClass('jp-orca-form');
    this.node.addEventListener('submit', event => event.preventDefault());
    // The dialog styles and focuses its body's controls as soon as it opens.
    flushSync(() =>
      this.root.render(
        <>
          {problem && (
            <p className="jp-orca-problem" role="alert">
              {problem}
            </p>
          )}
          {fields}
        </>
      )
    );
  }

  getValue(): Values {
    return Object.fromEntries(new FormData(this.node as HTMLFormElement)) as Values;
  }

  override dispose(): void {
    this.root.unmount();
    super.dispose();
  }
}

export function Field(props: {
  label: string;
  hint?: string;
  children: React.ReactNode;
}): React.ReactElement {
  return (
    <div className="jp-orca-field">
      <label>
        <span>{props.label}</span>
        {props.children}
      </label>
      {props.hint && <small>{props.hint}</small>}
    </div>
  );
}

/** A line of text, or with `rows` several. */
export function TextField(props: {
  values: Values;
  name: string;
  label: string;
  hint?: string;
  placeholder?: string;
  rows?: number;
  suggestions?: string[];
}): React.ReactElement {
  const { values, name, label, hint, placeholder, suggestions } = props;
  // An input would join the lines, and so turn two commands into another one.
  const [hasLines] = React.useState(values[name]?.includes('\n'));
  const rows = props.rows ?? (hasLines ? 3 : 0);
  const list = suggestions && `jp-orca-${name}-suggestions`;
  const control = { name, placeholder, defaultValue: values[name], autoComplete: 'off' };
  return (
    <Field label={label} hint={hint}>
      {rows ? (
        <textarea rows={rows} {...control} />
      ) : (
        <input spellCheck={false} list={list} {...control} />
      )}
      {suggestions && (
        <datalist id={list}>
          {suggestions.map(value => (
            <option key={value} value={value} />
          ))}
        </datalist>
      )}
    </Field>
  );
}

export function Checkbox(props: {
  values: Values;
  name: string;
  label: string;
}): React.ReactElement {
  return (
    <label className="jp-orca-checkbox">
      <input type="checkbox" name={props.name} defaultChecked={!!props.values[props.name]} />
      {props.label}
    </label>
  );
}

/** A value, or a value with its words. */
export type Option = string | [value: string, label: string];

export function SelectField(props: {
  values: Values;
  name: string;
  label: string;
  hint?: string;
  options: Option[];
  onChange?: (value: string) => void;
}): React.ReactElement {
  const { name, label, hint, onChange } = props;
  const options = props.options.map(option => (Array.isArray(option) ? option : [option, option]));
  return (
    <Field label={label} hint={hint}>
      <select
        name={name}
        defaultValue={props.values[name]}
        onChange={({ target }) => onChange?.(target.value)}
      >
        {options.map(([value, words]) => (
          <option key={value} value={value}>
            {words}
          </option>
        ))}
      </select>
    </Field>
  );
}
