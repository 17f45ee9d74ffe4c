import * as React from 'react';

import { Button } from '../ui/button';
import { Pending, useLoaded, useOrca } from '../ui/context';

/** Where notifications go. The phone page shows it too. */
export function Receivers({ revision }: { revision: unknown }): React.ReactElement {
  const { engine } = useOrca();
  const [last, setLast] = React.useState({ id: '', outcome: '' });
  const [error, setError] = React.useState<unknown>();
  const load = React.useCallback(() => engine.call('notification.list', {}), [engine]);
  const changes = React.useMemo(() => [revision, last], [revision, last]);
  const loaded = useLoaded(load, changes);
  const act = (verb: 'test' | 'remove', id: string) => {
    setError(undefined);
    engine
      .call(`notification.${verb}`, { id })
      .then(() => setLast({ id, outcome: 'A test was sent.' }), setError);
  };
  if (!loaded.value) {
    return <Pending error={loaded.error} />;
  }
  return (
    <div className="jp-orca-receivers">
      {loaded.value.length === 0 && <p className="jp-orca-empty">Nothing is sent anywhere yet.</p>}
      {loaded.value.map(({ id, name, kind, details, problem }) => (
        <div key={id} role="group" aria-label={name}>
          <div className="jp-orca-line">
            <span className="jp-orca-item">
              <b>{name}</b>
              <br />
              <small>{kind === 'push' && 'Web Push, '}</small>
              <small>{details ? 'with details' : 'name and status'}</small>
            </span>
            <Button label="Test" onClick={() => act('test', id)} />
            <Button label="Remove" onClick={() => act('remove', id)} />
          </div>
          {problem ? (
            <p className="jp-orca-note">{problem}</p>
          ) : (
            last.id === id && <small role="status">{last.outcome}</small>
          )}
        </div>
      ))}
      {!!error && <Pending error={error} />}
    </div>
  );
}
