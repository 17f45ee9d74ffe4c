import * as React from 'react';

import type { IPullCheck, IPullRequest, IPullReview } from '../api/generated';
import { Chip, type Look } from '../ui/badge';
import { count } from '../ui/wording';

const CHECKS: Record<IPullCheck['state'], Look> = {
  passed: ['Passed', '✓', 'done'],
  failed: ['Failed', '✕', 'failed'],
  pending: ['Running', '…', 'working'],
  skipped: ['Skipped', '○', 'idle']
};
const VERDICTS: Record<IPullReview['verdict'], Look> = {
  approve: ['Approved', '✓', 'done'],
  request_changes: ['Changes requested', '!', 'needs_you'],
  comment: ['Commented', '○', 'idle']
};
const STATES: Record<IPullRequest['state'] | 'draft', Look> = {
  open: ['Open', '●', 'working'],
  draft: ['Draft', '○', 'idle'],
  merged: ['Merged', '✓', 'done'],
  closed: ['Closed', '■', 'stopped']
};

export function CheckBadge({ check }: { check: IPullCheck }): React.ReactElement {
  return <Chip look={CHECKS[check.state]} />;
}

export function VerdictBadge({ review }: { review: IPullReview }): React.ReactElement {
  return <Chip look={VERDICTS[review.verdict]} />;
}

export function checksIn(pull: IPullRequest, state: IPullCheck['state']): IPullCheck[] {
  return pull.checks.filter(check => check.state === state);
}

/** Its state, and while it is open the worst of its checks and of its reviews. */
export function PullBadges({ pull }: { pull: IPullRequest }): React.ReactElement {
  const open = pull.state === 'open';
  const worst = (['failed', 'pending', 'passed'] as const).find(it => checksIn(pull, it).length);
  const verdict = (['request_changes', 'approve'] as const).find(it =>
    pull.reviews.some(review => review.verdict === it)
  );
  const checks = (state: IPullCheck['state']): Look => {
    const [word, glyph, tone] = CHECKS[state];
    return [`${count(checksIn(pull, state).length, 'check')} ${word.toLowerCase()}`, glyph, tone];
  };
  return (
    <>
      <Chip look={STATES[open && pull.draft ? 'draft' : pull.state]} />
      {open && worst && <Chip look={checks(worst)} />}
      {open && verdict && <Chip look={VERDICTS[verdict]} />}
      {open && pull.conflicts && <Chip look={['Conflicts', '!', 'failed']} />}
    </>
  );
}

/** An address from a service is followed only if it is a web page's. */
export function Outward(props: { url: string | null; label: string }): React.ReactElement | null {
  return props.url && /^https?:\/\//i.test(props.url) ? (
    <a className="jp-orca-outward" href={props.url} target="_blank" rel="noopener noreferrer">
      {props.label} <span aria-hidden>↗</span>
    </a>
  ) : null;
}
