import * as React from 'react';

import type { Args, Engine } from '../api/engine';
import type { IProject, IRace } from '../api/generated';
import { perform } from '../commands/perform';
import { HostField } from '../hosts/field';
import { TicketPreview } from '../tickets/origin';
import { DataField, GOALS, linesOf, TrustField, trustOf } from '../ui/fields';
import { Checkbox, SelectField, showForm, TextField, type Values } from '../ui/form';
import { entrantsOf, LaneCounts, LaneSettings } from './entrants';
import { MoreOptions, moreOptionsOf } from './more-options';

/** `proposal` fills in the form. The check runs in `folder`. */
export function askForRace(
  engine: Engine,
  project: IProject,
  proposal: Values = {},
  folder = project.path
): Promise<IRace | undefined> {
  const configured = defaults(project);
  return showForm({
    title: `New race in ${project.name}`,
    accept: 'Start race',
    initial: { ...configured, ...proposal },
    fields: values => (
      <RaceFields engine={engine} project={project} initial={values} folder={folder} />
    ),
    submit: values =>
      perform(
        engine,
        'race.start',
        { ...raceArgs(project, configured, values), repo: folder },
        { doing: 'Starting the race…', repo: folder }
      )
  });
}

function defaults(project: IProject): Values {
  const installed = project.agents.filter(agent => agent.installed && agent.least_trust !== 'full');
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
  const edited = (name: string) => values[name] !== initial[name];
  const metric = values.metric?.trim();
  // The configured metric goes with the configured check, so another check has to name it.
  const scoringEdited = edited('metric') || edited('goal') || (edited('check') && values.check);
  const protect = values.unprotected ? [] : linesOf(values.protect);
  return {
    ...moreOptionsOf(values),
    prompt: values.prompt ?? '',
    agents: entrantsOf(project, values),
    context: values.traceback?.trim() ? { traceback: values.traceback } : {},
    name: values.name || undefined,
    host: values.host || undefined,
    trust: trustOf(values),
    ...(edited('check') && { check: values.check }),
    ...(metric && scoringEdited && { [values.goal!]: metric }),
    ...(edited('data') && { data: linesOf(values.data) }),
    ...((values.unprotected || protect.length > 0) && { protect })
  };
}

function RaceFields(props: {
  engine: Engine;
  project: IProject;
  initial: Values;
  folder: string;
}): React.ReactElement {
  const { engine, project, initial, folder } = props;
  // Each lane has its settings, so the fields follow what is typed.
  const [values, setValues] = React.useState(initial);
  const follow = ({ currentTarget }: React.FormEvent) =>
    setValues(Object.fromEntries(new FormData(currentTarget.closest('form')!)) as Values);
  const [unfolded, setUnfolded] = React.useState(!!initial.unfolded);
  const place = folder === project.path ? 'the repository’s root' : 'the notebook’s folder';
  return (
    <div className="jp-orca-race-fields" onChange={follow}>
      <TextField
        values={values}
        name="prompt"
        label="Prompt"
        placeholder="What should the agents do? Or paste a ticket’s link."
        rows={initial.prompt?.includes('\n') ? 5 : 3}
      />
      <TicketPreview engine={engine} repo={folder} text={values.prompt} />
      {initial.traceback !== undefined && (
        <TextField
          values={values}
          name="traceback"
          label="Traceback"
          hint="Agents get this too. Take out what they shouldn’t see."
          rows={4}
        />
      )}
      <LaneCounts project={project} values={values} />
      <TextField
        values={values}
        name="check"
        label="Check"
        hint={`A notebook, or a shell command run in ${place}. Its last line may be JSON: {"rmse": 0.42}.`}
      />
      <div className="jp-orca-columns">
        <TextField
          values={values}
          name="metric"
          label="Metric"
          placeholder={
            (values.check === project.check && (project.minimize ?? project.maximize)) ||
            'None: pass or fail'
          }
        />
        <SelectField values={values} name="goal" label="Direction" options={GOALS} />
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
        <HostField fleet={engine.fleet} values={values} />
      </div>
      <details
        className="jp-orca-more"
        open={unfolded}
        onToggle={event => setUnfolded(event.currentTarget.open)}
      >
        <summary>More options</summary>
        <input type="hidden" name="unfolded" value={unfolded ? 'on' : ''} />
        <div>
          <MoreOptions values={values} />
          <LaneSettings project={project} values={values} />
        </div>
      </details>
    </div>
  );
}
