import * as React from 'react';

import type { IShipment } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { perform } from '../commands/perform';
import { Button, Tick } from '../ui/button';
import { Pending, useFact, useOrca } from '../ui/context';
import { announce } from '../ui/dialogs';
import { Field } from '../ui/form';
import { useLastingState } from '../ui/reloads';
import { Section } from './exposures';

export interface IChoices {
  exclude: string[];
  include: string[];
  squash?: boolean;
  force?: boolean;
  remote?: string;
  branch?: string;
  base?: string;
}

interface IWords {
  message?: string;
  title?: string;
  body?: string;
  scoreboard?: boolean;
  draft?: boolean;
}

/** The words that go with a shipment, and the buttons. They wait while it isn't `current`. */
export function Sending(props: {
  worktree: string;
  shipment: IShipment;
  choices: IChoices;
  current: boolean;
  refresh: () => void;
  close: () => void;
}): React.ReactElement {
  const { worktree, shipment, choices } = props;
  const { engine, commands } = useOrca();
  const pull = useFact(({ fleet }) => fleet.pullOf(worktree));
  const isLane = useFact(({ fleet }) => fleet.lanes.has(worktree));
  const [words, setWords] = useLastingState<IWords>(`ship words ${worktree}`, {});
  const say = (change: IWords) => setWords(old => ({ ...old, ...change }));
  const { message = shipment.message, title = shipment.title, body = '' } = words;
  const { scoreboard = isLane, draft = false } = words;
  // The preview that the user has agreed to. Another one needs their word again.
  const [agreed, setAgreed] = React.useState<string>();
  const [busy, setBusy] = React.useState(false);
  const [failure, setFailure] = React.useState<unknown>();

  const isOpen = pull?.state === 'open' && pull.branch === shipment.branch;
  const pushing = shipment.files.length > 0 ? 'Commit and push' : 'Push';
  const mustAgree = shipment.exposures.some(({ treatment }) => treatment === 'published');
  const waiting = busy || !props.current;
  const held = waiting || (mustAgree && agreed !== shipment.confirmation);
  const task = (doing: string) => ({ doing, repo: engine.fleet.worktrees.get(worktree)?.repo });
  const run = (work: () => Promise<void>) => async () => {
    setBusy(true);
    setFailure(undefined);
    await work().catch((error: unknown) => {
      setFailure(error);
      props.refresh();
    });
    setBusy(false);
  };

  const { exclude, include, squash } = choices;
  const shown = { worktree, ...choices, message, confirm: shipment.confirmation };
  const tell = (outcome: string, notes: string[]) => {
    const seen = [...shipment.notes, ...shipment.exposures.map(({ detail }) => detail)];
    const news = notes.filter(note => !seen.some(text => note.includes(text)));
    announce([outcome, ...news].join('\n'));
  };
  const write = run(async () => {
    const args = { worktree, exclude, squash };
    say({ message: (await perform(engine, 'ship.draft', args, task('Asking the agent…'))).text });
  });
  const commit = run(async () => {
    const branch = isLane ? choices.branch : undefined;
    const args = { worktree, exclude, include, squash, message, branch };
    const made = await perform(engine, 'ship.commit', args, task('Committing…'));
    announce(`Committed ${made.head.slice(0, 8)} on ${made.branch}.`);
    say({ message: undefined });
    props.refresh();
  });
  const push = run(async () => {
    const pushed = await perform(engine, 'ship.push', shown, task('Pushing…'));
    tell(`Pushed ${pushed.branch} to ${pushed.remote}.`, pushed.notes);
    props.close();
  });
  const open = run(async () => {
    const args = { ...shown, title, body, scoreboard, draft };
    const opened = await perform(engine, 'pull.create', args, task('Opening the pull request…'));
    tell(`${opened.label} is ${opened.state}: ${opened.title}`, opened.notes);
    await commands.execute(CommandIDs.openPull, { id: worktree });
    props.close();
  });

  return (
    <>
      {shipment.files.length > 0 && (
        <div className="jp-orca-ship-message">
          <Field label="Commit message">
            <textarea
              rows={3}
              value={message}
              readOnly={busy}
              onChange={e => say({ message: e.target.value })}
            />
          </Field>
          <Button label="Have the agent draft it" waiting={waiting} onClick={write} />
        </div>
      )}
      {shipment.remote && !isOpen && (
        <Section title="Pull request">
          <Field label="Title">
            <input value={title} onChange={e => say({ title: e.target.value })} />
          </Field>
          <Field label="Description">
            <textarea rows={3} value={body} onChange={e => say({ body: e.target.value })} />
          </Field>
          {isLane && (
            <Tick on={scoreboard} onChange={on => say({ scoreboard: on })}>
              Add the race’s scoreboard
            </Tick>
          )}
          <Tick on={draft} onChange={on => say({ draft: on })}>
            Open it as a draft
          </Tick>
        </Section>
      )}
      <footer>
        {!!failure && <Pending error={failure} />}
        {mustAgree && (
          <Tick
            on={agreed === shipment.confirmation}
            onChange={on => setAgreed(on ? shipment.confirmation : undefined)}
          >
            Publish what is marked “Would be published”
          </Tick>
        )}
        <div className="jp-orca-buttons">
          {shipment.remote && !isOpen && (
            <Button label="Open pull request" primary waiting={held} onClick={open} />
          )}
          {shipment.remote && (
            <Button
              label={isOpen ? `${pushing} to ${pull.label}` : pushing}
              primary={isOpen}
              waiting={held}
              onClick={push}
            />
          )}
          {shipment.files.length > 0 && (
            <Button label="Commit only" waiting={waiting} onClick={commit} />
          )}
        </div>
      </footer>
    </>
  );
}
