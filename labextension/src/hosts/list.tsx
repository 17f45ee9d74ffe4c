import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { Action, MoreActions } from '../ui/command-buttons';
import { useFact, useItems } from '../ui/context';
import { Detail } from '../ui/notes';
import { HostBadge } from './state';

/** The panel's section of SSH hosts, once there is one. */
export function HostList(): React.ReactElement | null {
  const hosts = useItems(fleet => [...fleet.hosts.values()]);
  return hosts.length === 0 ? null : (
    <section className="jp-orca-hosts" aria-label="Hosts">
      <div className="jp-orca-line">
        <h3 className="jp-orca-item">Hosts</h3>
        <Action run={[CommandIDs.addHost, '']} label="Add host" />
      </div>
      {hosts.map(({ id, name, state, detail, destination, recipe }) => (
        <div key={id} className="jp-orca-card" role="group" aria-label={name}>
          <div className="jp-orca-row">
            <div className="jp-orca-line">
              <span className="jp-orca-name" title={destination}>
                {name}
              </span>
              <HostBadge state={state} />
              <span className="jp-orca-item" />
              <MoreActions of={name} items={[[CommandIDs.removeHost, id]]} />
            </div>
            <Detail text={recipe ? `Short-lived, from the recipe ${recipe}` : ''} />
            {detail && <p className="jp-orca-host-detail">{detail}</p>}
            <div className="jp-orca-buttons">
              <Action run={[CommandIDs.connectHost, id]} label="Try again" />
            </div>
          </div>
        </div>
      ))}
    </section>
  );
}

/** Where a worktree or lane runs, if not here. */
export function HostLine({ worktree }: { worktree: string }): React.ReactElement | null {
  const record = useFact(({ fleet }) => fleet.worktrees.get(worktree));
  return !record?.host || record.state !== 'ready' ? null : (
    <div className="jp-orca-line jp-orca-host-line">
      <span className="jp-orca-item" title={record.unreachable ?? undefined}>
        On <b>{record.host}</b>
        {record.unreachable && ' · no contact, so its files may be behind'}
      </span>
      <Action run={[CommandIDs.forwardPorts, worktree]} label="Ports" />
    </div>
  );
}
