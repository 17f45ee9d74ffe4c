import * as React from 'react';

import type { IShipment } from '../api/generated';
import { useRevision, useWatching } from '../diff/revision';
import { Button, Tick } from '../ui/button';
import { LinkNotice, Pending, useOrca } from '../ui/context';
import { Fold } from '../ui/fold';
import { Field } from '../ui/form';
import { Notes } from '../ui/notes';
import { useLastingState } from '../ui/reloads';
import { count } from '../ui/wording';
import { Commits, Exposures, Files, Section } from './exposures';
import { type IChoices, Sending } from './sending';
import { useLoadedInSight } from './sight';

const PLACES = { remote: 'Remote', branch: 'Branch there', base: 'Base' } as const;

/** What would be published, and the buttons that publish exactly that. */
export default function ShipView(props: {
  worktree: string;
  close: () => void;
}): React.ReactElement {
  const { worktree } = props;
  const { engine } = useOrca();
  const root = React.useRef<HTMLDivElement>(null);
  const [choices, setChoices] = useLastingState<IChoices>(`ship ${worktree}`, {
    exclude: [],
    include: []
  });
  const choose = (change: Partial<IChoices>) => setChoices(old => ({ ...old, ...change }));
  const [revision, refresh] = useRevision(worktree);
  const load = React.useCallback(
    () => engine.call('ship.preview', { worktree, ...choices }),
    [engine, worktree, choices]
  );
  const { value: shipment, error, loading } = useLoadedInSight(root, load, revision);
  useWatching(root);
  return (
    <>
      <div className="jp-orca-toolbar">
        <span className="jp-orca-toolbar-text" title={shipment?.url ?? undefined}>
          {shipment && route(shipment)}
        </span>
        {loading && shipment && <span className="jp-orca-spinner" aria-hidden />}
        <Button label="Refresh" onClick={refresh} />
      </div>
      <div className="jp-orca-ship" data-worktree={worktree} aria-busy={loading} ref={root}>
        <LinkNotice />
        {(!shipment || !!error) && <Pending error={error} />}
        {shipment && (
          <>
            <Notes of={shipment.notes} />
            <Contents of={shipment} choices={choices} choose={choose} />
            <Sending
              {...props}
              shipment={shipment}
              choices={choices}
              current={!loading && !error}
              refresh={refresh}
            />
          </>
        )}
      </div>
    </>
  );
}

function route({ branch, url, base }: IShipment): string {
  return `${branch}${base ? ` → ${base}` : ''}${url ? ` at ${url}` : ''}`;
}

function Contents(props: {
  of: IShipment;
  choices: IChoices;
  choose: (change: Partial<IChoices>) => void;
}): React.ReactElement {
  const { of, choices, choose } = props;
  const { exposures, files, commits } = of;
  return (
    <>
      {exposures.length + choices.include.length > 0 && (
        <Section title="You may not expect">
          <Exposures
            of={exposures}
            paths={choices.include}
            onChange={include => choose({ include })}
          />
        </Section>
      )}
      {(commits.length > 0 || choices.squash) && (
        <Section title={`${count(commits.length, 'commit')} to push`}>
          <Commits of={of} />
          <Tick on={!!choices.squash} onChange={squash => choose({ squash })}>
            Make one clean commit in place of the worktree’s unpushed ones
          </Tick>
        </Section>
      )}
      {files.length + choices.exclude.length > 0 && (
        <Section title={`${count(files.length, 'file')} to commit`}>
          <Files of={of} paths={choices.exclude} onChange={exclude => choose({ exclude })} />
        </Section>
      )}
      {files.length + commits.length === 0 && <p>There is nothing new to commit or push.</p>}
      {of.diverged && (
        <Tick on={!!choices.force} onChange={force => choose({ force })}>
          Force: replace the commits that only the remote branch has
        </Tick>
      )}
      <Fold className="jp-orca-ship-places" summary="Where it goes">
        <div>
          {(Object.keys(PLACES) as (keyof typeof PLACES)[]).map(name => (
            <Field key={name} label={PLACES[name]}>
              <input
                spellCheck={false}
                defaultValue={choices[name]}
                placeholder={of[name] ?? ''}
                onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
                onBlur={({ target }) => {
                  const value = target.value.trim() || undefined;
                  return value === choices[name] || choose({ [name]: value });
                }}
              />
            </Field>
          ))}
        </div>
      </Fold>
    </>
  );
}
