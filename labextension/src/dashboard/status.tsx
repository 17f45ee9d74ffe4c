import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { Chip } from '../ui/badge';
import { useFact, useOrca } from '../ui/context';
import { columnsOf, decisionsOf } from './attention';

/** The counts in the status bar. */
export function Counts(): React.ReactElement | null {
  const { commands } = useOrca();
  const needed = useFact(
    ({ fleet }) => columnsOf(fleet)['Needs You'].length + decisionsOf(fleet).size
  );
  const queued = useFact(
    ({ fleet }) => columnsOf(fleet).Working.filter(agent => agent.status === 'queued').length
  );
  const working = useFact(({ fleet }) => columnsOf(fleet).Working.length) - queued;
  const unread = useFact(({ fleet }) => {
    const { Done, Idle } = columnsOf(fleet);
    return [...Done, ...Idle].filter(agent => agent.unread).length;
  });
  const others = Object.entries({ working, queued, unread }).filter(([, count]) => count > 0);
  return needed + others.length === 0 ? null : (
    <button
      type="button"
      className="jp-orca-link jp-orca-line jp-orca-status"
      title="Show the agent dashboard"
      onClick={() => void commands.execute(CommandIDs.showDashboard)}
    >
      {needed > 0 && (
        <Chip look={[`${needed} ${needed === 1 ? 'needs' : 'need'} you`, '?', 'needs_you']} />
      )}{' '}
      {others.map(([word, count]) => `${count} ${word}`).join(' · ')}
    </button>
  );
}
