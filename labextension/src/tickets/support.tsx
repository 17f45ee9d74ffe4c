// What the tickets' tab, the panel and the forms have in common.
import * as React from 'react';

import type { ITicket } from '../api/generated';

export type Service = ITicket['service'];
export type TicketKind = ITicket['kind'];

/** Each search is a request to a service that counts them. */
export const TYPING_MS = 400;

export const SERVICE_NAMES: Record<Service, string> = {
  github: 'GitHub',
  gitlab: 'GitLab',
  bitbucket: 'Bitbucket',
  linear: 'Linear',
  jira: 'Jira'
};

/** A ticket's key, which leads to its page. */
export function Key({ of }: { of: ITicket }): React.ReactElement {
  return (
    <a
      className="jp-orca-ticket-key"
      href={/^https?:\/\//.test(of.url) ? of.url : undefined}
      target="_blank"
      rel="noopener noreferrer"
      title={`Open in ${SERVICE_NAMES[of.service]}`}
    >
      {of.key}
    </a>
  );
}
