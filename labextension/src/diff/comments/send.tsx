import * as React from 'react';

import type { IReview } from '../../api/generated';
import { perform } from '../../commands/perform';
import { Button } from '../../ui/button';
import { useOrca } from '../../ui/context';
import { announce, confirm, showError } from '../../ui/dialogs';
import { count } from '../../ui/wording';
import { useReview } from '../desk';

/** Ends a review: by sending its comments, or without any. */
export function Send({ review }: { review: IReview }): React.ReactElement {
  const { engine } = useOrca();
  const { desk, refresh } = useReview();
  const { worktree } = review;
  const drafts = review.comments.filter(({ state }) => state === 'draft').length;
  const busy = React.useRef(false);

  const send = async () => {
    const unsaved = desk.state.writings.some(it => it.kind === 'comment' && desk.typed.get(it.id));
    const effect = 'One that you are still writing is not saved, and would not be sent.';
    if (unsaved && !(await confirm('Send the saved comments?', effect, 'Send'))) {
      return;
    }
    const task = { doing: 'Sending…', repo: engine.fleet.worktrees.get(worktree)?.repo };
    const sent = await perform(engine, 'comment.send', { worktree }, task);
    const waits = sent.some(({ state }) => state === 'waiting');
    const comments = count(sent.length, 'comment');
    announce(waits ? `${comments} will go as soon as the agent is free.` : `Sent ${comments}.`);
  };
  const finish = async () => {
    await engine.call('review.finish', { worktree });
    announce('“Since last review” now starts here.');
  };
  const run = (title: string, work: () => Promise<void>) => async () => {
    if (!busy.current) {
      busy.current = true;
      await work().then(refresh, (error: unknown) => showError(title, error));
      busy.current = false;
    }
  };
  return drafts > 0 ? (
    <Button
      label={`Send ${count(drafts, 'comment')}`}
      hint="Give them to the agent as one prompt, with their code quoted"
      primary
      onClick={run('Send Comments', send)}
    />
  ) : (
    <Button
      label="Finish review"
      hint="Remember the files as they are, to see later what is new"
      onClick={run('Finish Review', finish)}
    />
  );
}
