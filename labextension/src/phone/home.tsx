import * as React from 'react';

import { type Fleet, isOpen } from '../api/fleet';
import type { IAgent, IPlanBrief } from '../api/generated';
import { useArming } from '../dashboard/arming';
import { columnsOf, decisionsOf, type IWaiting, titleOf } from '../dashboard/attention';
import { choicesOf, decide } from '../runs/deciding';
import { AgentBadge, Badge, Unread } from '../ui/badge';
import { Button } from '../ui/button';
import { useOrca, useView } from '../ui/context';
import { Elapsed } from '../ui/elapsed';
import { Detail } from '../ui/notes';
import { visibleLines } from '../ui/unseen';
import { Asking } from './agent';
import { Composer, useAttempt } from './parts';

const OVER: IPlanBrief['state'][] = ['done', 'stopped', 'discarded'];

export function HomePage(): React.ReactElement {
  const { fleet } = useView();
  const { 'Needs You': needed, ...others } = columnsOf(fleet);
  const decisions = [...decisionsOf(fleet).values()];
  const races = [...fleet.races.values()].filter(isOpen).reverse();
  const plans = [...fleet.plans.values()].filter(({ state }) => !OVER.includes(state)).reverse();
  const cards = (agents: IAgent[]) =>
    agents.map((agent, place) => <Card key={agent.id} {...{ agent, fleet, place }} />);
  return (
    <>
      <header>
        <h1 className="jp-orca-item">Orca</h1>
        <a href="#notifications">Notifications</a>
        <a href="#new">New race</a>
      </header>
      <main>
        <Group title="Needs You" empty="Nothing needs you.">
          {cards(needed).concat(
            decisions.map((waiting, place) => (
              <RunCard key={waiting.decision.id} {...waiting} place={needed.length + place} />
            ))
          )}
        </Group>
        <Group title="Races">
          {races.map(race => (
            <article key={race.id} aria-label={race.name}>
              <a href={`#race/${race.id}`}>
                <span className="jp-orca-line">
                  <h3 className="jp-orca-item">{race.name}</h3>
                  <Badge status={race.state === 'running' ? 'working' : 'done'} />
                </span>
                <Detail text={race.summary} />
              </a>
            </article>
          ))}
        </Group>
        <Group title="Runs">
          {plans.map(({ id, name, summary, worktree }) => (
            <article key={id} aria-label={name}>
              <h3>{name}</h3>
              <Detail text={summary} />
              {worktree && (
                <div className="jp-orca-buttons">
                  <a href={`#diff/${worktree}`}>Changes</a>
                </div>
              )}
            </article>
          ))}
        </Group>
        {Object.entries(others).map(([title, agents]) => (
          <Group key={title} title={title}>
            {cards(agents)}
          </Group>
        ))}
      </main>
    </>
  );
}

function Group(props: {
  title: string;
  empty?: string;
  children: React.ReactElement[];
}): React.ReactElement | null {
  const { title, empty, children } = props;
  return children.length === 0 && !empty ? null : (
    <section aria-label={title}>
      <h2>
        {title} <small>{children.length}</small>
      </h2>
      {children.length > 0 ? children : <p className="jp-orca-empty">{empty}</p>}
    </section>
  );
}

function Card(props: { agent: IAgent; fleet: Fleet; place: number }): React.ReactElement {
  const { agent, fleet, place } = props;
  return (
    <article aria-label={titleOf(agent, fleet)}>
      <a href={`#agent/${agent.id}`}>
        <span className="jp-orca-line">
          <Unread agent={agent} />
          <h3>{titleOf(agent, fleet)}</h3>
        </span>
        <span className="jp-orca-line">
          <AgentBadge agent={agent} />
          <Elapsed since={agent.since} />
        </span>
        <Detail text={agent.question ? agent.task : agent.detail || agent.task} />
      </a>
      <Asking agent={agent} place={place} />
    </article>
  );
}

function RunCard({ plan, decision, place }: IWaiting & { place: number }): React.ReactElement {
  const { engine } = useOrca();
  const [armed] = useArming(place);
  const { busy, problem, attempt } = useAttempt();
  const title = decision.title || plan.name;
  return (
    <article aria-label={title}>
      <span className="jp-orca-line">
        <h3 className="jp-orca-item">{title}</h3>
        <Badge status="needs_you" />
      </span>
      <div className="jp-orca-answer">
        <p className="jp-orca-question">{visibleLines(decision.text)}</p>
        <div className="jp-orca-buttons">
          {choicesOf(decision).map(choice => (
            <Button
              key={choice}
              label={visibleLines(choice)}
              waiting={busy || !armed}
              onClick={() => attempt(() => decide(engine, decision, choice))}
            />
          ))}
        </div>
        {decision.kind === 'question' ? (
          <Composer label="Your answer" send={text => decide(engine, decision, text)} />
        ) : (
          decision.kind !== 'gate' && <small>Settle this in JupyterLab.</small>
        )}
        {problem}
      </div>
    </article>
  );
}
