import { PathExt } from '@jupyterlab/coreutils';
import * as React from 'react';

import type { IAutomation } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { perform } from '../commands/perform';
import { Button } from '../ui/button';
import { Action } from '../ui/command-buttons';
import { LinkNotice, Pending, useOrca } from '../ui/context';
import { confirm, showError } from '../ui/dialogs';
import { Fold } from '../ui/fold';
import { Detail } from '../ui/notes';
import { askForAutomation } from './form';
import { RunBadge, RunHistory } from './history';
import { useLive, when } from './live';

export default function Automations({ repo }: { repo: string }): React.ReactElement {
  const { engine } = useOrca();
  const load = React.useCallback(() => engine.call('automations.list', { repo }), [engine, repo]);
  const { value: automations, error } = useLive(load);
  if (!automations) {
    return <Pending error={error} />;
  }
  return (
    <div className="jp-orca-automations">
      <LinkNotice />
      <div className="jp-orca-line">
        <h2 className="jp-orca-item">Automations in {PathExt.basename(repo)}</h2>
        <Action run={[CommandIDs.showQueue, '']} label="Queue" />
        <Action run={[CommandIDs.newAutomation, repo]} label="New automation" primary />
      </div>
      {automations.length === 0 && (
        <p className="jp-orca-empty">
          An automation runs a prompt, a race or a recipe on a schedule.
        </p>
      )}
      {automations.map(automation => (
        <Card key={automation.id} automation={automation} />
      ))}
      <small>
        They run while this Jupyter server does, with or without a browser. For all other times,
        keep <code>jupyter-orca serve</code> running.
      </small>
    </div>
  );
}

function work({ kind, provider, agents, recipe, workspace, host }: IAutomation): string {
  const what = {
    prompt: `Prompt for ${provider || 'the default agent'}`,
    race: `Race of ${agents.join(', ')}`,
    recipe: `Recipe ${recipe}`
  }[kind];
  return [what, workspace && `in ${workspace}`, host && `on ${host}`].filter(Boolean).join(' ');
}

function Card({ automation }: { automation: IAutomation }): React.ReactElement {
  const { engine } = useOrca();
  const { id, name, repo, enabled, upcoming, last_run: last } = automation;
  const [unfolded, setUnfolded] = React.useState(0);
  const action = (label: string, act: () => Promise<unknown>) => (
    <Button label={label} onClick={() => act().catch(error => showError(label, error))} />
  );
  const run = async () => {
    await perform(engine, 'automations.run', { id }, { doing: `Starting ${name}…`, repo });
    setUnfolded(unfolded + 1);
  };
  const edit = async () =>
    askForAutomation(engine, await engine.call('repo.show', { repo }), automation);
  const remove = async () => {
    const effect = 'Its settings and history are deleted. The worktrees of its runs stay.';
    if (await confirm(`Remove ${name}?`, effect, 'Remove')) {
      await engine.call('automations.remove', { id });
    }
  };
  const next = upcoming.length > 0 ? `Next: ${when(upcoming[0])}` : 'No more runs are due';
  return (
    <article aria-label={name} className={enabled ? undefined : 'jp-mod-disabled'}>
      <div className="jp-orca-line">
        <h3 className="jp-orca-item">{name}</h3>
        {last && <RunBadge run={last} />}
      </div>
      <p>
        {automation.schedule} ·{' '}
        <span title={upcoming.map(when).join('\n')}>{enabled ? next : <b>Disabled</b>}</span>
      </p>
      <small>{work(automation)}</small>
      <Detail text={automation.prompt} />
      <div className="jp-orca-buttons">
        {action('Run now', run)}
        {action('Edit', edit)}
        {action(enabled ? 'Disable' : 'Enable', () =>
          engine.call('automations.edit', { id, enabled: !enabled })
        )}
        {action('Remove', remove)}
      </div>
      {last && (
        <Fold key={unfolded} className="jp-orca-past" summary="History" open={unfolded > 0}>
          <RunHistory id={id} />
        </Fold>
      )}
    </article>
  );
}
