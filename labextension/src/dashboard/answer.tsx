import * as React from 'react';
import { flushSync } from 'react-dom';

import { messageOf } from '../api/engine';
import type { IAgent, IQuestion } from '../api/generated';
import { Button } from '../ui/buttons';
import { useOrca } from '../ui/context';
import { showForm, TextField } from '../ui/form';
import { visibleLines } from '../ui/unseen';
import { answer, type Response } from './steering';

/** A click or a key that comes sooner than this was meant for what was there before. */
const ARMING_MS = 500;

let pointer = { x: NaN, y: NaN };
document.addEventListener('pointermove', ({ x, y }) => (pointer = { x, y }), true);

interface IProps {
  agent: IAgent;
  /** Its position in a list. The buttons wait again when that changes. */
  place?: number;
  /** It is shown beside a box for an answer in words. Otherwise it offers a form for one. */
  hasReplyBox?: boolean;
}

/** An agent's question in full, with the buttons that answer it. Nothing while it has none. */
export function Answer(props: IProps): React.ReactElement | null {
  const { question } = props.agent;
  return question && <Dialog key={question.id} {...props} question={question} />;
}

function Dialog(props: IProps & { question: IQuestion }): React.ReactElement {
  const { agent, question, place } = props;
  const { engine } = useOrca();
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
        answer(engine, agent, question.id, response)
          .catch((error: unknown) => setProblem(messageOf(error)))
          .finally(() => setSent(false));
      }}
    />
  );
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
          {!permission && !props.hasReplyBox && <Button label="Answer…" onClick={askForWords} />}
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

/** False for a moment after the buttons appear, move in their list or slide under the pointer. */
export function useArming(place: number | undefined): [boolean, React.PointerEventHandler] {
  const [slides, slid] = React.useReducer((count: number) => count + 1, 0);
  const [settled, setSettled] = React.useState('');
  const position = [place, slides].join();
  React.useEffect(() => {
    const timer = window.setTimeout(() => setSettled(position), ARMING_MS);
    return () => {
      window.clearTimeout(timer);
      setSettled('');
    };
  }, [position]);
  // A pointer that moves onto a button reports that before it reports the move.
  const onPointerOver: React.PointerEventHandler = ({ nativeEvent: { x, y, pointerType } }) => {
    if (pointerType === 'mouse' && x === pointer.x && y === pointer.y) {
      flushSync(slid);
    }
  };
  return [settled === position, onPointerOver];
}
