import * as React from 'react';

import type { IHost } from '../api/generated';

/** Without a glyph, it spins. */
const STATES: Record<IHost['state'], [label: string, tone: string, glyph: string]> = {
  creating: ['Creating', 'working', ''],
  setting_up: ['Setting up', 'working', ''],
  idle: ['Ready', 'idle', '○'],
  connected: ['Connected', 'done', '✓'],
  unreachable: ['Unreachable', 'unreachable', '⌁'],
  destroying: ['Destroying', 'working', ''],
  failed: ['Failed', 'failed', '✕']
};

export function takesWork({ state }: IHost): boolean {
  return state === 'idle' || state === 'connected' || state === 'unreachable';
}

export function HostBadge({ state }: { state: IHost['state'] }): React.ReactElement {
  const [label, tone, glyph] = STATES[state];
  return (
    <span className={`jp-orca-badge jp-mod-${tone}`}>
      <span
        className={glyph ? 'jp-orca-glyph' : 'jp-orca-spinner'}
        data-glyph={glyph}
        aria-hidden
      />
      {label}
    </span>
  );
}
