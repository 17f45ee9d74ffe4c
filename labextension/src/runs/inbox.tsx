import * as React from 'react';

import type { ILetter } from '../api/generated';
import { Elapsed } from '../ui/elapsed';
import { Fold } from '../ui/fold';
import { visibleLines } from '../ui/unseen';

/** The latest messages, newest first. Reading them here acknowledges none. */
export function Inbox(props: {
  letters: ILetter[];
  onSelect: (task: string) => void;
}): React.ReactElement | null {
  const letters = [...props.letters].reverse();
  const summary = (
    <>
      <strong>Inbox</strong>
      <small className="jp-orca-item">
        {letters.at(0)?.sender}: {letters.at(0)?.subject}
      </small>
    </>
  );
  return letters.length === 0 ? null : (
    <Fold className="jp-orca-inbox" summary={summary}>
      <ol aria-label="Messages">
        {letters.map(({ id, task, sender, type, time, subject, body }) => (
          <li key={id}>
            <div className="jp-orca-line">
              {task ? (
                <button type="button" className="jp-orca-link" onClick={() => props.onSelect(task)}>
                  {sender}
                </button>
              ) : (
                <span>{sender}</span>
              )}
              <span className="jp-orca-sb-tag">{type.replace('_', ' ')}</span>
              <Elapsed since={time} />
            </div>
            <p>{visibleLines(body.startsWith(subject) ? body : `${subject}\n${body}`.trim())}</p>
          </li>
        ))}
      </ol>
    </Fold>
  );
}
