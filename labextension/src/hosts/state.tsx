import * as React from 'react';

import type { IHost } from '../api/generated';
import { Chip, type Look } from '../ui/badge';

const STATES: Record<IHost['state'], Look> = {
  creating: ['Creating', '', 'working'],
  setting_up: ['Setting up', '', 'working'],
  idle: ['Ready', '○', 'idle'],
  connected: ['Connected', '✓', 'done'],
  unreachable: ['Unreachable', '⌁', 'unreachable'],
  destroying: ['Destroying', '', 'working'],
  failed: ['Failed', '✕', 'failed']
};

export function takesWork({ state }: IHost): boolean {
  return state === 'idle' || state === 'connected' || state === 'unreachable';
}

export function HostBadge({ state }: { state: IHost['state'] }): React.ReactElement {
  return <Chip look={STATES[state]} />;
}
