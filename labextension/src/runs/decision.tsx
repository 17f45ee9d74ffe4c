import * as React from 'react';

import { messageOf } from '../api/engine';
import type { IDecision, IPlanBrief } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { useArming } from '../dashboard/arming';
import { Button } from '../ui/button';
import { Action } from '../ui/command-buttons';
import { Pending, useOrca } from '../ui/context';
import { confirm } from '../ui/dialogs';
import { Checkbox, showForm, TextField } from '../ui/form';
import { visibleLines } from '../ui/unseen';
import { choicesOf, decide } from './deciding';
import { steer } from './steering';

export const DECISION_NAMES: Record<IDecision['kind'], string> = {
  gate: 'Gate',
  question: 'Question',
  conflict: 'Conflict',
  check: 'Check failed',
  failure: 'Failed'
};

const LEAVING_OUT =
  'Its change stays out of the merged result, and so do the tasks that build on it. ' +
  'Its worktree stays.';

/** What a run waits for, in full, with the buttons that settle it. */
export function Decision(props: {
  plan: IPlanBrief;
  decision: IDecision;
  /** Its position in a list. The buttons wait again when that changes. */
  place: number;
}): React.ReactElement {
  const { plan, decision } = props;
  const { kind, title, text } = decision;
  const task = decision.task ?? '';
  const { engine } = useOrca();
  const [armed, onPointerOver] = useArming(props.place);
  const [busy, setBusy] = React.useState(false);
  const [problem, setProblem] = React.useState('');

  const button = (label: string, act: () => Promise<unknown>, shortcut?: string) => (
    <Button
      key={label}
      label={visibleLines(label)}
      shortcut={shortcut}
      waiting={busy || !armed}
      onClick={() => {
        setBusy(true);
        setProblem('');
        act()
          .catch((error: unknown) => setProblem(messageOf(error)))
          .finally(() => setBusy(false));
      }}
    />
  );
  const answer = (words: string, approve?: boolean) => decide(engine, decision, words, approve);
  const askForWords = () =>
    showForm({
      title: `Answer ${title || plan.name}`,
      accept: 'Send',
      fields: values => (
        <>
          <p className="jp-orca-message">{visibleLines(text)}</p>
          <TextField values={values} name="text" label="Your answer" rows={3} />
          {kind === 'gate' && (
            <Checkbox values={values} name="approve" label="Let the task start" />
          )}
        </>
      ),
      submit: values => answer(values.text ?? '', !!values.approve)
    });
  const leaveOut = async () =>
    (await confirm(`Leave out ${title}?`, LEAVING_OUT, 'Leave out')) &&
    steer(engine, plan, 'plan.skip', { task });

  const asks = kind === 'gate' || kind === 'question';
  const options = choicesOf(decision);
  return (
    <div className="jp-orca-answer">
      <p className="jp-orca-question">{visibleLines(text)}</p>
      <div className="jp-orca-buttons" onPointerOver={onPointerOver}>
        {options.map((option, index) =>
          button(option, () => answer(option), index < 9 ? `${index + 1}` : undefined)
        )}
        {asks && button('Answer…', askForWords, 'r')}
        {kind === 'conflict' && (
          <Action run={[CommandIDs.resolveRun, plan.id]} label="Resolve" primary />
        )}
        {kind === 'check' && (
          <>
            <Action run={[CommandIDs.showRunLog, plan.id]} label="Log" />
            {button('Have an agent fix it', () =>
              steer(engine, plan, 'plan.integrate', { fix: true })
            )}
            {button('Check again', () => steer(engine, plan, 'plan.integrate'))}
            {button('Go on anyway', () => steer(engine, plan, 'plan.integrate', { accept: true }))}
          </>
        )}
        {kind === 'failure' && button('Retry', () => steer(engine, plan, 'plan.retry', { task }))}
        {!asks && button('Leave out', leaveOut)}
      </div>
      {problem && <Pending error={problem} />}
    </div>
  );
}
