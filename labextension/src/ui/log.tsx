import * as React from 'react';

import { showMessage } from './dialogs';
import { visibleLines } from './unseen';

/** Show what a command printed, from its end, which has what matters: its metrics or its error. */
export function showLog(title: string, text: string, command?: string | null): Promise<void> {
  return showMessage(
    title,
    <div className="jp-orca-log">
      {command && <code>{command}</code>}
      <pre tabIndex={0} ref={log => log?.scrollTo(0, log.scrollHeight)}>
        {visibleLines(text.replaceAll('\r\n', '\n')) || 'It has printed nothing.'}
      </pre>
    </div>
  );
}
