import * as React from 'react';

import type { IAgent } from '../api/generated';
import { Button } from '../ui/button';
import { useOrca } from '../ui/context';
import { showForm, TextField } from '../ui/form';
import { visibleLines } from '../ui/unseen';
import { Question } from './question';
import { answer } from './steering';

/** An agent's question with its buttons, or nothing while it has none. */
export function Answer(props: {
  agent: IAgent;
  place?: number;
  /** It is shown beside a box for an answer in words. Otherwise it offers a form for one. */
  hasReplyBox?: boolean;
}): React.ReactElement | null {
  const { agent, place } = props;
  const { engine } = useOrca();
  const { question } = agent;
  if (!question) {
    return null;
  }
  const askForWords = () =>
    showForm({
      title: `Answer ${agent.name}`,
      accept: 'Send',
      fields: values => (
        <>
          <p className="jp-orca-message">{visibleLines(question.text)}</p>
          <TextField values={values} name="text" label="Your answer" />
        </>
      ),
      submit: ({ text }) => answer(engine, agent, question.id, { text })
    });
  return (
    <Question
      key={question.id}
      question={question}
      place={place}
      respond={response => answer(engine, agent, question.id, response)}
    >
      {!props.hasReplyBox && <Button label="Answer…" onClick={askForWords} />}
    </Question>
  );
}
