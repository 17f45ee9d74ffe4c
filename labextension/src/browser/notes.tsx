import * as React from 'react';

import { Remark } from '../diff/comments/remarks';
import { Send } from '../diff/comments/send';
import { useMarks } from '../diff/listing';
import { Toggle } from '../ui/button';
import { count } from '../ui/wording';

const NO_SIDES = {};

/** Beneath the page: the comments on its elements, and the button that sends all drafts. */
export function PageComments(props: {
  worktree: string;
  visible: boolean;
  hint: string;
}): React.ReactElement {
  const { review } = useMarks(props.worktree, NO_SIDES, '', props.visible);
  const [listed, setListed] = React.useState(false);
  const comments = (review?.comments ?? [])
    .filter(({ element, cell, state }) => element && cell === null && state !== 'resolved')
    .sort((a, b) => b.created_at - a.created_at);
  return (
    <>
      {listed && comments.length > 0 && (
        <section className="jp-orca-page-comments" aria-label="Comments on pages">
          {comments.map(remark => (
            <Remark key={remark.id} placed={{ ...remark, remark }} />
          ))}
        </section>
      )}
      <footer className="jp-orca-toolbar">
        <span className="jp-orca-toolbar-text" role="status" title={props.hint}>
          {props.hint}
        </span>
        {comments.length > 0 && (
          <Toggle label={count(comments.length, 'comment')} on={listed} onChange={setListed} />
        )}
        {review?.comments.some(({ state }) => state === 'draft') && <Send review={review} />}
      </footer>
    </>
  );
}
