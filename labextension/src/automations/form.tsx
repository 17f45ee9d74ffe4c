import * as React from 'react';

import type { Engine } from '../api/engine';
import type { IAutomation, IProject, IRecipe } from '../api/generated';
import { perform } from '../commands/perform';
import { DataField, GOALS, TrustField } from '../ui/fields';
import { Checkbox, type Option, SelectField, showForm, TextField, type Values } from '../ui/form';
import { argumentsOf, INPUT, newValues, PRESETS, valuesOf } from './arguments';

const KINDS = { prompt: 'A prompt', race: 'A race', recipe: 'A recipe' };
const DAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];

/** Make a new automation, or change one. */
export async function askForAutomation(
  engine: Engine,
  project: IProject,
  old?: IAutomation
): Promise<IAutomation | undefined> {
  const repo = project.path;
  const recipes = await engine.call('recipe.list', { repo });
  const initial = old ? valuesOf(old) : newValues();
  const task = { doing: 'Saving the automation…', repo };
  return showForm({
    title: old ? `Edit ${old.name}` : `New automation in ${project.name}`,
    accept: old ? 'Save' : 'Create',
    initial,
    fields: values => <Fields {...{ engine, project, recipes }} initial={values} />,
    submit: values => {
      const args = argumentsOf(values, initial);
      return old
        ? perform(engine, 'automations.edit', { ...args, id: old.id }, task)
        : perform(engine, 'automations.create', { ...args, repo }, task);
    }
  });
}

/** What was chosen earlier must not turn into something else because it is no longer offered. */
function Choice(props: { values: Values; name: string; label: string; of: Option[] }) {
  const value = props.values[props.name] ?? '';
  const offered = props.of.some(option => [option].flat()[0] === value);
  const [extra] = React.useState(value && !offered ? [value] : []);
  return <SelectField {...props} options={[...props.of, ...extra]} />;
}

/** Hidden and not removed: the fields keep what was typed, and the dialog's styling. */
function Only(props: React.PropsWithChildren<{ when: unknown }>) {
  return <div className={props.when ? 'jp-orca-shown' : 'jp-orca-unshown'}>{props.children}</div>;
}

function Fields(props: { engine: Engine; project: IProject; recipes: IRecipe[]; initial: Values }) {
  const { engine, project, recipes } = props;
  const [values, setValues] = React.useState(props.initial);
  const follow = ({ currentTarget }: React.FormEvent) =>
    setValues(Object.fromEntries(new FormData(currentTarget.closest('form')!)) as Values);
  const text = (name: string, label: string, more: object = {}) => (
    <TextField values={values} name={name} label={label} {...more} />
  );
  const choice = (name: string, label: string, of: Option[]) => (
    <Choice values={values} name={name} label={label} of={of} />
  );
  const { kind, preset } = values;
  const inWorkspace = kind === 'prompt' && values.workspace;
  const agents = project.agents.filter(agent => agent.installed).map(agent => agent.name);
  const recipe = recipes.find(({ name }) => name === (values.recipe || recipes.at(0)?.name));
  // A recipe that was given as a file isn't listed.
  const given = Object.keys(props.initial)
    .filter(name => name.startsWith(INPUT))
    .map(name => ({ name: name.slice(INPUT.length), description: '', default: null }));
  const worktrees = engine.fleet.ordinary(project.path).filter(({ state }) => state === 'ready');
  const hosts = [...engine.fleet.hosts.values()].map(({ name }) => name);
  return (
    <div className="jp-orca-race-fields" onChange={follow}>
      <div className="jp-orca-columns">
        {text('name', 'Name', { placeholder: 'Nightly data check' })}
        {choice('kind', 'Runs', Object.entries(KINDS))}
      </div>
      <Only when={kind !== 'recipe'}>{text('prompt', 'Prompt', { rows: 3 })}</Only>
      <Only when={kind === 'recipe'}>
        {choice(
          'recipe',
          'Recipe',
          recipes.map(({ name }) => name)
        )}
        {(recipe?.inputs ?? given).map(input => (
          <TextField
            key={input.name}
            values={values}
            name={INPUT + input.name}
            label={input.name}
            hint={input.description}
            placeholder={input.default ?? undefined}
          />
        ))}
      </Only>
      <div className="jp-orca-columns">
        <Only when={kind === 'prompt'}>
          {choice('provider', 'Agent', [['', `Default (${project.default_agent})`], ...agents])}
          {choice('workspace', 'Works in', [
            ['', 'A new worktree each time'],
            ...worktrees.map(({ name }) => name)
          ])}
        </Only>
        <Only when={kind !== 'prompt'}>
          {text('agents', 'Agents', { rows: 2, hint: `One a line: ${agents.join(', ')}` })}
          {text('check', 'Check', { placeholder: project.check ?? 'None' })}
        </Only>
        <Only when={kind === 'race'}>
          {text('metric', 'Metric', { placeholder: 'As configured' })}
          {choice('goal', 'Direction', GOALS)}
        </Only>
        {choice('preset', 'When', [...Object.entries(PRESETS), ['', 'Cron line or RRULE']])}
        <Only when={preset === 'weekly'}>{choice('day', 'Day', DAYS)}</Only>
        <Only when={preset && preset !== 'hourly'}>{text('time', 'Time')}</Only>
        <Only when={preset === 'hourly'}>{text('minute', 'Minute', { placeholder: '00' })}</Only>
        <Only when={!preset}>{text('trigger', 'Schedule', { placeholder: '30 6 * * 1-5' })}</Only>
        {text('timezone', 'Time zone', { suggestions: timeZones() })}
        <TrustField values={values} />
      </div>
      {text('precheck', 'Precheck', {
        hint: 'A shell command. Unless it exits with 0, a scheduled run is skipped.'
      })}
      <details className="jp-orca-more">
        <summary>More options</summary>
        <div>
          <div className="jp-orca-columns">
            {text('grace', 'Catch up within (minutes)', { placeholder: '720' })}
            {text('precheck_timeout', 'Precheck’s time limit (seconds)', { placeholder: '60' })}
            <Only when={!inWorkspace}>
              {text('max_backlog', 'Results that may wait', {
                placeholder: '30',
                hint: 'Runs are skipped while so many still have worktrees.'
              })}
            </Only>
            <Only when={kind === 'prompt'}>{text('model', 'Model')}</Only>
            <Only when={kind === 'prompt' && !inWorkspace}>
              {text('base_branch', 'Start from', { suggestions: project.branches })}
            </Only>
            <Only when={kind !== 'prompt'}>{text('protect', 'Protected files', { rows: 2 })}</Only>
            <Only when={!inWorkspace}>
              {choice('host', 'Host', [['', 'This machine'], ...hosts])}
            </Only>
            <Only when={kind !== 'recipe' && !inWorkspace}>
              <DataField values={values} />
            </Only>
            <Only when={kind !== 'recipe'}>
              {text('allow', 'Commands allowed unasked', { rows: 2, hint: 'One a line.' })}
            </Only>
          </div>
          <Only when={kind !== 'recipe'}>
            <Checkbox values={values} name="network" label="Let agents use the network unasked" />
          </Only>
          <Only when={inWorkspace}>
            <Checkbox values={values} name="reuse_session" label="Go on in the last conversation" />
          </Only>
        </div>
      </details>
    </div>
  );
}

function timeZones(): string[] {
  return (Intl as unknown as { supportedValuesOf(key: string): string[] }).supportedValuesOf(
    'timeZone'
  );
}
