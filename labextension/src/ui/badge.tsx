import * as React from 'react';

import type { Status } from '../api/generated';

/** A status is always a word and a shape as well as a colour. Without a glyph, it spins. */
const STATUSES: Record<Status, { label: string; glyph: string; underWay: boolean }> = {
  queued: { label: 'Queued', glyph: '…', underWay: true },
  starting: { label: 'Starting', glyph: '', underWay: true },
  working: { label: 'Working', glyph: '', underWay: true },
  needs_you: { label: 'Needs you', glyph: '?', underWay: true },
  checking: { label: 'Checking', glyph: '', underWay: true },
  done: { label: 'Done', glyph: '✓', underWay: false },
  failed: { label: 'Failed', glyph: '✕', underWay: false },
  rate_limited: { label: 'Rate limited', glyph: '!', underWay: false },
  idle: { label: 'Idle', glyph: '○', underWay: false },
  stopped: { label: 'Stopped', glyph: '■', underWay: false }
};

export function statusLabel(status: Status): string {
  return STATUSES[status].label;
}

export function isUnderWay(status: Status): boolean {
  return STATUSES[status].underWay;
}

export function Badge({ status }: { status: Status }): React.ReactElement {
  const { label, glyph } = STATUSES[status];
  return (
    <span className={`jp-orca-badge jp-mod-${status}`}>
      <span
        className={glyph ? 'jp-orca-glyph' : 'jp-orca-spinner'}
        data-glyph={glyph}
        aria-hidden
      />
      {label}
    </span>
  );
}
