import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import type { IOrca } from '../tokens';
import { confirm } from '../ui/dialogs';
import { showForm, TextField } from '../ui/form';
import { showLog } from '../ui/log';
import { PLAN, steer } from './steering';

export function addRunCommands({ engine, actions }: IOrca): void {
  actions.add(CommandIDs.startPlan, PLAN, {
    label: 'Start Plan',
    caption: 'Give its tasks to agents, or go on after a stop',
    when: ({ state }) => state === 'draft' || state === 'stopped',
    run: plan => steer(engine, plan, 'plan.start', { resume: true })
  });

  actions.add(CommandIDs.revisePlan, PLAN, {
    label: 'Revise Plan…',
    caption: 'Have the planner propose the tasks again',
    when: ({ state, planner }) => state === 'failed' || (state === 'draft' && !!planner),
    run: plan =>
      showForm({
        title: `Revise ${plan.name}`,
        accept: 'Send',
        fields: values => <TextField values={values} name="text" label="What to change" rows={4} />,
        submit: ({ text }) => steer(engine, plan, 'plan.revise', { text })
      })
  });

  actions.add(CommandIDs.integrateRun, PLAN, {
    label: 'Merge Run’s Results…',
    caption: 'Merge them in order on a branch of their own, and check each merge',
    when: ({ run, worktree, state }) => !!run && !worktree && state !== 'discarded',
    run: plan =>
      showForm({
        title: `Merge the results of ${plan.name}`,
        accept: 'Merge results',
        fields: values => (
          <TextField
            values={values}
            name="check"
            label="Check"
            placeholder="As configured"
            hint="It runs after each merge. Your files stay as they are until you have reviewed."
          />
        ),
        submit: ({ check }) => steer(engine, plan, 'plan.integrate', { check: check || undefined })
      })
  });

  actions.add(CommandIDs.showRunLog, PLAN, {
    label: 'Show Run’s Check Log',
    caption: 'The output of the latest check of the merged results',
    when: ({ worktree }) => !!worktree,
    run: async ({ id, name }) => {
      const { check } = await engine.call('plan.show', { plan: id });
      const { text } = await engine.call('plan.log', { plan: id });
      await showLog(`Check of ${name}`, text, check);
    }
  });

  actions.add(CommandIDs.stopRun, PLAN, {
    label: 'Stop Run…',
    caption: 'Stop its agents and its merging. All files stay',
    when: ({ state }) => ['planning', 'running', 'needs_you'].includes(state),
    run: async plan =>
      (await confirm(`Stop ${plan.name}?`, 'Its agents end, and all files stay.', 'Stop')) &&
      steer(engine, plan, 'plan.stop')
  });

  actions.add(CommandIDs.discardRun, PLAN, {
    label: 'Discard Run…',
    caption: 'Stop it, and move its worktrees to the trash',
    when: ({ state }) => state !== 'discarded',
    run: async plan => {
      const effect =
        'Its agents end, and its worktrees go to the trash, where you can restore them.';
      if (await confirm(`Discard ${plan.name}?`, effect, 'Discard')) {
        await steer(engine, plan, 'plan.discard');
      }
    }
  });
}
