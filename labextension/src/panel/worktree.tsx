import * as React from 'react';

import type { IAgent, IWorktree } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { Answer } from '../dashboard/answer';
import { hasFailed } from '../dashboard/attention';
import { agentMenu } from '../dashboard/card';
import { HostLine } from '../hosts/list';
import { PullLine } from '../shipping/line';
import { TicketLine } from '../tickets/origin';
import { AgentBadge, Unread } from '../ui/badge';
import { Action, MoreActions } from '../ui/command-buttons';
import { useItems, useOrca } from '../ui/context';
import { Detail } from '../ui/notes';
import { Changes, Facts } from './facts';
import { useWatchedRow } from './watcher';

const MENU = [
  CommandIDs.switchWorktree,
  CommandIDs.newTerminal,
  CommandIDs.openBrowser,
  CommandIDs.openDisplay,
  CommandIDs.newChildWorktree,
  CommandIDs.createCheckpoint,
  CommandIDs.showCheckpoints,
  CommandIDs.undoMerge,
  CommandIDs.editWorktree,
  CommandIDs.moveWorktree,
  CommandIDs.pinWorktree,
  CommandIDs.unpinWorktree,
  CommandIDs.archiveWorktree,
  CommandIDs.removeWorktree
];
const DEEPEST_INDENT = 4;

/** There may be hundreds, so each is drawn again only when something of its own changes. */
export const Worktree = React.memo(function Worktree(props: {
  worktree: IWorktree;
  depth: number;
  current: boolean;
  selected: boolean;
  toggle?: (id: string) => void;
}): React.ReactElement {
  const { worktree, depth, current, selected, toggle } = props;
  const { id, name, changes } = worktree;
  const ready = worktree.state === 'ready';
  const agents = useItems(fleet => fleet.agentsIn(id));
  const row = useWatchedRow(ready);
  return (
    <div
      ref={row}
      className="jp-orca-card jp-orca-worktree"
      style={{ '--jp-orca-depth': Math.min(depth, DEEPEST_INDENT) } as React.CSSProperties}
      role="group"
      aria-label={name}
      aria-current={current}
      data-worktree={id}
      data-depth={depth}
    >
      <div className="jp-orca-row">
        <div className="jp-orca-line">
          {toggle && (
            <input
              type="checkbox"
              aria-label={`Select ${name}`}
              checked={selected}
              onChange={() => toggle(id)}
            />
          )}
          <Name worktree={id} name={name} ready={ready} hint={worktree.path} />
          {ready && changes && <Changes of={changes} />}
          <MoreActions of={name} items={MENU.map(command => [command, id])} />
        </div>
        <TicketLine work={id} />
        <HostLine worktree={id} />
        <Facts worktree={worktree} />
        <div className="jp-orca-buttons">
          <Action run={[CommandIDs.retryCreation, id]} label="Retry" primary />
          <Action run={[CommandIDs.cancelCreation, id]} label="Cancel" />
          <Action run={[CommandIDs.restoreWorktree, id]} label="Restore" />
          <Action run={[CommandIDs.resolveConflicts, id]} label="Resolve conflicts" primary />
          <Action run={[CommandIDs.runAgent, id]} label="Run agent" />
          <Action run={[CommandIDs.openDiff, id]} label="Diff" />
          <Action run={[CommandIDs.mergeWorktree, id]} label="Merge" />
          <Action run={[CommandIDs.shipWorktree, id]} label="Ship" />
        </div>
        <PullLine worktree={id} />
        <Shells worktree={id} withFailed={ready && worktree.setup === 'failed'} />
      </div>
      {ready && agents.map(agent => <Agent key={agent.id} agent={agent} />)}
    </div>
  );
});

/** A worktree's name, which switches to it. */
function Name(props: {
  worktree: string;
  name: string;
  ready: boolean;
  hint: string;
}): React.ReactElement {
  const { commands } = useOrca();
  return (
    <button
      type="button"
      className="jp-orca-name jp-orca-link"
      title={props.ready ? `Switch to ${props.name}\n${props.hint}` : props.name}
      disabled={!props.ready}
      onClick={() => void commands.execute(CommandIDs.switchWorktree, { id: props.worktree })}
    >
      {props.name}
    </button>
  );
}

function Agent({ agent }: { agent: IAgent }): React.ReactElement {
  const { id, name, status } = agent;
  return (
    <div className="jp-orca-row" role="group" aria-label={name}>
      <div className="jp-orca-line">
        <Unread agent={agent} />
        <span className="jp-orca-name">{name}</span>
        <AgentBadge agent={agent} />
        <span className="jp-orca-item" />
        <MoreActions of={name} items={agentMenu(agent)} />
      </div>
      {agent.question ? <Answer agent={agent} /> : <Detail text={agent.detail} />}
      <div className="jp-orca-buttons">
        <Action
          run={[CommandIDs.openAgentTerminal, id]}
          label="Terminal"
          primary={status === 'needs_you' && !agent.question?.answerable}
        />
        {(hasFailed(agent) || agent.stalled) && (
          <Action run={[CommandIDs.resumeAgent, id]} label="Resume" />
        )}
        <Action run={[CommandIDs.promptAgent, id]} label="Follow up" />
        <Action run={[CommandIDs.stopAgent, id]} label="Stop" />
      </div>
    </div>
  );
}

/** A worktree's running terminals, which go on when their tabs are closed. */
export function Shells(props: { worktree: string; withFailed?: boolean }): React.ReactElement {
  const all = useItems(fleet => fleet.shellsIn(props.worktree));
  const failed = props.withFailed && all.filter(({ exit_code }) => exit_code).at(-1);
  const shells = all.filter(shell => shell.running || shell === failed);
  return (
    <>
      {shells.map(({ id, title }) => (
        <div key={id} className="jp-orca-line">
          <span className="jp-orca-item">{title}</span>
          <Action run={[CommandIDs.openTerminal, id]} label="Open" />
          <Action run={[CommandIDs.closeTerminal, id]} label="Shut down" />
        </div>
      ))}
    </>
  );
}
