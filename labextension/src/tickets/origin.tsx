// The ticket behind a worktree or a race: in the panel, and in the form that makes it.
import * as React from 'react';

import { type Engine, hasCode, messageOf } from '../api/engine';
import { Button } from '../ui/button';
import { useItems, useLoaded, useOrca } from '../ui/context';
import { showError } from '../ui/dialogs';
import { useSettled } from '../ui/loading';
import { Key, TYPING_MS } from './support';

export function TicketLine({ work }: { work: string }): React.ReactElement | null {
  const { engine } = useOrca();
  const link = useItems(fleet => [fleet.linkOf(work)]).at(0);
  if (!link) {
    return null;
  }
  const { ticket, progress, problem } = link;
  const retry = () =>
    engine.call('ticket.report', { work }).catch(error => showError(`Move ${ticket.key}`, error));
  return (
    <>
      <p className="jp-orca-detail" title={ticket.title}>
        <Key of={ticket} /> {ticket.title}
        {progress && ` · ${ticket.state}`}
      </p>
      {problem && (
        <p className="jp-orca-note">
          {ticket.key} may not have moved: {problem} <Button label="Try again" onClick={retry} />
        </p>
      )}
    </>
  );
}

/** Says what the link at the start of a field's text leads to. */
export function TicketPreview(props: {
  engine: Engine;
  repo: string;
  text: string | undefined;
}): React.ReactElement | null {
  const { engine, repo } = props;
  const link = useSettled(
    /^\s*(https?:\/\/\S*[^\s.,:;])/.exec(props.text ?? '')?.[1] ?? '',
    TYPING_MS
  );
  const load = React.useCallback(
    async () => (link ? engine.call('ticket.show', { repo, ticket: link }) : undefined),
    [engine, repo, link]
  );
  const { value, error } = useLoaded(load, link);
  if (error && !hasCode(error, 'invalid_argument')) {
    return (
      <p className="jp-orca-problem" role="status">
        {messageOf(error)}
      </p>
    );
  }
  return value ? (
    <p className="jp-orca-ticket-preview" role="status">
      <strong>
        {value.key} {value.title}
      </strong>
      <small>
        {value.kind === 'pull'
          ? `A pull request from the branch ${value.branch}.`
          : 'Agents get its text as a quotation.'}
      </small>
    </p>
  ) : null;
}
