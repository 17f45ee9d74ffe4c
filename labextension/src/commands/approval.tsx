import * as React from 'react';

import type { Engine } from '../api/engine';
import type { IApproval } from '../api/generated';
import { confirm } from '../ui/dialogs';

/** Show what the repository wants to run, and approve exactly what was shown. */
export async function askForApproval(
  engine: Engine,
  repo: string | undefined
): Promise<'given' | 'refused' | 'needless'> {
  const pending = (await engine.call('approve', { repo })).filter(item => !item.approved);
  if (pending.length === 0) {
    return 'needless';
  }
  const body = (
    <div className="jp-orca-approval">
      <p>
        This repository’s <code>orca.yaml</code> asks for the following. It would run with your
        rights, so approve it only if you trust it.
      </p>
      {pending.map(item => (
        <Request key={item.digest} item={item} />
      ))}
    </div>
  );
  if (!(await confirm('Approve what this repository runs?', body, 'Approve'))) {
    return 'refused';
  }
  await engine.call('approve', { repo, digests: pending.map(item => item.digest) });
  return 'given';
}

function Request({ item }: { item: IApproval }): React.ReactElement {
  return (
    <section>
      <h3>{item.subject}</h3>
      <pre>{revealed(item.text)}</pre>
      {Object.entries(item.files).map(([path, text]) => (
        <React.Fragment key={path}>
          <h4>{revealed(path)}</h4>
          <pre>{revealed(text)}</pre>
        </React.Fragment>
      ))}
    </section>
  );
}

/** Spell out the characters that could hide or reorder what the user is reading. */
function revealed(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, c => `\\u{${c.codePointAt(0)?.toString(16)}}`);
}
