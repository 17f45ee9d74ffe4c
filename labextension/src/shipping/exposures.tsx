import * as React from 'react';

import type { IExposure, IShipment } from '../api/generated';
import { Chip, type Look } from '../ui/badge';
import { Tick } from '../ui/button';
import { visible } from '../ui/unseen';
import { count } from '../ui/wording';

const SHOWN = 200;
const LOOKS: Record<IExposure['treatment'], Look> = {
  published: ['Would be published', '!', 'failed'],
  left_out: ['Left out', '−', 'needs_you'],
  cleaned: ['Shipped without this', '✓', 'done']
};

interface IPaths {
  paths: string[];
  onChange: (paths: string[]) => void;
}

function toggled(paths: string[], path: string, on: boolean): string[] {
  return on ? [...paths, path] : paths.filter(other => other !== path);
}

/** What the user may not expect. `paths` are those to ship as they are all the same. */
export function Exposures(props: IPaths & { of: IExposure[] }): React.ReactElement {
  const { of, paths, onChange } = props;
  // In an order that ticking a box doesn't change: what is committed first.
  const key = ({ path, commits }: IExposure) => `${commits.length || !path ? 0 : 1}${path ?? ''}`;
  const sorted = [...of].sort((a, b) => key(a).localeCompare(key(b)));
  // An included file that is too large for a snapshot is no longer looked at, yet stays listed.
  const unlisted = paths.filter(path => !of.some(it => it.path === path && !it.commits.length));
  const include = (path: string) => (
    <Tick
      name={`Include ${path} as it is`}
      on={paths.includes(path)}
      onChange={on => onChange(toggled(paths, path, on))}
    >
      Include
    </Tick>
  );
  return (
    <ul className="jp-orca-ship-list">
      {sorted.map(({ path, detail, treatment, commits }, index) => (
        <li key={`${path} ${index}`}>
          <Chip look={LOOKS[treatment]} />
          <span className="jp-orca-ship-text">
            {path && <code>{visible(path)}</code>} {visible(detail)}
            {path && commits.length > 0 && <small> in {count(commits.length, 'commit')}</small>}
          </span>
          {path && commits.length === 0 && include(path)}
        </li>
      ))}
      {unlisted.map(path => (
        <li key={path}>
          <code className="jp-orca-ship-text">{visible(path)}</code>
          {include(path)}
        </li>
      ))}
    </ul>
  );
}

/** The next commit's files. `paths` are those to leave uncommitted. */
export function Files({ of, paths, onChange }: IPaths & { of: IShipment }): React.ReactElement {
  const statuses = new Map(of.files.map(({ path, status }) => [path, status]));
  const shown = [...new Set([...[...statuses.keys()].slice(0, SHOWN), ...paths])].sort();
  return (
    <ul className="jp-orca-ship-list">
      {shown.map(path => (
        <li key={path}>
          <Tick on={!paths.includes(path)} onChange={on => onChange(toggled(paths, path, !on))}>
            <code>{visible(path)}</code>
          </Tick>
          {statuses.has(path) && (
            <span className={`jp-orca-change jp-mod-${statuses.get(path)}`}>
              {statuses.get(path)}
            </span>
          )}
        </li>
      ))}
      {of.files.length > SHOWN && <li>and {count(of.files.length - SHOWN, 'more file')}</li>}
    </ul>
  );
}

export function Commits({ of: { commits } }: { of: IShipment }): React.ReactElement {
  return (
    <ul className="jp-orca-ship-list">
      {commits.length > SHOWN && <li>{count(commits.length - SHOWN, 'earlier commit')}</li>}
      {commits.slice(-SHOWN).map(({ id, subject, author }) => (
        <li key={id}>
          <code>{id.slice(0, 8)}</code>
          <span className="jp-orca-ship-text">{visible(subject)}</span>
          <small>{visible(author)}</small>
        </li>
      ))}
    </ul>
  );
}

export function Section(props: { title: string; children: React.ReactNode }): React.ReactElement {
  return (
    <section aria-label={props.title}>
      <h3>{props.title}</h3>
      {props.children}
    </section>
  );
}
