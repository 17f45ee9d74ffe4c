import * as React from 'react';

import type { Engine } from '../api/engine';
import type { IRace } from '../api/generated';
import { showMessage } from '../ui/dialogs';

export async function showCheckLog(engine: Engine, race: IRace, lane: string): Promise<void> {
  const { text } = await engine.call('race.log', { race: race.id, lane });
  await showMessage(
    `Check log of ${lane}`,
    <div className="jp-orca-log">
      <code>{race.check}</code>
      {/* A check ends with what matters: its metrics or its error. */}
      <pre tabIndex={0} ref={log => log?.scrollTo(0, log.scrollHeight)}>
        {text || 'The check has printed nothing.'}
      </pre>
    </div>
  );
}
