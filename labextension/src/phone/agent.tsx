import * as React from 'react';

import type { IAgent } from '../api/generated';
import { titleOf } from '../dashboard/attention';
import { Question, type Response } from '../dashboard/question';
import { AgentBadge, isUnderWay } from '../ui/badge';
import { Button } from '../ui/button';
import { Pending, useLoaded, useOrca, useView } from '../ui/context';
import { useCounter } from '../ui/loading';
import { Detail } from '../ui/notes';
import { Composer, Gone, Page, useAttempt } from './parts';

const OUTPUT_LINES = 200;
const OUTPUT_MS = 2000;

export function Asking(props: { agent: IAgent; place?: number }): React.ReactElement | null {
  const { id, question } = props.agent;
  const { engine } = useOrca();
  if (!question) {
    return null;
  }
  const respond = (response: Response) =>
    engine.call('agent.answer', { id, question: question.id, ...response });
  return (
    <Question key={question.id} question={question} place={props.place} respond={respond}>
      <Composer label="Your answer" send={text => respond({ text })} />
    </Question>
  );
}

export function AgentPage({ id }: { id: string }): React.ReactElement {
  const { engine } = useOrca();
  const { fleet } = useView();
  const { busy, problem, attempt } = useAttempt();
  const agent = fleet.agents.get(id);
  const unread = agent?.unread;
  React.useEffect(() => {
    if (unread && !document.hidden) {
      // A user who may only read leaves the mark.
      engine.call('agent.seen', { id }).catch(() => undefined);
    }
  }, [engine, id, unread]);
  if (!agent) {
    return <Gone what="Agent" />;
  }
  const entry = fleet.lanes.get(agent.worktree);
  const lane = entry && { race: entry.race.id, lane: entry.lane.name };
  const send = (text: string) =>
    lane ? engine.call('race.send', { ...lane, text }) : engine.call('agent.send', { id, text });
  const stop = () => (lane ? engine.call('race.stop', lane) : engine.call('agent.stop', { id }));
  return (
    <Page title={titleOf(agent, fleet)}>
      <div className="jp-orca-line">
        <AgentBadge agent={agent} />
        <span className="jp-orca-item" />
        {lane && <a href={`#race/${lane.race}`}>Race</a>}
        <a href={`#diff/${agent.worktree}`}>Changes</a>
        {isUnderWay(agent.status) && (
          <Button
            label="Stop"
            waiting={busy}
            onClick={() => confirm(`Stop ${agent.name}? Its files stay.`) && attempt(stop)}
          />
        )}
      </div>
      {problem}
      <Detail text={agent.task} />
      <Asking agent={agent} />
      {agent.last_message && <p className="jp-orca-question">{agent.last_message}</p>}
      {agent.terminal && <Output agent={agent} terminal={agent.terminal} />}
      <Composer label="Follow-up" send={send} />
    </Page>
  );
}

function Output({ agent, terminal }: { agent: IAgent; terminal: string }): React.ReactElement {
  const { engine } = useOrca();
  const [ticks, tick] = useCounter();
  const load = React.useCallback(
    () => engine.call('terminal.read', { terminal, limit: OUTPUT_LINES }),
    [engine, terminal]
  );
  const loaded = useLoaded(load, [ticks, agent.status].join());
  // Each read waits for the one before, however slow the network is.
  React.useEffect(() => {
    if (agent.running) {
      let frame = 0;
      // A hidden page gets no frames, and so asks for nothing.
      const timer = window.setTimeout(() => (frame = requestAnimationFrame(tick)), OUTPUT_MS);
      return () => {
        window.clearTimeout(timer);
        cancelAnimationFrame(frame);
      };
    }
  }, [loaded, agent.running, tick]);
  return loaded.value ? (
    <div className="jp-orca-output" role="region" aria-label="Output" tabIndex={0}>
      <pre>{loaded.value.text.trimEnd() || 'No output yet.'}</pre>
    </div>
  ) : (
    <Pending error={loaded.error} />
  );
}
