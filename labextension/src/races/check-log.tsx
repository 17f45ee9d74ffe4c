import * as React from 'react';

import type { Engine } from '../api/engine';
import type { IRace } from '../api/generated';
import { showMessage } from '../ui/dialogs';

export async function showCheckLog(engine: Engine, race: IRace, lane: string): Promise<void> {
  const { text } = await engine.call('race.log', { race: race.id, lane });
  await showMessage(`Check log of ${lane}`, <CheckLog check={race.check} text={text} />);
}

export function CheckLog(props: { check: string | null; text: string }): React.ReactElement {
  const { check, text } = props;
  return (
    <div className="jp-orca-log">
      <code>{check}</code>
      {/* A check ends with what matters: its metrics or its error. */}
      <pre tabIndex={0} ref={log => log?.scrollTo(0, log.scrollHeight)}>
        {text || 'The check has printed nothing.'}
      </pre>
    </div>
  );
}
