// The New race form's fields about lanes.
import { Styling } from '@jupyterlab/ui-components';
import * as React from 'react';

import type { IAgentChoice, IEntrant, IProject } from '../api/generated';
import { LaunchOptions, launchOptionsOf } from '../conversations/launch-options';
import { Checkbox, TextField, type Values } from '../ui/form';

const MOST_LANES = 99;

interface IProps {
  project: IProject;
  values: Values;
}

/** Each lane that the form asks for, with the prefix of its fields. */
function lanesOf({ agents }: IProject, values: Values): [IAgentChoice, string][] {
  return agents.flatMap(agent =>
    Array.from(
      { length: Math.min(Number(values[`lanes:${agent.name}`] ?? 0), MOST_LANES) },
      (_, index): [IAgentChoice, string] => [agent, `${agent.name}:${index + 1}:`]
    )
  );
}

export function entrantsOf(project: IProject, values: Values): IEntrant[] {
  if (values.auto) {
    return [{ agent: 'auto' }];
  }
  const entrants = lanesOf(project, values).map(([agent, prefix]) => ({
    agent: agent.name,
    model: values[`${prefix}model`]?.trim() || undefined,
    prompt: values[`${prefix}hint`]?.trim() || undefined,
    ...launchOptionsOf(values, prefix)
  }));
  if (entrants.length === 0) {
    throw new Error('The race has no lanes. Give an installed agent at least one.');
  }
  return entrants;
}

export function LaneCounts({ project, values }: IProps): React.ReactElement {
  const missing = project.agents.filter(agent => !agent.installed);
  return (
    <>
      <fieldset className="jp-orca-entrants">
        <legend>Lanes per agent</legend>
        {project.agents
          .filter(agent => agent.installed)
          .map(agent => (
            <label key={agent.name}>
              <input
                type="number"
                name={`lanes:${agent.name}`}
                min={0}
                max={MOST_LANES}
                defaultValue={values[`lanes:${agent.name}`] ?? 0}
                readOnly={!!values.auto}
              />
              <span>
                {agent.label} {agent.least_trust === 'full' && <small>needs full trust</small>}
              </span>
            </label>
          ))}
      </fieldset>
      {missing.length === project.agents.length && (
        <p className="jp-orca-problem">
          No agent is installed. Install one where Jupyter runs, such as Claude Code or Codex, and
          open this form again.
        </p>
      )}
      {missing.length > 0 && (
        <details>
          <summary>
            <small>Not installed ({missing.length})</small>
          </summary>
          <small>{missing.map(agent => agent.label).join(', ')}</small>
        </details>
      )}
    </>
  );
}

export function LaneSettings({ project, values }: IProps): React.ReactElement {
  return (
    <>
      <Checkbox values={values} name="auto" label="Choose the agents from past races instead" />
      {!values.auto &&
        lanesOf(project, values).map(([agent, prefix], index) => (
          <fieldset key={prefix} className="jp-orca-lane-settings" ref={styleIfLate}>
            <legend>
              Lane {index + 1}: {agent.label}
            </legend>
            <div className="jp-orca-columns">
              <TextField values={values} name={`${prefix}model`} label="Model" />
              <TextField values={values} name={`${prefix}hint`} label="Also tell this lane" />
            </div>
            <LaunchOptions agent={agent} values={values} prefix={prefix} />
          </fieldset>
        ))}
    </>
  );
}

/** A dialog styles only the controls that it opens with. */
function styleIfLate(node: HTMLElement | null): void {
  if (node?.isConnected) {
    Styling.styleNode(node);
  }
}
