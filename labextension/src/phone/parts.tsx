import * as React from 'react';

import { Button } from '../ui/button';
import { Pending } from '../ui/context';

export function Page(props: { title: string; children: React.ReactNode }): React.ReactElement {
  return (
    <>
      <header>
        <a href="#" aria-label="All agents">
          ‹
        </a>
        <h1 className="jp-orca-item">{props.title}</h1>
      </header>
      <main>{props.children}</main>
    </>
  );
}

export function Gone({ what }: { what: string }): React.ReactElement {
  return (
    <Page title={what}>
      <p className="jp-orca-empty">It is no longer there.</p>
    </Page>
  );
}

interface IAttempt {
  busy: boolean;
  /** Why the last one failed. */
  problem: React.ReactNode;
  attempt: (work: () => Promise<unknown>) => void;
}

/** Runs one thing at a time. */
export function useAttempt(): IAttempt {
  const [state, setState] = React.useState<{ busy?: boolean; error?: unknown }>({});
  return {
    busy: !!state.busy,
    problem: !!state.error && <Pending error={state.error} />,
    attempt: work => {
      if (!state.busy) {
        setState({ busy: true });
        work().then(
          () => setState({}),
          (error: unknown) => setState({ error })
        );
      }
    }
  };
}

/** A text that stays in its box until it has been sent. */
export function Composer(props: {
  label: string;
  send: (text: string) => Promise<unknown>;
}): React.ReactElement {
  const [text, setText] = React.useState('');
  const { busy, problem, attempt } = useAttempt();
  return (
    <div className="jp-orca-composer">
      <textarea
        aria-label={props.label}
        placeholder={props.label}
        rows={2}
        value={text}
        readOnly={busy}
        onChange={event => setText(event.target.value)}
      />
      <Button
        label="Send"
        waiting={busy || !text.trim()}
        onClick={() => attempt(() => props.send(text).then(() => setText('')))}
      />
      {problem}
    </div>
  );
}
