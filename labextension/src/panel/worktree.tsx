import * as React from 'react';

import type { IAgent, IWorktree } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { Badge } from '../ui/badge';
import { Action, MoreActions } from '../ui/buttons';
import { useView } from '../ui/context';
import { Fold } from '../ui/fold';
import { Detail, Notes } from '../ui/notes';

export function Worktree({ worktree }: { worktree: IWorktree }): React.ReactElement {
  const { fleet } = useView();
  const { id, name, branch } = worktree;
  const agents = [...fleet.agents.values()].filter(agent => agent.worktree === id);
  return (
    <div className="jp-orca-card jp-orca-worktree" role="group" aria-label={name}>
      <div className="jp-orca-row">
        <div className="jp-orca-line">
          <span className="jp-orca-name" title={worktree.path}>
            {name}
          </span>
          {worktree.state === 'broken' && (
            <span className="jp-orca-badge jp-mod-failed">Broken</span>
          )}
        </div>
        {branch && branch !== name && <Detail text={branch} />}
        <Notes of={worktree.notes} />
        <div className="jp-orca-buttons">
          <Action run={[CommandIDs.runAgent, id]} label="Run agent" />
          <Action run={[CommandIDs.openDiff, id]} label="Diff" />
          <Action run={[CommandIDs.mergeWorktree, id]} label="Merge" />
          <MoreActions
            of={name}
            items={[
              [CommandIDs.newTerminal, id],
              [CommandIDs.removeWorktree, id]
            ]}
          />
        </div>
        <Shells worktree={id} />
      </div>
      {agents.map(agent => (
        <Agent key={agent.id} agent={agent} />
      ))}
    </div>
  );
}

function Agent({ agent }: { agent: IAgent }): React.ReactElement {
  const { id, name, status } = agent;
  return (
    <div className="jp-orca-row" role="group" aria-label={name}>
      <div className="jp-orca-line">
        <span className="jp-orca-name">{name}</span>
        <Badge status={status} />
      </div>
      <Detail text={agent.detail} />
      <div className="jp-orca-buttons">
        <Action
          run={[CommandIDs.openAgentTerminal, id]}
          label="Terminal"
          primary={status === 'needs_you'}
        />
        <Action run={[CommandIDs.promptAgent, id]} label="Follow up" />
        <Action run={[CommandIDs.stopAgent, id]} label="Stop" />
      </div>
    </div>
  );
}

/** A worktree's running terminals, which go on when their tabs are closed. */
export function Shells({ worktree }: { worktree: string }): React.ReactElement {
  const { fleet } = useView();
  const shells = [...fleet.shells.values()].filter(it => it.worktree === worktree && it.running);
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

export function Trash(props: { repo: string; worktrees: IWorktree[] }): React.ReactElement {
  const { fleet } = useView();
  return (
    <Fold className="jp-orca-group jp-orca-trash" summary={`Trash (${props.worktrees.length})`}>
      <div className="jp-orca-card">
        {props.worktrees.map(({ id, notes }) => (
          <div key={id} className="jp-orca-row" role="group" aria-label={fleet.fullName(id)}>
            <div className="jp-orca-line">
              <span className="jp-orca-item" title={fleet.fullName(id)}>
                {fleet.fullName(id)}
              </span>
              <Action run={[CommandIDs.restoreWorktree, id]} label="Restore" />
            </div>
            <Notes of={notes} />
          </div>
        ))}
        <div className="jp-orca-row jp-orca-buttons">
          <Action run={[CommandIDs.emptyTrash, props.repo]} label="Empty trash" />
        </div>
      </div>
    </Fold>
  );
}
