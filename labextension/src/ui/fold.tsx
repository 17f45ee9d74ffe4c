import * as React from 'react';

/** A section that folds. Its content exists, and so loads, only while it is open. */
export function Fold(props: {
  className: string;
  summary: React.ReactNode;
  open?: boolean;
  children: React.ReactNode;
}): React.ReactElement {
  const [open, setOpen] = React.useState(props.open ?? false);
  return (
    <details
      className={`jp-orca-fold ${props.className}`}
      open={open}
      onToggle={event => setOpen(event.currentTarget.open)}
    >
      <summary>{props.summary}</summary>
      {open && props.children}
    </details>
  );
}
