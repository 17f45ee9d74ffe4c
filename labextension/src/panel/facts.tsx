import * as React from 'react';

import type { ICounts, IWorktree } from '../api/generated';
import { Collisions } from '../conflicts/collisions';
import { Detail, Notes } from '../ui/notes';

type Mark = [label: string, tone: string, hint: string];

const STATE_MARKS: Partial<Record<IWorktree['state'], Mark>> = {
  creating: ['Creating', 'working', 'It is being created'],
  failed: ['Failed', 'failed', 'It could not be created'],
  broken: ['Broken', 'failed', 'Its folder is missing or damaged'],
  archived: ['Archived', 'idle', 'Its folder is freed; its branch and history are kept']
};
const SETUP_MARKS: Partial<Record<string, Mark>> = {
  running: ['Setting up', 'working', 'The setup script is running'],
  failed: ['Setup failed', 'failed', 'The setup script failed']
};

/** What there is to know about a worktree besides its name. */
export function Facts({ worktree }: { worktree: IWorktree }): React.ReactElement {
  const { name, branch, state, setup, ports, links, conflicts } = worktree;
  const ready = state === 'ready';
  const possible: (Mark | false | undefined)[] = [
    STATE_MARKS[state],
    ready && SETUP_MARKS[setup ?? ''],
    conflicts.length > 0 && ['Conflicts', 'needs_you', 'Resolve them, then merge again'],
    worktree.pinned && ['Pinned', 'idle', 'It is listed first'],
    worktree.external && ['External', 'idle', 'It was made with plain git']
  ];
  const marks = possible.filter(mark => !!mark);
  const where = [
    branch !== name && branch,
    ready && !worktree.host && ports.length > 0 && `ports ${ports[0]}–${ports.at(-1)}`
  ];
  return (
    <>
      {marks.length > 0 && (
        <div className="jp-orca-buttons">
          {marks.map(([label, tone, hint]) => (
            <span key={label} className={`jp-orca-badge jp-mod-${tone}`} title={hint}>
              {tone === 'working' && <span className="jp-orca-spinner" aria-hidden />}
              {label}
            </span>
          ))}
        </div>
      )}
      <Detail text={where.filter(Boolean).join(' · ')} />
      {worktree.comment && <p className="jp-orca-comment">{worktree.comment}</p>}
      {state === 'failed' ? (
        <p className="jp-orca-problem">{worktree.detail}</p>
      ) : (
        <Detail text={worktree.detail} />
      )}
      {links.length > 0 && <Detail text={`Writable links to your files: ${links.join(', ')}`} />}
      <Notes
        of={conflicts.length > 0 ? [`Resolve, then merge again: ${conflicts.join(', ')}`] : []}
      />
      <Collisions worktree={worktree.id} />
      <Notes of={worktree.notes} />
    </>
  );
}

export function Changes({ of }: { of: ICounts }): React.ReactElement {
  const { added, modified, deleted } = of;
  return (
    <span
      className="jp-orca-counts"
      title={`Files: ${added} added, ${modified} modified, ${deleted} deleted`}
    >
      {added > 0 && <ins>+{added}</ins>}
      {modified > 0 && <span>~{modified}</span>}
      {deleted > 0 && <del>−{deleted}</del>}
    </span>
  );
}
