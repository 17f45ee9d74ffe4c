import { getSpecs } from '@jupyterlab/services/lib/kernelspec/restapi';
import * as React from 'react';

import type { IWhereabouts } from '../api/engine';
import type { IProject } from '../api/generated';
import { Button } from '../ui/button';
import { Pending, useLoaded, useOrca, useView } from '../ui/context';
import { Page, useAttempt } from './parts';

/** No notebook is open here, so the form says whose Python a race gets. */
export const whereabouts: IWhereabouts = { cwd: '' };
const LANES = [0, 1, 2, 3, 4];

/** The kernel is for this call only: a later follow-up must not get it. */
function withKernel<T>(name: string, call: () => Promise<T>): Promise<T> {
  whereabouts.kernel = name;
  return call().finally(() => delete whereabouts.kernel);
}

export function NewRacePage(): React.ReactElement {
  const { engine } = useOrca();
  const repositories = [...useView().fleet.repositories.values()];
  const [repo, setRepo] = React.useState(repositories.at(0)?.path);
  const load = React.useCallback(() => engine.call('repo.show', { repo }), [engine, repo]);
  const { value, error } = useLoaded(load, 0);
  return (
    <Page title="New race">
      {repositories.length > 1 && (
        <label>
          Repository
          <select value={repo} onChange={event => setRepo(event.target.value)}>
            {repositories.map(({ path, name }) => (
              <option key={path} value={path}>
                {name}
              </option>
            ))}
          </select>
        </label>
      )}
      {value ? <Form key={value.path} project={value} /> : <Pending error={error} />}
    </Page>
  );
}

function Form({ project }: { project: IProject }): React.ReactElement {
  const { engine } = useOrca();
  const form = React.useRef<HTMLFormElement>(null);
  const { busy, problem, attempt } = useAttempt();
  const loadKernels = React.useCallback(() => getSpecs(engine.settings), [engine]);
  const kernels = useLoaded(loadKernels, 0).value;
  const pythons = Object.values(kernels?.kernelspecs ?? {}).filter(it => it?.language === 'python');
  const agents = project.agents.filter(agent => agent.installed);

  const start = async () => {
    const values = Object.fromEntries(new FormData(form.current!)) as Record<string, string>;
    const [check, metric] = [values.check.trim(), values.metric.trim()];
    const args = {
      repo: project.path,
      prompt: values.prompt,
      agents: agents.flatMap(({ name }) => Array<string>(Number(values[`of ${name}`])).fill(name)),
      // Sent back to the engine, the repository's check would pass for the user's own.
      ...(check !== (project.check?.trim() ?? '') && { check }),
      ...(metric && { [values.goal]: metric })
    };
    if (args.agents.length === 0) {
      throw new Error('Give at least one agent a lane.');
    }
    const race = await withKernel(values.kernel, () => engine.call('race.start', args));
    location.replace(`#race/${race.id}`);
  };
  const code = { autoCapitalize: 'off', autoCorrect: 'off', spellCheck: false };
  return (
    <form ref={form} onSubmit={event => event.preventDefault()}>
      <label>
        Prompt
        <textarea name="prompt" rows={5} />
      </label>
      <fieldset>
        <legend>Lanes</legend>
        {agents.length === 0 && <p>No agent is installed on the server.</p>}
        {agents.map(({ name, label }) => (
          <label key={name} className="jp-orca-line">
            <span className="jp-orca-item">{label}</span>
            <select name={`of ${name}`} defaultValue={name === project.default_agent ? 1 : 0}>
              {LANES.map(count => (
                <option key={count}>{count}</option>
              ))}
            </select>
          </label>
        ))}
      </fieldset>
      <label>
        Check
        <input name="check" defaultValue={project.check ?? ''} {...code} />
      </label>
      <div className="jp-orca-line">
        <select
          name="goal"
          aria-label="Goal"
          defaultValue={project.maximize ? 'maximize' : undefined}
        >
          <option value="minimize">Minimize</option>
          <option value="maximize">Maximize</option>
        </select>
        <input
          name="metric"
          aria-label="Metric"
          placeholder="Metric"
          defaultValue={project.minimize ?? project.maximize ?? ''}
          {...code}
        />
      </div>
      {pythons.length > 0 && (
        <label>
          Python environment
          <select name="kernel" defaultValue={kernels?.default}>
            {pythons.map(spec => (
              <option key={spec?.name} value={spec?.name}>
                {spec?.display_name}
              </option>
            ))}
          </select>
        </label>
      )}
      {problem}
      {busy && <p role="status">Making the lanes…</p>}
      <Button label="Start race" primary waiting={busy} onClick={() => attempt(start)} />
    </form>
  );
}
