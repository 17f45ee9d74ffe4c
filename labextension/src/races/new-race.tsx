import * as React from 'react';

import type { Args, Engine } from '../api/engine';
import type { IProject, IRace } from '../api/generated';
import { perform } from '../commands/perform';
import { DataField, linesOf, TrustField, trustOf } from '../ui/fields';
import { Checkbox, Field, showForm, TextField, type Values } from '../ui/form';

export function askForRace(engine: Engine, project: IProject): Promise<IRace | undefined> {
  const initial = defaults(project);
  return showForm({
    title: `New race in ${project.name}`,
    accept: 'Start race',
    initial,
    fields: values => <RaceFields project={project} values={values} />,
    submit: values =>
      perform(engine, 'race.start', raceArgs(project, initial, values), {
        doing: 'Starting the race…',
        repo: project.path
      })
  });
}

function defaults(project: IProject): Values {
  const installed = project.agents.filter(agent => agent.installed);
  const first = installed.find(agent => agent.name === project.default_agent) ?? installed.at(0);
  return {
    ...(first && { [`lanes:${first.name}`]: '1' }),
    check: project.check ?? '',
    metric: project.minimize ?? project.maximize ?? '',
    goal: project.maximize ? 'maximize' : 'minimize',
    data: project.data.join('\n')
  };
}

/** A default that was kept is left out: sent back, it would pass as the user's own, unapproved. */
function raceArgs(project: IProject, initial: Values, values: Values): Args<'race.start'> {
  const agents = project.agents.flatMap(({ name }) =>
    Array.from({ length: Number(values[`lanes:${name}`] ?? 0) }, () => name)
  );
  if (agents.length === 0) {
    throw new Error('The race has no lanes. Give an installed agent at least one.');
  }
  const edited = (name: string) => values[name] !== initial[name];
  const metric = values.metric?.trim();
  // The configured metric goes with the configured check, so another check has to name it.
  const scoringEdited = edited('metric') || edited('goal') || (edited('check') && values.check);
  const protect = values.unprotected ? [] : linesOf(values.protect);
  return {
    repo: project.path,
    prompt: values.prompt ?? '',
    agents,
    name: values.name || undefined,
    trust: trustOf(values),
    ...(edited('check') && { check: values.check }),
    ...(metric && scoringEdited && { [values.goal!]: metric }),
    ...(edited('data') && { data: linesOf(values.data) }),
    ...((values.unprotected || protect.length > 0) && { protect })
  };
}

function RaceFields(props: { project: IProject; values: Values }): React.ReactElement {
  const { project, values } = props;
  return (
    <>
      <TextField
        values={values}
        name="prompt"
        label="Prompt"
        placeholder="What should the agents do?"
        rows={3}
      />
      <fieldset className="jp-orca-entrants">
        <legend>Lanes per agent</legend>
        {project.agents.map(agent => (
          <label key={agent.name}>
            <input
              type="number"
              name={`lanes:${agent.name}`}
              min={0}
              max={99}
              defaultValue={values[`lanes:${agent.name}`] ?? 0}
              disabled={!agent.installed}
            />
            <span>
              {agent.label} {!agent.installed && <small>not installed</small>}
            </span>
          </label>
        ))}
      </fieldset>
      <TextField
        values={values}
        name="check"
        label="Check"
        hint='A shell command, run in the repository’s root. Its last line may be JSON: {"rmse": 0.42}.'
      />
      <div className="jp-orca-columns">
        <TextField
          values={values}
          name="metric"
          label="Metric"
          placeholder={project.minimize ?? project.maximize ?? 'None: pass or fail'}
        />
        <Field label="Direction">
          <select name="goal" defaultValue={values.goal}>
            <option value="minimize">Lower is better</option>
            <option value="maximize">Higher is better</option>
          </select>
        </Field>
        <DataField values={values} />
        <div>
          <TextField
            values={values}
            name="protect"
            label="Protected files"
            placeholder="Those that the check names"
            rows={2}
          />
          <Checkbox values={values} name="unprotected" label="Let lanes change what checks them" />
        </div>
        <TrustField values={values} />
        <TextField values={values} name="name" label="Name" placeholder="From the prompt" />
      </div>
    </>
  );
}
