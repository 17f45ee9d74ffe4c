import { isOpen } from '../api/fleet';
import type { IRace } from '../api/generated';
import { askForApproval } from '../commands/approval';
import { CommandIDs } from '../commands/ids';
import { perform } from '../commands/perform';
import { RACE } from '../commands/subjects';
import type { IOrca } from '../tokens';
import { announce, confirm } from '../ui/dialogs';
import { raceIcon } from '../ui/icons';
import { showCheckLog } from './check-log';

import { openWhenKnown } from './opening';
import { announceOutcome } from './outcome';

export function addRaceCommands(orca: IOrca): void {
  const { engine, actions, commands } = orca;
  const act = (verb: 'again' | 'stop' | 'discard' | 'undo', race: IRace, doing: string) =>
    perform(engine, `race.${verb}`, { race: race.id }, { doing, repo: race.repo });

  actions.addForRepository(CommandIDs.newRace, {
    label: 'New Race…',
    caption: 'Give one prompt to several agents, each in its own copy of your files',
    icon: raceIcon,
    run: async project => {
      const { askForRace } = await import('./new-race');
      if (await askForRace(engine, project)) {
        await commands.execute(CommandIDs.showPanel);
      }
    }
  });

  // A start can take a while, and each click meanwhile would pay for another race.
  const starting = new Set<string>();
  actions.add(CommandIDs.raceAgain, RACE, {
    label: 'Race Again',
    caption: 'Start another race like this one, from your current files',
    when: race => race.state !== 'running',
    run: async race => {
      if (!starting.has(race.id)) {
        starting.add(race.id);
        const started = act('again', race, 'Starting the race…');
        await openWhenKnown(orca, await started.finally(() => starting.delete(race.id)));
      }
    }
  });

  actions.add(CommandIDs.stopRace, RACE, {
    label: 'Stop Race',
    caption: 'Stop its agents and checks. Their files stay',
    when: race => race.state === 'running',
    run: race => act('stop', race, `Stopping ${race.name}…`)
  });

  actions.add(CommandIDs.discardRace, RACE, {
    label: 'Discard Race…',
    caption: 'Stop it and move its lanes to the trash',
    when: isOpen,
    run: async race => {
      const effect = 'Its agents are stopped and its lanes go to the trash. Undo brings them back.';
      if (await confirm(`Discard ${race.name}?`, effect, 'Discard')) {
        announceOutcome(race, await act('discard', race, `Discarding ${race.name}…`));
      }
    }
  });

  actions.add(CommandIDs.undoRace, RACE, {
    label: 'Undo Pick or Discard…',
    caption: 'Reverse what was landed and restore the lanes',
    when: (race, fleet) => !isOpen(race) && !fleet.isEmptied(race),
    run: async race => {
      const effect = `The change from ${race.picked} is taken out of your checkout, and the lanes come back.`;
      if (race.state === 'discarded' || (await confirm(`Undo ${race.name}?`, effect, 'Undo'))) {
        announceOutcome(race, await act('undo', race, `Undoing ${race.name}…`));
      }
    }
  });

  actions.add(CommandIDs.collectFiles, RACE, {
    label: 'Copy Ignored Files',
    caption: 'Copy what the picked lane made and git ignores, such as models, into your checkout',
    when: race => race.state === 'picked' && race.artefacts.length > 0,
    run: async ({ id, repo }) => {
      const task = { doing: 'Copying the ignored files…', repo };
      announce((await perform(engine, 'race.collect', { race: id }, task)).notes.join('\n'));
    }
  });

  actions.add(CommandIDs.showBaselineLog, RACE, {
    label: 'Show Baseline Check Log',
    caption: 'What the check printed for your unchanged files',
    when: race => race.baseline !== null,
    run: race => showCheckLog(engine, race, 'baseline')
  });

  actions.addForRepository(CommandIDs.approve, {
    label: 'Review orca.yaml…',
    caption: 'Read and approve what this repository would run',
    run: async project => {
      if ((await askForApproval(engine, project.path)) === 'needless') {
        announce(`Nothing in ${project.name} is waiting for approval.`);
      }
    }
  });
}
