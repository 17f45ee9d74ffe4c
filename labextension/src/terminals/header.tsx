import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { Badge } from '../ui/badge';
import { Action, MoreActions } from '../ui/command-buttons';
import { LinkNotice, useView } from '../ui/context';
import { describeSession } from './session';

const MORE = [
  CommandIDs.findInTerminal,
  CommandIDs.splitTerminalRight,
  CommandIDs.splitTerminalDown,
  CommandIDs.openConversation,
  CommandIDs.handOff,
  CommandIDs.swapAccount,
  CommandIDs.resumeAgent
];

export function TerminalHeader({ id }: { id: string }): React.ReactElement {
  const { fleet, link } = useView();
  const session = describeSession(fleet, id);
  if (link !== 'connected') {
    return (
      <div className="jp-orca-toolbar">
        <LinkNotice />
      </div>
    );
  }
  return (
    <div className="jp-orca-toolbar">
      {session?.status && <Badge status={session.status} />}
      <span className="jp-orca-toolbar-text" title={session?.detail}>
        {session ? session.detail : 'This terminal no longer exists.'}
      </span>
      <Action run={[CommandIDs.openDiff, session?.worktree]} label="Diff" />
      {session && fleet.agents.has(id) && (
        <>
          <span className="jp-orca-roomy">
            <Action run={[CommandIDs.openConversation, id]} label="Conversation" />
            <Action run={[CommandIDs.handOff, id]} label="Hand off" />
          </span>
          <Action run={[CommandIDs.promptLane, session.worktree]} label="Follow up" />
          <Action run={[CommandIDs.promptAgent, id]} label="Follow up" />
          <Action run={[CommandIDs.stopLane, session.worktree]} label="Stop" />
          <Action run={[CommandIDs.stopAgent, id]} label="Stop" />
        </>
      )}
      <Action run={[CommandIDs.closeTerminal, id]} label="Shut down" />
      <MoreActions of={session?.label ?? 'this terminal'} items={MORE.map(it => [it, id])} />
    </div>
  );
}
