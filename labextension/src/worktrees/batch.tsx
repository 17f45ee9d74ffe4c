import * as React from 'react';

import type { Args, Engine } from '../api/engine';
import type { IOutcome, IWorktree } from '../api/generated';
import { perform } from '../commands/perform';
import { MergeFields, mergeOptions } from '../conflicts/merge-fields';
import { leftOutOfLanding } from '../diff/choices';
import { Chip } from '../ui/badge';
import { announce, confirm, showMessage } from '../ui/dialogs';
import { showForm } from '../ui/form';
import { PUTTING_AWAY } from './trash-commands';

export type BatchAction = Args<'worktree.batch'>['action'];

/** Do one thing to several worktrees of a repository, in this order. Returns those it worked for. */
export async function runBatch(
  engine: Engine,
  action: BatchAction,
  worktrees: IWorktree[]
): Promise<string[]> {
  const { repo } = worktrees[0];
  const subject = worktrees.length === 1 ? worktrees[0].name : `${worktrees.length} worktrees`;
  const names = <p className="jp-orca-message">{worktrees.map(({ name }) => name).join(', ')}</p>;
  const run = (options = {}) =>
    perform(
      engine,
      'worktree.batch',
      { action, repo, worktrees: worktrees.map(({ id }) => id), ...options },
      { doing: `Working on ${subject}…`, repo }
    );

  let outcomes: IOutcome[] | undefined;
  if (action === 'merge') {
    outcomes = await showForm({
      title: `Merge ${subject}, in this order?`,
      accept: 'Merge',
      destructive: true,
      fields: values => (
        <>
          {names}
          <MergeFields values={values} target="The branch that each started from" />
        </>
      ),
      submit: async values => {
        for (const { id, name } of worktrees) {
          if ((await leftOutOfLanding(engine, id)).length > 0) {
            throw new Error(`You left changes out in the diff of ${name}. Merge it by itself.`);
          }
        }
        return run(mergeOptions(values));
      }
    });
  } else if (action === 'remove' || action === 'archive') {
    const { verb, effect } = PUTTING_AWAY[action];
    const body = (
      <div>
        {names}
        <p>{effect}</p>
      </div>
    );
    outcomes = (await confirm(`${verb} ${subject}?`, body, verb)) ? await run() : undefined;
  } else {
    outcomes = await run();
  }
  if (outcomes?.some(({ ok }) => !ok)) {
    void showMessage('Not all of them worked', <Outcomes of={outcomes} />);
  } else if (outcomes && !action.endsWith('pin')) {
    announce(outcomes.map(({ name, message }) => `${name}: ${message}`).join('\n'));
  }
  return (outcomes ?? []).filter(({ ok }) => ok).map(({ id }) => id);
}

function Outcomes({ of }: { of: IOutcome[] }): React.ReactElement {
  return (
    <table className="jp-orca jp-orca-table jp-mod-dialog">
      <tbody>
        {of.map(({ name, ok, message }, index) => (
          <tr key={index}>
            <th>{name}</th>
            <td>
              <Chip look={ok ? ['Done', '✓', 'done'] : ['Not done', '✕', 'failed']} />
            </td>
            <td className="jp-mod-prose">{message}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
