import * as React from 'react';

import { isOpen } from '../api/fleet';
import type { IAgent, ITokens } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { AgentBadge, Unread } from '../ui/badge';
import { Button } from '../ui/button';
import { Action, type Invocation, MoreActions } from '../ui/command-buttons';
import { useFact, WorktreeScope } from '../ui/context';
import { Elapsed } from '../ui/elapsed';
import { spent } from '../ui/wording';
import { Answer } from './answer';
import {
  canDismiss,
  type ColumnName,
  columnOf,
  hasFailed,
  repositoryOf,
  titleOf
} from './attention';
import { returnFocus } from './focus';
import { draftFor, Reply, startDraft } from './reply';

/** All that can be done with an agent, for a menu. */
export function agentMenu({ id, worktree }: IAgent): Invocation[] {
  return [
    [CommandIDs.openConversation, id],
    [CommandIDs.handOff, id],
    [CommandIDs.swapAccount, id],
    [CommandIDs.resumeAgent, id],
    [CommandIDs.interruptAgent, id],
    [CommandIDs.markAgentRead, id],
    [CommandIDs.markAgentUnread, id],
    [CommandIDs.stopAgent, id],
    [CommandIDs.stopLane, worktree]
  ];
}

/** There may be hundreds, so each is drawn again only when something of its own changes. */
export const Card = React.memo(function Card(props: {
  agent: IAgent;
  column: ColumnName;
  /** Its position in the column, if it shows a question. */
  place: number | undefined;
  /** Tab stops at one card in each column. The arrow keys reach the others. */
  tabStop: boolean;
}): React.ReactElement {
  const { agent, column, place, tabStop } = props;
  return (
    <WorktreeScope.Provider value={agent.worktree}>
      <Frame agent={agent} left={columnOf(agent) !== column} place={place} tabStop={tabStop} />
    </WorktreeScope.Provider>
  );
});

function Frame(props: { agent: IAgent; left: boolean; place?: number; tabStop: boolean }) {
  const { agent, left } = props;
  const title = useFact(({ fleet }) => titleOf(agent, fleet));
  const frame = React.useRef<HTMLElement>(null);
  const moved = `${title} moved to ${columnOf(agent)}`;
  return (
    <article
      ref={frame}
      className={left ? 'jp-orca-agent jp-mod-left' : 'jp-orca-agent'}
      aria-label={left ? moved : title}
      tabIndex={props.tabStop ? 0 : -1}
      data-agent={agent.id}
    >
      {left ? (
        <small>{moved}</small>
      ) : (
        <Content agent={agent} title={title} place={props.place} frame={frame} />
      )}
    </article>
  );
}

function Content(props: {
  agent: IAgent;
  title: string;
  place?: number;
  frame: React.RefObject<HTMLElement>;
}) {
  const { agent, title } = props;
  const { id, worktree, task, question, tokens } = agent;
  const repository = useFact(({ fleet }) => repositoryOf(agent, fleet));
  const takesPrompts = useFact(({ fleet }) => {
    const race = fleet.lanes.get(worktree)?.race;
    return fleet.isReady(worktree) && (!race || isOpen(race));
  });
  const [draft, setDraft] = React.useState(draftFor(agent));
  const facts = [repository, agent.model, agent.effort, agent.account].filter(Boolean).join(' · ');
  const doing = !question && agent.detail !== agent.last_message && agent.detail;
  return (
    <>
      <div className="jp-orca-line">
        <Unread agent={agent} />
        <h3 className="jp-orca-item" title={title}>
          {title}
        </h3>
        <MoreActions
          of={title}
          items={[...agentMenu(agent), [CommandIDs.switchWorktree, worktree]]}
        />
      </div>
      <div className="jp-orca-line">
        <AgentBadge agent={agent} />
        <Elapsed since={agent.since} />
      </div>
      <div className="jp-orca-line">
        <small className="jp-orca-item" title={facts}>
          {facts}
        </small>
        {tokens && <Tokens {...tokens} />}
      </div>
      <Text kind="task" text={task} />
      <Text kind="message" text={agent.last_message} />
      <Text kind={hasFailed(agent) ? 'failure' : 'doing'} text={doing || ''} />
      <Answer agent={agent} place={props.place} hasReplyBox />
      {draft && (
        <Reply
          agent={agent}
          draft={draft}
          onClose={sent => {
            returnFocus(props.frame.current, sent);
            setDraft(undefined);
          }}
        />
      )}
      <div className="jp-orca-buttons">
        {(hasFailed(agent) || agent.stalled || agent.status === 'stopped') && (
          <Action run={[CommandIDs.resumeAgent, id]} label="Resume" />
        )}
        {(hasFailed(agent) || agent.stalled) && (
          <Action run={[CommandIDs.handOff, id]} label="Hand off" />
        )}
        {canDismiss(agent) && <Action run={[CommandIDs.markAgentRead, id]} label="Dismiss" />}
        {takesPrompts && !draft && (
          <Button label="Reply" shortcut="r" onClick={() => setDraft(startDraft(agent))} />
        )}
        <Action
          run={[CommandIDs.openAgentTerminal, id]}
          label="Terminal"
          shortcut="Enter"
          primary={question?.answerable === false}
        />
        <Action run={[CommandIDs.openConversation, id]} label="Conversation" shortcut="c" />
        <Action run={[CommandIDs.openDiff, worktree]} label="Diff" shortcut="v" />
      </div>
    </>
  );
}

function Text({ kind, text }: { kind: string; text: string }): React.ReactElement | null {
  return text ? (
    <p className={`jp-orca-detail jp-mod-${kind}`} title={text}>
      {text}
    </p>
  ) : null;
}

function Tokens(tokens: ITokens): React.ReactElement {
  const { input, cached, output } = tokens;
  const exact = (count: number) => count.toLocaleString('en');
  return (
    <small
      className="jp-orca-figure"
      title={`${exact(input)} in (${exact(cached)} cached), ${exact(output)} out`}
    >
      {spent(tokens)}
    </small>
  );
}
