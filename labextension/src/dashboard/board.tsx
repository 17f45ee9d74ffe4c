import * as React from 'react';

import { type Fleet, hasWords } from '../api/fleet';
import type { IAgent } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { statusLabel } from '../ui/badge';
import { Button } from '../ui/button';
import { Action } from '../ui/command-buttons';
import { LinkNotice, useOrca, useView } from '../ui/context';
import { useCounter } from '../ui/loading';
import {
  type ColumnName,
  COLUMNS,
  columnsOf,
  decisionsOf,
  type IWaiting,
  repositoryOf,
  titleOf
} from './attention';
import { Column } from './column';
import { KEY_HELP, onBoardKey } from './keys';

const EMPTY: Record<ColumnName, string> = {
  'Needs You': 'No agent needs you.',
  Working: 'No agent is working.',
  Done: 'No agent has finished.',
  Idle: 'No agent is idle.'
};

/** The board is made anew each time that it is shown. */
let lastFilter = '';

export default function Board(): React.ReactElement {
  const { commands } = useOrca();
  const { fleet, link } = useView();
  const [filter, setFilter] = React.useState(lastFilter);
  React.useEffect(() => void (lastFilter = filter), [filter]);
  const columns = columnsOf(fleet);
  const total = COLUMNS.reduce((sum, name) => sum + columns[name].length, 0);
  const waiting = [...decisionsOf(fleet).values()];
  return (
    <div className="jp-orca-board" tabIndex={-1} onKeyDown={event => onBoardKey(event, commands)}>
      <div className="jp-orca-toolbar">
        <input
          type="search"
          aria-label="Filter agents"
          placeholder={`Filter ${total} ${total === 1 ? 'agent' : 'agents'}`}
          value={filter}
          onChange={event => setFilter(event.target.value)}
        />
        <Action run={[CommandIDs.nextAgent, '']} label="Next that needs you" />
        <Action run={[CommandIDs.markAllRead, '']} label="Mark all read" />
        <span className="jp-orca-toolbar-text" />
        <DesktopPermission />
        <Action run={[CommandIDs.showRuns, '']} label="Runs" />
        <Action run={[CommandIDs.showConversations, '']} label="Conversations" />
        <Action run={[CommandIDs.showUsage, '']} label="Usage" />
        <Action run={[CommandIDs.showAccounts, '']} label="Accounts" />
      </div>
      <LinkNotice />
      {link === 'connected' && total + waiting.length === 0 && (
        <div className="jp-orca-empty">
          <h2>No agents yet</h2>
          <p>Start a race, or run an agent in a worktree. Those of all repositories show here.</p>
          <Action run={[CommandIDs.showPanel, '']} label="Show races and worktrees" />
        </div>
      )}
      {total + waiting.length > 0 && (
        <>
          <div className="jp-orca-board-columns">
            {COLUMNS.map(name => (
              <Column
                key={`${name} ${filter}`}
                name={name}
                agents={filter ? columns[name].filter(matches(filter, fleet)) : columns[name]}
                waiting={name === 'Needs You' ? waiting.filter(mentions(filter)) : []}
                fleet={fleet}
                empty={filter ? 'None matches.' : EMPTY[name]}
              />
            ))}
          </div>
          <small className="jp-orca-keys">{KEY_HELP}</small>
        </>
      )}
    </div>
  );
}

function matches(filter: string, fleet: Fleet): (agent: IAgent) => boolean {
  return agent =>
    hasWords(
      filter,
      titleOf(agent, fleet),
      repositoryOf(agent, fleet),
      statusLabel(agent.status),
      ...[agent.name, agent.task, agent.last_message, agent.detail],
      ...[agent.model ?? '', agent.account ?? ''],
      ...[agent.unread ? 'unread' : '', agent.stalled ? 'stalled' : '']
    );
}

function mentions(filter: string): (waiting: IWaiting) => boolean {
  return ({ plan, decision: { kind, title, text } }) =>
    hasWords(filter, plan.name, kind, title, text);
}

/** Browsers let a page ask only in answer to a click. */
function DesktopPermission(): React.ReactElement | null {
  const { commands } = useOrca();
  const [, asked] = useCounter();
  return commands.isEnabled(CommandIDs.allowDesktopNotifications) ? (
    <Button
      label="Notify on the desktop"
      onClick={() => commands.execute(CommandIDs.allowDesktopNotifications).then(asked)}
    />
  ) : null;
}
