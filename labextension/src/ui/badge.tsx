import * as React from 'react';

import type { IAgent, Status } from '../api/generated';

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
  stopped: { label: 'Stopped', glyph: '■', underWay: false },
  unreachable: { label: 'Unreachable', glyph: '⌁', underWay: true },
  lost: { label: 'Lost', glyph: '↻', underWay: true }
};

// Spinners that step together have the screen drawn eight times a second, however many there are.
document.addEventListener('animationstart', ({ animationName, target }) => {
  if (animationName === 'jp-orca-turn') {
    (target as Element).getAnimations().forEach(animation => (animation.startTime = 0));
  }
});

export function statusLabel(status: Status): string {
  return STATUSES[status].label;
}

export function isUnderWay(status: Status): boolean {
  return STATUSES[status].underWay;
}

/** The tone is a status, whose colours it borrows. Without a glyph, it spins. */
export type Look = [label: string, glyph: string, tone: Status];

export function Chip(props: { look: Look; hint?: string; outlined?: boolean }): React.ReactElement {
  const [label, glyph, tone] = props.look;
  return (
    <span
      className={`jp-orca-badge jp-mod-${tone}${props.outlined ? ' jp-mod-guess' : ''}`}
      title={props.hint}
    >
      <span
        className={glyph ? 'jp-orca-glyph' : 'jp-orca-spinner'}
        data-glyph={glyph}
        aria-hidden
      />
      {label}
    </span>
  );
}

/** A guess is outlined, and says that it is one. */
export function Badge({ status, guess }: { status: Status; guess?: boolean }): React.ReactElement {
  const { label, glyph } = STATUSES[status];
  const hint = guess ? 'The agent does not report this. It is read from its terminal.' : undefined;
  return (
    <Chip look={[guess ? `${label} (guess)` : label, glyph, status]} hint={hint} outlined={guess} />
  );
}

export function AgentBadge({ agent }: { agent: IAgent }): React.ReactElement {
  return agent.stalled ? (
    <Chip look={['Stalled', '!', 'needs_you']} hint="It has shown no sign of life for a while." />
  ) : (
    <Badge status={agent.status} guess={agent.guess} />
  );
}

/** A dot, while something has happened to the agent that the user has not looked at. */
export function Unread({ agent }: { agent: IAgent | undefined }): React.ReactElement | null {
  return agent?.unread ? (
    <span className="jp-orca-unread" role="img" aria-label="Unread" title="Unread" />
  ) : null;
}
