import * as React from 'react';

import type { IRunBoard, IStep } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { Answer } from '../dashboard/answer';
import { AgentBadge } from '../ui/badge';
import { Button } from '../ui/button';
import { Action } from '../ui/command-buttons';
import { useFact, useOrca } from '../ui/context';
import { showError } from '../ui/dialogs';
import { visibleLines } from '../ui/unseen';
import { editTask, removeTask } from './editing';
import { steer } from './steering';

const SHOWN = 12;

interface IProps {
  board: IRunBoard;
  step: IStep;
  steps: ReadonlyMap<string, IStep>;
  onSelect: (id: string) => void;
}

/** All about one task. */
export function Task({ board, step, steps, onSelect }: IProps): React.ReactElement {
  const { plan, words } = board;
  const { engine } = useOrca();
  const agent = useFact(({ fleet }) => fleet.agents.get(step.worker ?? ''));
  const worker = step.worker ?? undefined;
  const link = (id: string) => (
    <button key={id} type="button" className="jp-orca-link" onClick={() => onSelect(id)}>
      {steps.get(id)?.title}
    </button>
  );
  const retry = () =>
    steer(engine, plan, 'plan.retry', { task: step.id }).catch((e: unknown) =>
      showError('Retry', e)
    );
  const metrics = Object.entries(step.metrics).map(([name, value]) => `${name} ${value}`);
  const check = step.passed !== null && (step.passed ? 'Passed' : 'Failed');
  const attempt = step.attempts > 1 && `attempt ${step.attempts}`;
  const files = step.files.length > 0 && `${step.files.slice(0, SHOWN).join(', ')}`;
  const overlaps = Object.entries(step.overlaps);
  return (
    <section className="jp-orca-task" aria-label={`Task ${step.title}`}>
      <div className="jp-orca-line">
        <h3>{step.title}</h3>
        <small>{[words[step.status], step.agent, attempt].filter(Boolean).join(' · ')}</small>
        {agent && ['working', 'needs_you'].includes(step.status) && <AgentBadge agent={agent} />}
      </div>
      <div className="jp-orca-buttons">
        {plan.state === 'draft' && (
          <>
            <Button label="Edit" onClick={() => editTask(engine, plan, step)} />
            <Button label="Remove" onClick={() => removeTask(engine, plan, step)} />
          </>
        )}
        <Action run={[CommandIDs.openAgentTerminal, worker]} label="Terminal" />
        <Action run={[CommandIDs.openConversation, worker]} label="Conversation" />
        <Action run={[CommandIDs.openDiff, step.worktree ?? undefined]} label="Diff" />
        {['failed', 'declined'].includes(step.status) && (
          <Button label={step.status === 'failed' ? 'Retry' : 'Ask again'} onClick={retry} />
        )}
      </div>
      {agent && <Answer agent={agent} />}
      <dl>
        <Fact name="Note">{visibleLines(step.detail)}</Fact>
        <Fact name="Report">{visibleLines(step.result)}</Fact>
        <Fact name={step.kind === 'agent' ? 'Spec' : step.kind === 'ticket' ? 'Ticket' : 'Asks'}>
          {step.spec !== step.title && visibleLines(step.spec)}
        </Fact>
        <Fact name="Needs">
          {step.needs.length > 0 && [...step.needs.slice(0, SHOWN).map(link), rest(step.needs)]}
        </Fact>
        <Fact name="Changed">{files && files + rest(step.files)}</Fact>
        <Fact name="Overlaps">
          {overlaps.length > 0 &&
            overlaps.map(([id, paths]) => (
              <div key={id}>
                {link(id)}in {paths.slice(0, SHOWN).join(', ')}
              </div>
            ))}
        </Fact>
        <Fact name="Check">{check && [check, ...metrics].join(' · ')}</Fact>
      </dl>
    </section>
  );
}

function rest({ length }: string[]): string {
  return length > SHOWN ? ` and ${length - SHOWN} more` : '';
}

function Fact({ name, children }: React.PropsWithChildren<{ name: string }>) {
  return children ? (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  ) : null;
}
