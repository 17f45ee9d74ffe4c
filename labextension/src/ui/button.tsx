import type { LabIcon } from '@jupyterlab/ui-components';
import * as React from 'react';

import { useFact } from './context';

export function Button(props: {
  label: string;
  hint?: string;
  primary?: boolean;
  /** The key that presses it on the dashboard. */
  shortcut?: string;
  /** It does nothing for now, but keeps the focus, which a disabled button would lose. */
  waiting?: boolean;
  onClick: () => unknown;
}): React.ReactElement {
  const connected = useFact(view => view.link === 'connected');
  return (
    <button
      type="button"
      className={props.primary ? 'jp-orca-button jp-mod-primary' : 'jp-orca-button'}
      title={props.hint}
      disabled={!connected}
      aria-disabled={props.waiting}
      data-key={props.shortcut}
      // A double click would act twice, or press the button that has taken this one's place.
      onClick={({ detail }) => void (props.waiting || detail > 1 || props.onClick())}
    >
      {props.label}
    </button>
  );
}

export function IconButton(props: {
  icon: LabIcon;
  label: string;
  onClick: () => void;
}): React.ReactElement {
  return (
    <button
      type="button"
      className="jp-orca-button jp-mod-icon"
      title={props.label}
      aria-label={props.label}
      onClick={props.onClick}
    >
      <props.icon.react tag="span" />
    </button>
  );
}

export function Toggle(props: {
  label: string;
  hint?: string;
  on: boolean;
  onChange: (on: boolean) => void;
}): React.ReactElement {
  return (
    <button
      type="button"
      className="jp-orca-button"
      title={props.hint}
      aria-pressed={props.on}
      onClick={() => props.onChange(!props.on)}
    >
      {props.label}
    </button>
  );
}

/** A check box outside a form. `name` is for one whose words don't say what it is about. */
export function Tick(props: {
  on: boolean;
  onChange: (on: boolean) => void;
  name?: string;
  children: React.ReactNode;
}): React.ReactElement {
  return (
    <label className="jp-orca-checkbox">
      <input
        type="checkbox"
        aria-label={props.name}
        checked={props.on}
        onChange={({ target }) => props.onChange(target.checked)}
      />
      {props.children}
    </label>
  );
}
