import * as React from 'react';

import type { IPullCheck, IPullComment, IPullRequest } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { useWatching } from '../diff/revision';
import { Chip } from '../ui/badge';
import { Button } from '../ui/button';
import { Action } from '../ui/command-buttons';
import { LinkNotice, Pending, useFact, useOrca } from '../ui/context';
import { showError } from '../ui/dialogs';
import { useCounter } from '../ui/loading';
import { showLog } from '../ui/log';
import { Notes } from '../ui/notes';
import { visible, visibleLines } from '../ui/unseen';
import { CheckBadge, Outward, PullBadges, VerdictBadge } from './badges';
import { sendFeedback } from './commands';
import { Section } from './exposures';
import { NextSteps } from './line';
import { useLoadedInSight } from './sight';

/** A worktree's pull request, with its checks, reviews and comments. */
export default function PullView({ worktree }: { worktree: string }): React.ReactElement {
  const { engine } = useOrca();
  const root = React.useRef<HTMLDivElement>(null);
  const pull = useFact(({ fleet }) => fleet.pullOf(worktree));
  const [refreshes, refresh] = useCounter();
  const load = React.useCallback(() => engine.call('pull.show', { worktree }), [engine, worktree]);
  const revision = JSON.stringify([refreshes, pull?.number, pull?.comment_count, pull?.reviews]);
  const { value: details, error, loading } = useLoadedInSight(root, load, revision);
  useWatching(root);
  return (
    <>
      <div className="jp-orca-toolbar">
        <span className="jp-orca-toolbar-text">
          {pull && `${pull.branch} → ${pull.base}, at ${pull.head.slice(0, 8)}`}
        </span>
        {loading && pull && <span className="jp-orca-spinner" aria-hidden />}
        <Action run={[CommandIDs.openDiff, worktree]} label="Diff" />
        <Action run={[CommandIDs.shipWorktree, worktree]} label="Ship" />
        <Button label="Refresh" onClick={refresh} />
      </div>
      <div className="jp-orca-ship" data-worktree={worktree} aria-busy={loading} ref={root}>
        <LinkNotice />
        {(!pull || (!!error && !pull.problem)) && <Pending error={error} />}
        {pull && <Summary pull={pull} />}
        {pull && details && details.comments.length > 0 && (
          <Section title="Comments">
            {details.comments.map(comment => (
              <Remark key={comment.id} pull={pull} comment={comment} />
            ))}
          </Section>
        )}
      </div>
    </>
  );
}

function Summary({ pull }: { pull: IPullRequest }): React.ReactElement {
  return (
    <>
      <header>
        <h2>
          {visible(pull.title)} <Outward url={pull.url} label={pull.label} />
        </h2>
        <div className="jp-orca-line">
          <PullBadges pull={pull} />
          <small>by {visible(pull.author)}</small>
        </div>
        <div className="jp-orca-buttons">
          <NextSteps pull={pull} />
          <Action run={[CommandIDs.submitReview, pull.worktree]} label="Submit review" />
        </div>
      </header>
      <Notes of={pull.problem ? [`This may be out of date. ${pull.problem}`] : []} />
      <Section title="Checks">
        {pull.checks.length === 0 && <small>None has reported on this commit.</small>}
        <ul className="jp-orca-ship-list">
          {pull.checks.map(check => (
            <Check key={check.id} pull={pull} check={check} />
          ))}
        </ul>
      </Section>
      <Section title="Reviews">
        {pull.reviews.length === 0 && <small>Nobody has reviewed it yet.</small>}
        <ul className="jp-orca-ship-list">
          {pull.reviews.map(review => (
            <li key={review.author}>
              <VerdictBadge review={review} />
              <span className="jp-orca-ship-text">{visible(review.author)}</span>
            </li>
          ))}
        </ul>
      </Section>
    </>
  );
}

function Send(props: {
  pull: IPullRequest;
  what: { checks?: string[]; comments?: string[] };
}): React.ReactElement | null {
  const { engine } = useOrca();
  const { worktree, state } = props.pull;
  const ready = useFact(({ fleet }) => fleet.isReady(worktree));
  const send = () =>
    sendFeedback(engine, worktree, props.what).catch((error: unknown) =>
      showError('Send to Agent', error)
    );
  return ready && state === 'open' ? <Button label="Send to agent" onClick={send} /> : null;
}

function Check({ pull, check }: { pull: IPullRequest; check: IPullCheck }): React.ReactElement {
  const { engine } = useOrca();
  const title = `Log of ${check.name}`;
  const openLog = () =>
    engine.call('pull.log', { worktree: pull.worktree, check: check.id }).then(
      ({ text }) => showLog(title, text),
      (error: unknown) => showError(title, error)
    );
  return (
    <li>
      <CheckBadge check={check} />
      <span className="jp-orca-ship-text">{visible(check.name)}</span>
      <Outward url={check.url} label="Details" />
      {['failed', 'passed'].includes(check.state) && <Button label="Log" onClick={openLog} />}
      {check.state === 'failed' && <Send pull={pull} what={{ checks: [check.id] }} />}
    </li>
  );
}

function Remark(props: { pull: IPullRequest; comment: IPullComment }): React.ReactElement {
  const { id, author, body, path, line, resolved } = props.comment;
  return (
    <article className="jp-orca-pull-comment">
      <div className="jp-orca-line">
        <span className="jp-orca-name">{visible(author)}</span>
        <code className="jp-orca-item">{path && visible(line ? `${path}:${line}` : path)}</code>
        {resolved ? (
          <Chip look={['Resolved', '✓', 'done']} />
        ) : (
          <Send pull={props.pull} what={{ comments: [id] }} />
        )}
      </div>
      <p>{visibleLines(body.replace(/\r\n/g, '\n'))}</p>
    </article>
  );
}
