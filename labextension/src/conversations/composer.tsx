import * as React from 'react';

import type { IAgent } from '../api/generated';
import { Answer } from '../dashboard/answer';
import { answer, followUp } from '../dashboard/steering';
import { Button } from '../ui/button';
import { Pending, useOrca } from '../ui/context';

/** The reply box. Enter always sends a prompt; only its own button answers a question. */
export function Composer({ agent }: { agent: IAgent }): React.ReactElement {
  const { engine } = useOrca();
  const [text, setText] = React.useState('');
  const [sending, setSending] = React.useState(false);
  const [error, setError] = React.useState<unknown>();
  const waiting = sending || !text.trim();
  const submit = (send: () => Promise<unknown>) => {
    if (!waiting) {
      setSending(true);
      setError(undefined);
      void send()
        .then(() => setText(''), setError)
        .finally(() => setSending(false));
    }
  };
  const prompt = () => submit(() => followUp(engine, agent, text));
  const { question } = agent;
  return (
    <div className="jp-orca-composer">
      <Answer agent={agent} />
      {!!error && <Pending error={error} />}
      <textarea
        rows={2}
        aria-label={`Reply to ${agent.name}`}
        placeholder={`Reply to ${agent.name}`}
        value={text}
        readOnly={sending}
        onChange={event => setText(event.target.value)}
        onKeyDown={event => {
          if (event.key === 'Enter' && !event.shiftKey && !event.nativeEvent.isComposing) {
            event.preventDefault();
            prompt();
          }
        }}
      />
      <div className="jp-orca-line">
        <small className="jp-orca-item">
          Enter sends, Shift+Enter adds a line. A prompt waits while the agent is busy.
        </small>
        {question?.answerable && question.kind === 'question' && (
          <Button
            label="Send as the answer"
            waiting={waiting}
            onClick={() => submit(() => answer(engine, agent, question.id, { text }))}
          />
        )}
        <Button label="Send" primary waiting={waiting} onClick={prompt} />
      </div>
    </div>
  );
}
