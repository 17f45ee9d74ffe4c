import * as React from 'react';

import { isOpen } from '../api/fleet';
import type { IRepository } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { Runs } from '../runs/list';
import { Action, MoreActions } from '../ui/command-buttons';
import { useView } from '../ui/context';
import { Fold } from '../ui/fold';
import { Race } from './race';
import { Trash } from './trash';
import { WorktreeList } from './worktree-list';

/** A race is drawn again for its own news, not for that of every other. */
const RaceCard = React.memo(Race);

export function Repository(props: {
  repository: IRepository;
  current: string;
}): React.ReactElement {
  const { fleet } = useView();
  const { path, name } = props.repository;
  const newestFirst = <T extends { repo: string; created_at: number }>(all: Iterable<T>) =>
    [...all].filter(item => item.repo === path).sort((a, b) => b.created_at - a.created_at);
  const races = newestFirst(fleet.races.values());
  const past = races.filter(race => !isOpen(race));
  const removed = newestFirst([...fleet.worktrees.values()].filter(it => it.state === 'removed'));

  return (
    <Fold className="jp-orca-repository" open summary={<h2 title={path}>{name}</h2>}>
      <MoreActions
        of={`the repository ${name}`}
        items={[
          [CommandIDs.showTickets, path],
          [CommandIDs.showAutomations, path],
          [CommandIDs.showHistory, path],
          [CommandIDs.showDiskUse, path],
          [CommandIDs.approve, path],
          [CommandIDs.removeRepository, path]
        ]}
      />
      <div className="jp-orca-heading">
        <h3>Races</h3>
        <Action run={[CommandIDs.newRace, path]} label="New race" primary={races.length === 0} />
      </div>
      {races.length === 0 && (
        <p className="jp-orca-hint">
          No races yet.
          {fleet.ordinary(path).length === 0 && (
            <>
              {' '}
              A race gives one prompt to several agents and scores what they do. Start one here, or
              with <code>orca.race(…)</code> in a notebook.
            </>
          )}
        </p>
      )}
      {races.filter(isOpen).map(race => (
        <RaceCard key={race.id} race={race} />
      ))}
      {past.length > 0 && (
        <Fold className="jp-orca-group" summary={`Past races (${past.length})`}>
          {past.map(race => (
            <RaceCard key={race.id} race={race} />
          ))}
        </Fold>
      )}

      <Runs repo={path} />

      <div className="jp-orca-heading">
        <h3>Worktrees</h3>
        <Action run={[CommandIDs.newWorktree, path]} label="New worktree" />
      </div>
      <WorktreeList repo={path} current={props.current} />
      {removed.length > 0 && <Trash repo={path} worktrees={removed} />}
    </Fold>
  );
}
