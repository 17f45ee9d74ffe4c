import * as React from 'react';

import { type IRaceLane, isOpen } from '../api/fleet';
import type { IRace } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { Badge, isUnderWay } from '../ui/badge';
import { Action, MoreActions } from '../ui/buttons';
import { Fold } from '../ui/fold';
import { Detail, Notes } from '../ui/notes';
import { Best, Score } from '../ui/score';
import { Shells } from './worktree';

export function Race({ race }: { race: IRace }): React.ReactElement {
  const { id, baseline } = race;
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
        <Detail text={race.prompt} />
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
        <Action run={[CommandIDs.stopRace, id]} label="Stop race" />
        <Action run={[CommandIDs.undoRace, id]} label="Undo" />
        <Action run={[CommandIDs.collectFiles, id]} label="Copy ignored files" />
        <Action run={[CommandIDs.raceAgain, id]} label="Race again" />
        <Action run={[CommandIDs.discardRace, id]} label="Discard" />
        <MoreActions of={race.name} items={[[CommandIDs.showBaselineLog, id]]} />
      </div>
    </Fold>
  );
}

function Lane({ race, lane }: IRaceLane): React.ReactElement {
  const { name, worktree, status } = lane;
  const best = race.best === name;
  return (
    <div className="jp-orca-row jp-orca-lane" role="group" aria-label={name}>
      <div className="jp-orca-line">
        <span className="jp-orca-name" title={`${name} (${lane.agent_name})`}>
          {name}
        </span>
        <Score of={lane} />
      </div>
      <div className="jp-orca-line">
        <Badge status={status} />
        {best && <Best />}
        {race.picked === name && <span className="jp-orca-best">Picked</span>}
      </div>
      {isOpen(race) && <Detail text={lane.detail} />}
      <Notes of={lane.flags} />
      <div className="jp-orca-buttons">
        <Action
          run={[CommandIDs.openAgentTerminal, lane.agent]}
          label="Terminal"
          primary={status === 'needs_you'}
        />
        <Action run={[CommandIDs.openDiff, worktree]} label="Diff" />
        {isUnderWay(status) ? (
          <Action run={[CommandIDs.stopLane, worktree]} label="Stop" />
        ) : (
          <Action run={[CommandIDs.pickLane, worktree]} label="Pick" primary={best} />
        )}
        <MoreActions
          of={name}
          items={[
            [CommandIDs.promptLane, worktree],
            [CommandIDs.showCheckLog, worktree],
            [CommandIDs.switchWorktree, worktree],
            [CommandIDs.showCheckpoints, worktree],
            [CommandIDs.newTerminal, worktree],
            [CommandIDs.removeWorktree, worktree]
          ]}
        />
      </div>
      <Shells worktree={worktree} />
    </div>
  );
}
