import * as React from 'react';

import { hasWords } from '../api/fleet';
import type { IPlan, IPlanBrief, IRunBoard } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { Answer } from '../dashboard/answer';
import { Part } from '../scoreboard/part';
import { Button, Toggle } from '../ui/button';
import { Action, type Invocation, MoreActions } from '../ui/command-buttons';
import { LinkNotice, Pending, useFact, useOrca } from '../ui/context';
import { useLatest } from '../ui/loading';
import { Decision, DECISION_NAMES } from './decision';
import { editTask } from './editing';
import { Graph } from './graph';
import { Inbox } from './inbox';
import { Task } from './task';

/** A task's width in the graph, with its gap. */
const COLUMN = 182;
const SHOWN_DECISIONS = 5;
/** Fewer tasks are taken in at a glance. */
const MANY = 12;

/** The engine draws the parts, as it does for a saved notebook. We add what can be pressed. */
export default function RunView({
  id,
  inCell
}: {
  id: string;
  inCell?: boolean;
}): React.ReactElement {
  const { engine } = useOrca();
  const brief = useFact(({ fleet }) => fleet.plans.get(id));
  const connected = useFact(({ link }) => link === 'connected');
  const [frame, columns] = useColumns();
  const load = React.useCallback(
    () => engine.call('plan.board', { plan: id, columns }),
    [engine, id, columns]
  );
  const revision = brief && `${brief.revision} ${brief.summary}`;
  const { value: board, error } = useLatest(load, revision, connected && !!brief && columns > 0);
  const gone = connected ? <p className="jp-orca-empty">This run is gone.</p> : <LinkNotice />;
  return (
    <div ref={frame}>
      {!brief ? (
        gone
      ) : !board ? (
        <Pending error={error} />
      ) : (
        <section className="jp-orca-sb jp-orca-run" aria-label={`Run ${brief.name}`}>
          <Part html={board.styles} />
          {connected ? !!error && <Pending error={error} /> : <LinkNotice />}
          <Part html={board.heading} />
          <Body board={board} brief={brief} />
          <div className="jp-orca-sb-footer">
            <div role="status">
              <Part html={board.outcome} />
            </div>
            <Buttons plan={board.plan} more={inCell ? [[CommandIDs.openRun, id]] : []} />
          </div>
        </section>
      )}
    </div>
  );
}

/** How many tasks fit side by side. None until it has been on screen. */
function useColumns(): [React.RefObject<HTMLDivElement>, number] {
  const frame = React.useRef<HTMLDivElement>(null);
  const [columns, setColumns] = React.useState(0);
  React.useEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width > 0) {
        setColumns(Math.max(2, Math.round(contentRect.width / COLUMN)));
      }
    });
    observer.observe(frame.current!);
    return () => observer.disconnect();
  }, []);
  return [frame, columns];
}

