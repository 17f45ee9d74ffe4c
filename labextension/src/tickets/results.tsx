import * as React from 'react';

import { Button } from '../ui/button';
import { type ILoaded, Pending, useLoaded, useOrca } from '../ui/context';
import type { Service, TicketKind } from './support';
import { Ticket } from './ticket';

const MOST = 1000;

interface IQuery {
  repo: string;
  service: Service;
  search: string;
  revision: number;
}

/** Like `useLoaded`, and it says while what is shown answers an earlier question. */
function useAnswer<T>(ask: () => Promise<T>, revision: number): ILoaded<T> & { busy: boolean } {
  const [waiting, setWaiting] = React.useState(0);
  const load = React.useCallback(() => {
    setWaiting(count => count + 1);
    return ask().finally(() => setWaiting(count => count - 1));
  }, [ask]);
  return { ...useLoaded(load, revision), busy: waiting > 0 };
}

function More(props: { limit: number; setLimit: (limit: number) => void }): React.ReactElement {
  const { limit, setLimit } = props;
  return (
    <div>
      {limit < MOST ? (
        <Button label="Show more" onClick={() => setLimit(Math.min(2 * limit, MOST))} />
      ) : (
        <small>There are more. Search to narrow them down.</small>
      )}
    </div>
  );
}

export function List(
  props: IQuery & { kind: TicketKind; mine: boolean; closed: boolean }
): React.ReactElement {
  const { repo, service, search, kind, mine, closed, revision } = props;
  const { engine } = useOrca();
  const [limit, setLimit] = React.useState(50);
  const ask = React.useCallback(
    () => engine.call('ticket.list', { repo, service, search, kind, mine, closed, limit }),
    [engine, repo, service, search, kind, mine, closed, limit]
  );
  const { value, error, busy } = useAnswer(ask, revision);
  if (!value) {
    return <Pending error={busy ? undefined : error} />;
  }
  if (value.tickets.length === 0) {
    return (
      <p className="jp-orca-empty" role="status" aria-busy={busy}>
        No ticket matches.
      </p>
    );
  }
  return (
    <>
      <ul className="jp-orca-ticket-list" aria-label="Tickets" aria-busy={busy}>
        {value.tickets.map(ticket => (
          <Ticket key={ticket.url} repo={repo} ticket={ticket} withState />
        ))}
      </ul>
      {value.more && <More limit={limit} setLimit={setLimit} />}
    </>
  );
}

export function Board({ repo, service, search, revision }: IQuery): React.ReactElement {
  const { engine } = useOrca();
  const [name, setName] = React.useState<string>();
  const [limit, setLimit] = React.useState(200);
  const ask = React.useCallback(
    () => engine.call('ticket.board', { repo, service, search, name, limit }),
    [engine, repo, service, search, name, limit]
  );
  const { value, error, busy } = useAnswer(ask, revision);
  if (!value) {
    return (
      <>
        <Pending error={busy ? undefined : error} />
        <div>{name && <Button label="First board" onClick={() => setName(undefined)} />}</div>
      </>
    );
  }
  if (!value.name) {
    return <p className="jp-orca-empty">There is no board here.</p>;
  }
  return (
    <>
      <label className="jp-orca-ticket-bar">
        Board
        <select value={name ?? value.name} onChange={event => setName(event.target.value)}>
          {[...new Set(value.boards)].map(board => (
            <option key={board}>{board}</option>
          ))}
        </select>
      </label>
      <div className="jp-orca-ticket-board" aria-busy={busy}>
        {value.columns.map(column => (
          <section key={column.name} aria-label={column.name}>
            <h3>
              {column.name} <small>{column.tickets.length}</small>
            </h3>
            <ul>
              {column.tickets.map(ticket => (
                <Ticket key={ticket.url} repo={repo} ticket={ticket} />
              ))}
            </ul>
          </section>
        ))}
      </div>
      {value.more && <More limit={limit} setLimit={setLimit} />}
    </>
  );
}
