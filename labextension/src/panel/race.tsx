import * as React from 'react';

import { type IRaceLane, isOpen } from '../api/fleet';
import type { IRace } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { Collisions } from '../conflicts/collisions';
import { Answer } from '../dashboard/answer';
import { HostLine } from '../hosts/list';
import { LaneButtons, RaceButtons } from '../races/buttons';
import { PullLine } from '../shipping/line';
import { TicketLine } from '../tickets/origin';
import { AgentBadge, Badge, Unread } from '../ui/badge';
import { Action } from '../ui/command-buttons';
import { useFact } from '../ui/context';
import { Fold } from '../ui/fold';
import { Detail, Notes } from '../ui/notes';
import { Best, Score } from '../ui/score';
import { useWatchedRow } from './watcher';
import { Shells } from './worktree';

export function Race({ race }: { race: IRace }): React.ReactElement {
  const { id, baseline } = race;
  const linked = useFact(({ fleet }) => !!fleet.linkOf(id));
  const summary = (
    <>
      <span className="jp-orca-name" title={race.name}>
        {race.name}
      </span>
      <small>{race.state}</small>
    </>
  );
  return (
    <Fold className="jp-orca-card jp-orca-race" summary={summary} open={isOpen(race)}>
      <div className="jp-orca-row">
        {linked ? <TicketLine work={id} /> : <Detail text={race.prompt} />}
        <p className="jp-orca-summary" role="status">
          {race.summary}
        </p>
        <Notes of={race.notes} />
      </div>
      {race.lanes.map(lane => (
        <Lane key={lane.name} race={race} lane={lane} />
      ))}
      {baseline && (
        <div className="jp-orca-row jp-orca-baseline" role="group" aria-label="Baseline">
          <div className="jp-orca-line">
            <span>Baseline</span>
            {baseline.passed === null && <Badge status={baseline.status} />}
            <Score of={baseline} />
          </div>
          {baseline.passed === false && <Detail text={baseline.detail} />}
          {race.metric && (
            <small>
              {race.metric}: {race.goal === 'minimize' ? 'lower' : 'higher'} is better
            </small>
          )}
          {race.protected.length > 0 && <Detail text={`Protected: ${race.protected.join(', ')}`} />}
        </div>
      )}
      <div className="jp-orca-row jp-orca-buttons">
        <Action run={[CommandIDs.openScoreboard, id]} label="Scoreboard" />
        <RaceButtons race={race} />
      </div>
    </Fold>
  );
}

function Lane({ race, lane }: IRaceLane): React.ReactElement {
  const { name, worktree, status } = lane;
  const agent = useFact(({ fleet }) => (isOpen(race) ? fleet.agents.get(lane.agent) : undefined));
  const shipped = useFact(({ fleet }) => !!fleet.pullOf(worktree));
  const row = useWatchedRow(isOpen(race) || shipped);
  return (
    <div
      className="jp-orca-row jp-orca-lane"
      role="group"
      aria-label={name}
      ref={row}
      data-worktree={worktree}
    >
      <div className="jp-orca-line">
        <span className="jp-orca-name" title={`${name} (${lane.agent_name})`}>
          {name}
        </span>
        <Unread agent={agent} />
        <Score of={lane} />
      </div>
      <div className="jp-orca-line">
        {agent?.status === status ? <AgentBadge agent={agent} /> : <Badge status={status} />}
        {race.best === name && <Best />}
        {race.tied.includes(name) && <span className="jp-orca-best">≈ Tied</span>}
        {race.picked === name && <span className="jp-orca-best">Picked</span>}
      </div>
      {agent?.question ? <Answer agent={agent} /> : isOpen(race) && <Detail text={lane.detail} />}
      <HostLine worktree={worktree} />
      <Notes of={lane.flags} />
      <Collisions worktree={worktree} />
      <LaneButtons race={race} lane={lane} />
      <PullLine worktree={worktree} />
      <Shells worktree={worktree} />
    </div>
  );
}
