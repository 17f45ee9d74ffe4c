import * as React from 'react';

import { isOpen } from '../api/fleet';
import type { IProject, ITicket } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { askForRace } from '../races/new-race';
import { Button } from '../ui/button';
import { Pending, useItems, useLoaded, useOrca } from '../ui/context';
import { showError } from '../ui/dialogs';
import { askForWorktree } from '../worktrees/creation-commands';
import { Key } from './support';

export function Ticket(props: {
  repo: string;
  ticket: ITicket;
  withState?: boolean;
}): React.ReactElement {
  const { repo, ticket, withState } = props;
  const orca = useOrca();
  const { engine, commands } = orca;
  const [unfolded, setUnfolded] = React.useState(false);
  const work = useItems(fleet =>
    [...fleet.links.values()]
      .filter(link => link.ticket.url === ticket.url)
      .flatMap(({ work }) => {
        const [worktree, race] = [fleet.worktrees.get(work), fleet.races.get(work)];
        if (worktree && worktree.state !== 'removed') {
          return `Worktree ${worktree.name}`;
        }
        return race && isOpen(race) ? `Race ${race.name}` : [];
      })
  );
  const begin = (ask: (project: IProject) => Promise<unknown>) =>
    engine
      .call('repo.show', { repo })
      .then(ask)
      .catch((error: unknown) => showError(ticket.key, error));
  const race = async (project: IProject) => {
    if (await askForRace(engine, project, { prompt: ticket.url })) {
      await commands.execute(CommandIDs.showPanel);
    }
  };
  return (
    <li className="jp-orca-ticket" aria-label={`${ticket.key} ${ticket.title}`}>
      <div className="jp-orca-ticket-text">
        <div>
          <Key of={ticket} />{' '}
          <button type="button" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
            {ticket.title}
          </button>
        </div>
        <div className="jp-orca-ticket-facts">
          {withState && (
            <span>
              <span aria-hidden>{ticket.closed ? '✓' : '○'}</span> {ticket.state}
            </span>
          )}
          {ticket.labels.map(label => (
            <span key={label} className="jp-orca-ticket-label">
              {label}
            </span>
          ))}
          {ticket.people.length > 0 && <span>{ticket.people.join(', ')}</span>}
          <span>{new Date(ticket.updated).toLocaleDateString()}</span>
          {work.map(name => (
            <strong key={name}>{name}</strong>
          ))}
        </div>
      </div>
      <div className="jp-orca-buttons">
        <Button
          label="Worktree"
          hint={ticket.kind === 'pull' ? 'Open its branch as a worktree' : 'Make a worktree for it'}
          onClick={() => begin(project => askForWorktree(orca, project, { name: ticket.url }))}
        />
        {ticket.kind === 'issue' && (
          <Button label="Race" hint="Give it to several agents" onClick={() => begin(race)} />
        )}
      </div>
      {unfolded && <Body repo={repo} url={ticket.url} />}
    </li>
  );
}

/** As plain text, since anyone may have written it. */
function Body({ repo, url }: { repo: string; url: string }): React.ReactElement {
  const { engine } = useOrca();
  const load = React.useCallback(
    () => engine.call('ticket.show', { repo, ticket: url }),
    [engine, repo, url]
  );
  const { value, error } = useLoaded(load, url);
  return (
    <blockquote tabIndex={0}>
      {value ? value.body || <em>It has no description.</em> : <Pending error={error} />}
    </blockquote>
  );
}
