import * as React from 'react';

import { messageOf } from '../api/engine';
import type { IAgent } from '../api/generated';
import { Button } from '../ui/button';
import { useOrca } from '../ui/context';
import { answer, followUp } from './steering';

export interface IDraft {
  text: string;
  /** What it answers. A prompt never turns into the answer to a question that came later. */
  question?: string;
  focused: boolean;
}

/** By agent. A card is made anew when it changes columns, and what was typed goes along. */
const drafts = new Map<string, IDraft>();

export function draftFor({ id }: IAgent): IDraft | undefined {
  return drafts.get(id);
}

export function startDraft({ id, question }: IAgent): IDraft {
  const takesText = question?.answerable && question.kind === 'question';
  const draft = { text: '', question: takesText ? question.id : undefined, focused: true };
  drafts.set(id, draft);
  return draft;
}

export function Reply(props: {
  agent: IAgent;
  draft: IDraft;
  onClose: (sent: boolean) => void;
}): React.ReactElement {
  const { agent, onClose } = props;
  const { engine } = useOrca();
  const [draft, setDraft] = React.useState(props.draft);
  const [sending, setSending] = React.useState(false);
  const [problem, setProblem] = React.useState('');
  const box = React.useRef<HTMLTextAreaElement>(null);
  React.useEffect(() => {
    if (props.draft.focused) {
      box.current?.focus();
      box.current?.setSelectionRange(props.draft.text.length, props.draft.text.length);
    }
  }, [props.draft]);

  const edit = (change: Partial<IDraft>) => {
    if (!sending && drafts.has(agent.id)) {
      drafts.set(agent.id, { ...draft, ...change });
    }
    setDraft({ ...draft, ...change });
  };
  const close = () => {
    drafts.delete(agent.id);
    onClose(false);
  };
  const { text, question } = draft;
  const outdated = question !== undefined && question !== agent.question?.id && !sending;
  const send = async () => {
    if (sending || !text.trim()) {
      return;
    }
    // Sending moves the card, and the new one must not offer the same text again.
    drafts.delete(agent.id);
    setSending(true);
    try {
      await (question && !outdated
        ? answer(engine, agent, question, { text })
        : followUp(engine, agent, text));
      onClose(true);
    } catch (error) {
      drafts.set(agent.id, draft);
      setProblem(messageOf(error));
    } finally {
      setSending(false);
    }
  };
  const onKeyDown = (event: React.KeyboardEvent) => {
    if (event.key === 'Escape') {
      close();
    } else if (event.key === 'Enter' && !event.shiftKey && !event.nativeEvent.isComposing) {
      event.preventDefault();
      // The user may not have noticed that the question is gone. The button says so.
      void (outdated || send());
    }
  };
  return (
    <div className="jp-orca-reply">
      <textarea
        ref={box}
        rows={2}
        aria-label={question ? 'Your answer' : 'Your next prompt'}
        placeholder={
          question ? 'Your answer' : 'Its next prompt. It waits while the agent is busy.'
        }
        value={text}
        readOnly={sending}
        onChange={event => edit({ text: event.target.value })}
        onFocus={() => edit({ focused: true })}
        onBlur={() => edit({ focused: false })}
        onKeyDown={onKeyDown}
      />
      {outdated && <p className="jp-orca-note">The question that this answers is gone.</p>}
      {problem && (
        <p className="jp-orca-problem" role="alert">
          {problem}
        </p>
      )}
      <div className="jp-orca-buttons">
        <Button
          label={outdated ? 'Send as a prompt' : 'Send'}
          primary
          waiting={sending || !text.trim()}
          onClick={send}
        />
        <Button label="Cancel" onClick={close} />
      </div>
    </div>
  );
}
