import * as React from 'react';

import { Button } from '../ui/button';
import { Pending, useLoaded, useOrca, useView } from '../ui/context';
import { Page } from './parts';

const FILES_A_PAGE = 20;
const FRAME_STYLE = '<style>:root { color-scheme: light dark } body { margin: 0 }</style>';

/** The diff that a notebook's cell shows, in a frame that runs no script. */
export function DiffPage({ id }: { id: string }): React.ReactElement {
  const { engine } = useOrca();
  const { fleet, epoch } = useView();
  const [offset, setOffset] = React.useState(0);
  const load = React.useCallback(
    () => engine.call('diff.draw', { worktree: id, offset, limit: FILES_A_PAGE }),
    [engine, id, offset]
  );
  const statuses = fleet.agentsIn(id).map(agent => agent.status);
  const { value, error } = useLoaded(load, [epoch, ...statuses].join());
  const race = fleet.lanes.get(id)?.race;
  return (
    <Page title="Changes">
      {value ? (
        <iframe title="Changes" sandbox="" srcDoc={FRAME_STYLE + value.html} />
      ) : (
        <Pending error={error} />
      )}
      <div className="jp-orca-buttons">
        {offset > 0 && (
          <Button label="Previous files" onClick={() => setOffset(offset - FILES_A_PAGE)} />
        )}
        {value && value.total > offset + FILES_A_PAGE && (
          <Button label="More files" onClick={() => setOffset(offset + FILES_A_PAGE)} />
        )}
        {race && <a href={`#race/${race.id}`}>Back to the race</a>}
      </div>
    </Page>
  );
}