function Body({ board, brief }: { board: IRunBoard; brief: IPlanBrief }): React.ReactElement {
  const { plan, words } = board;
  const planner = useFact(({ fleet }) => fleet.agents.get(brief.planner ?? ''));
  const [chosen, select] = React.useState<string>();
  const [text, setText] = React.useState('');
  const [status, setStatus] = React.useState<string>();
  const steps = React.useMemo(() => new Map(plan.tasks.map(step => [step.id, step])), [plan]);
  // What a gate asks about is the report before it.
  const gate = brief.decisions.find(({ kind }) => kind === 'gate');
  const step = steps.get(chosen ?? steps.get(gate?.task ?? '')?.needs.at(-1) ?? '');

  const found = (query: string, wanted: string | undefined) =>
    board.nodes
      .map(({ id }) => steps.get(id)!)
      .filter(each => !wanted || each.status === wanted)
      .filter(each => hasWords(query, each.title, each.agent ?? '', ...each.files))
      .map(({ id }) => id);
  const matching = text || status ? found(text, status) : undefined;
  const next = (ids: string[]) => select(ids[(ids.indexOf(step?.id ?? '') + 1) % ids.length]);
  return (
    <>
      {planner && <Answer agent={planner} />}
      <Decisions brief={brief} onSelect={select} />
      {steps.size > MANY && (
        <div className="jp-orca-run-filter">
          <input
            type="search"
            aria-label="Find tasks"
            placeholder={`Find among ${steps.size} tasks`}
            title="By title, agent or changed file. Enter goes to the next"
            value={text}
            onChange={({ target }) => {
              setText(target.value);
              select(found(target.value, status).at(0));
            }}
            onKeyDownCapture={({ key }) => key === 'Enter' && next(found(text, status))}
          />
          {Object.entries(words).map(([each, word]) => {
            const ids = found('', each);
            return (
              (ids.length > 0 || each === status) && (
                <Toggle
                  key={each}
                  label={`${word} ${ids.length}`}
                  on={each === status}
                  onChange={on => {
                    setStatus(on ? each : undefined);
                    select(on ? ids.at(0) : chosen);
                  }}
                />
              )
            );
          })}
        </div>
      )}
      {steps.size > 0 && (
        <Graph
          board={board}
          selected={step?.id}
          matching={matching && new Set(matching)}
          onSelect={select}
        />
      )}
      {step && <Task board={board} step={step} steps={steps} onSelect={select} />}
      <Inbox letters={plan.inbox} onSelect={select} />
    </>
  );
}

function Decisions(props: { brief: IPlanBrief; onSelect: (task: string) => void }) {
  const { brief } = props;
  const rest = brief.decisions.length - SHOWN_DECISIONS;
  return brief.decisions.length === 0 ? null : (
    <div className="jp-orca-decisions">
      {brief.decisions.slice(0, SHOWN_DECISIONS).map((decision, index) => (
        <div key={decision.id} role="group" aria-label={decision.title || brief.name}>
          <strong>{DECISION_NAMES[decision.kind]}</strong>{' '}
          {decision.task && (
            <button
              type="button"
              className="jp-orca-link"
              onClick={() => props.onSelect(decision.task!)}
            >
              {decision.title}
            </button>
          )}
          <Decision plan={brief} decision={decision} place={index} />
        </div>
      ))}
      {rest > 0 && <small>{rest} more follow these.</small>}
    </div>
  );
}

function Buttons({ plan, more }: { plan: IPlan; more: Invocation[] }): React.ReactElement {
  const { engine } = useOrca();
  const { id, state } = plan;
  const worktree = plan.worktree ?? undefined;
  const unstarted = ['planning', 'draft', 'failed'].includes(state);
  return (
    <div className="jp-orca-buttons">
      <Action run={[CommandIDs.startPlan, id]} label={unstarted ? 'Start' : 'Go on'} primary />
      {(state === 'draft' || state === 'failed') && (
        <Button label="Add task" onClick={() => editTask(engine, plan)} />
      )}
      <Action run={[CommandIDs.revisePlan, id]} label="Ask the planner" />
      {unstarted && (
        <Action
          run={[CommandIDs.openAgentTerminal, plan.planner ?? undefined]}
          label="Planner’s terminal"
        />
      )}
      <Action
        run={[CommandIDs.integrateRun, id]}
        label="Merge results"
        primary={state === 'review'}
      />
      <Action
        run={[CommandIDs.openDiff, state === 'done' ? undefined : worktree]}
        label={state === 'review' ? 'Review' : 'Diff so far'}
        primary={state === 'review'}
      />
      {state === 'review' && <Action run={[CommandIDs.mergeWorktree, worktree]} label="Merge" />}
      {state === 'done' && <Action run={[CommandIDs.discardRun, id]} label="Clean up" />}
      <Action run={[CommandIDs.stopRun, id]} label="Stop" />
      <MoreActions
        of={plan.name}
        items={[
          ...more,
          [CommandIDs.showRunLog, id],
          [CommandIDs.shipWorktree, worktree ?? ''],
          [CommandIDs.newTerminal, worktree ?? ''],
          [CommandIDs.undoMerge, worktree ?? ''],
          [CommandIDs.discardRun, id]
        ]}
      />
    </div>
  );
}
