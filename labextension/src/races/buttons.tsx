// The buttons that the panel and the scoreboard have in common.
import * as React from 'react';

import type { IRaceLane } from '../api/fleet';
import type { IRace } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { isUnderWay } from '../ui/badge';
import { Action, type Invocation, MoreActions } from '../ui/command-buttons';
import { useFact } from '../ui/context';

export function RaceButtons(props: { race: IRace; more?: Invocation[] }): React.ReactElement {
  const { id, name } = props.race;
  return (
    <>
      <Action run={[CommandIDs.collectFiles, id]} label="Copy ignored files" primary />
      <Action run={[CommandIDs.compareLanes, id]} label="Compare" />
      <Action run={[CommandIDs.tileRace, id]} label="Tile" />
      <Action run={[CommandIDs.refineRace, id]} label="Refine" />
      <Action run={[CommandIDs.nextRound, id]} label="Next round" />
      <Action run={[CommandIDs.saveReport, id]} label="Report" />
      <Action run={[CommandIDs.stopRace, id]} label="Stop race" />
      <Action run={[CommandIDs.undoRace, id]} label="Undo" />
      <Action run={[CommandIDs.raceAgain, id]} label="Race again" />
      <Action run={[CommandIDs.discardRace, id]} label="Discard" />
      <MoreActions of={name} items={[...(props.more ?? []), [CommandIDs.showBaselineLog, id]]} />
    </>
  );
}

export function LaneButtons({ race, lane }: IRaceLane): React.ReactElement {
  const { name, worktree, status, agent } = lane;
  const answerable = useFact(({ fleet }) => fleet.agents.get(agent)?.question?.answerable);
  return (
    <div className="jp-orca-buttons">
      <Action
        run={[CommandIDs.openAgentTerminal, agent]}
        label="Terminal"
        primary={status === 'needs_you' && !answerable}
      />
      <Action run={[CommandIDs.openDiff, worktree]} label="Diff" />
      {isUnderWay(status) ? (
        <Action run={[CommandIDs.stopLane, worktree]} label="Stop" />
      ) : (
        <Action run={[CommandIDs.pickLane, worktree]} label="Pick" primary={race.best === name} />
      )}
      <MoreActions
        of={name}
        items={[
          [CommandIDs.promptLane, worktree],
          [CommandIDs.showCheckLog, worktree],
          [CommandIDs.shipWorktree, worktree],
          [CommandIDs.openConversation, agent],
          [CommandIDs.resumeAgent, agent],
          [CommandIDs.handOff, agent],
          [CommandIDs.swapAccount, agent],
          [CommandIDs.resolveConflicts, worktree],
          [CommandIDs.switchWorktree, worktree],
          [CommandIDs.showCheckpoints, worktree],
          [CommandIDs.newTerminal, worktree],
          [CommandIDs.openBrowser, worktree],
          [CommandIDs.openDisplay, worktree],
          [CommandIDs.removeWorktree, worktree]
        ]}
      />
    </div>
  );
}
