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
