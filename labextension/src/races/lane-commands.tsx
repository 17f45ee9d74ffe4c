import * as React from 'react';

import { type IRaceLane, isOpen } from '../api/fleet';
import { CommandIDs } from '../commands/ids';
import { perform } from '../commands/perform';
import { LANE } from '../commands/subjects';
import { pickOrResolve } from '../conflicts/attempts';
import { leftOutOfLanding } from '../diff/choices';
import type { IOrca } from '../tokens';
import { Badge, isUnderWay } from '../ui/badge';
import { askForFollowUp, CommitField } from '../ui/fields';
import { showForm } from '../ui/form';
import { Notes } from '../ui/notes';
import { Best, Score } from '../ui/score';
import { showCheckLog } from './check-log';
import { announceOutcome } from './outcome';

export function addLaneCommands(orca: IOrca): void {
  const { engine, actions } = orca;
  const ids = ({ race, lane }: IRaceLane) => ({ race: race.id, lane: lane.name });
  const task = ({ race, lane }: IRaceLane, verb: string) => ({
    doing: `${verb} ${lane.name}…`,
    repo: race.repo
  });

  actions.add(CommandIDs.pickLane, LANE, {
    label: 'Pick Lane…',
    caption: 'Land this lane’s change in your checkout',
    when: ({ race }) => isOpen(race),
    run: async entry => {
      const drop = await leftOutOfLanding(engine, entry.lane.worktree);
      const partly = drop.length > 0;
      const picked = await showForm({
        title: `Pick ${partly ? 'part of ' : ''}${entry.lane.name}?`,
        accept: 'Pick',
        destructive: true,
        initial: { commit: 'on' },
        fields: values => (
          <>
            <Candidate
              {...(engine.fleet.lanes.get(entry.lane.worktree) ?? entry)}
              partly={partly}
            />
            <CommitField values={values} />
          </>
        ),
        submit: ({ commit }) => pickOrResolve(orca, entry, { commit: !!commit, drop })
      });
      if (picked) {
        announceOutcome(entry.race, picked);
      }
    }
  });

  actions.add(CommandIDs.promptLane, LANE, {
    label: 'Send Follow-up to Lane…',
    caption: 'Give it another prompt. It is scored again when that turn ends',
    when: ({ race }) => isOpen(race),
    run: entry =>
      askForFollowUp(entry.lane.name, text =>
        perform(engine, 'race.send', { ...ids(entry), text }, task(entry, 'Sending to'))
      )
  });

  actions.add(CommandIDs.stopLane, LANE, {
    label: 'Stop Lane',
    caption: 'Stop its agent and its check. Its files stay',
    when: ({ race, lane }) =>
      isOpen(race) && (isUnderWay(lane.status) || lane.status === 'rate_limited'),
    run: entry => perform(engine, 'race.stop', ids(entry), task(entry, 'Stopping'))
  });

  actions.add(CommandIDs.showCheckLog, LANE, {
    label: 'Show Check Log',
    caption: 'What the latest check printed',
    when: ({ lane }) => lane.passed !== null || lane.status === 'checking',
    run: ({ race, lane }) => showCheckLog(engine, race, lane.name)
  });
}

function Candidate({ race, lane, partly }: IRaceLane & { partly: boolean }): React.ReactElement {
  return (
    <div className="jp-orca jp-orca-candidate">
      <div className="jp-orca-line">
        <span className="jp-orca-name">
          {race.name}/{lane.name}
        </span>
        <Badge status={lane.status} />
        {race.best === lane.name && <Best />}
        <Score of={lane} />
      </div>
      <Notes of={lane.flags} />
      <p>
        {partly
          ? 'What you ticked in the diff lands in your checkout; the score was for the whole lane.'
          : 'Its change lands in your checkout, and your other edits stay as they are.'}{' '}
        All lanes are stopped and go to the trash. Undo takes it back.
      </p>
    </div>
  );
}
