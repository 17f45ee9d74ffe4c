import * as React from 'react';

/** A small button in a header, which the key `shortcut` presses too. */
export function Tool(props: {
  label: string;
  /** What it acts on, for those who can't see where it is. */
  name: string;
  shortcut: string;
  onClick: () => void;
}): React.ReactElement {
  return (
    <button
      type="button"
      className="jp-orca-button jp-mod-quiet"
      title={`${props.name} (${props.shortcut})`}
      aria-label={props.name}
      data-key={props.shortcut}
      onClick={props.onClick}
    >
      {props.label}
    </button>
  );
}

export function Counts(props: { additions: number; deletions: number }): React.ReactElement {
  return (
    <span className="jp-orca-counts">
      {props.additions > 0 && <ins>+{props.additions.toLocaleString('en')}</ins>}
      {props.deletions > 0 && <del>−{props.deletions.toLocaleString('en')}</del>}
    </span>
  );
}
