import * as React from 'react';

import { type Args, messageOf } from '../api/engine';
import type { IQuestion } from '../api/generated';
import { Button } from '../ui/button';
import { visibleLines } from '../ui/unseen';
import { useArming } from './arming';

export type Response = Omit<Args<'agent.answer'>, 'id' | 'question'>;

/** An agent's question in full, with the buttons that answer it. `children` take an answer in words. */
export function Question(props: {
  question: IQuestion;
  /** Its position in a list. The buttons wait again when that changes. */
  place?: number;
  respond: (response: Response) => Promise<unknown>;
  children: React.ReactNode;
}): React.ReactElement {
  const { question, place, respond } = props;
  const [armed, onPointerOver] = useArming(place);
  const [sent, setSent] = React.useState(false);
  const [problem, setProblem] = React.useState('');
  const button = (label: string, response: Response, shortcut: string | undefined) => (
    <Button
      key={JSON.stringify(response)}
      label={visibleLines(label)}
      shortcut={shortcut}
      primary={response.approve}
      waiting={sent || !armed}
      onClick={() => {
        setSent(true);
        setProblem('');
        respond(response)
          .catch((error: unknown) => setProblem(messageOf(error)))
          .finally(() => setSent(false));
      }}
    />
  );
  const permission = question.kind === 'permission';
  return (
    <div className="jp-orca-answer">
      <p className={permission ? 'jp-orca-question jp-mod-code' : 'jp-orca-question'}>
        {visibleLines(question.text) || 'It is waiting for your answer.'}
      </p>
      {question.answerable ? (
        <div className="jp-orca-buttons" onPointerOver={onPointerOver}>
          {permission
            ? button('Approve', { approve: true }, 'a')
            : question.choices.map((label, index) =>
                button(label, { choice: index + 1 }, index < 9 ? `${index + 1}` : undefined)
              )}
          {!permission && props.children}
          {button(permission ? 'Deny' : 'Decline', { deny: true }, 'd')}
        </div>
      ) : (
        <small>Answer this in its terminal.</small>
      )}
      {problem && (
        <p className="jp-orca-problem" role="alert">
          {problem}
        </p>
      )}
    </div>
  );
}
