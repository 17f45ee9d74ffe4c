import * as React from 'react';

import { isOpen } from '../api/fleet';
import { CommandIDs } from '../commands/ids';
import { perform } from '../commands/perform';
import { RACE } from '../commands/subjects';
import type { IOrca } from '../tokens';
import { SelectField, showForm, TextField } from '../ui/form';
import { announceNotes } from './outcome';

export function addRoundCommands({ engine, actions }: IOrca): void {
  actions.add(CommandIDs.refineRace, RACE, {
    label: 'Refine Race…',
    caption: 'Send each lane its own score and your note',
    when: isOpen,
    run: race =>
      showForm({
        title: `Refine ${race.name}`,
        accept: 'Send',
        fields: values => (
          <TextField
            values={values}
            name="text"
            label="Your note"
            hint="Each lane of the latest round gets it with its own score, and is scored again."
            rows={5}
          />
        ),
        submit: async ({ text }) => {
          const task = { doing: 'Sending to the lanes…', repo: race.repo };
          announceNotes(race, await perform(engine, 'race.refine', { race: race.id, text }, task));
        }
      })
  });

  actions.add(CommandIDs.nextRound, RACE, {
    label: 'Start Next Round…',
    caption: 'Start new lanes from the best one’s files',
    when: race => race.state === 'finished',
    run: race =>
      showForm({
        title: `Round ${race.round + 1} of ${race.name}`,
        accept: 'Start round',
        initial: { lane: race.best ?? undefined },
        fields: values => (
          <>
            <TextField
              values={values}
              name="text"
              label="Your note"
              hint="It is added to the prompt. The latest round’s agents each get a new lane."
              rows={4}
            />
            <SelectField
              values={values}
              name="lane"
              label="Start from"
              options={race.lanes.map(({ name }) => [
                name,
                name === race.best ? `${name} (best)` : name
              ])}
            />
          </>
        ),
        submit: async ({ text, lane }) => {
          const args = { race: race.id, text, lane };
          const task = { doing: 'Starting the round…', repo: race.repo };
          announceNotes(race, await perform(engine, 'race.next_round', args, task));
        }
      })
  });
}
