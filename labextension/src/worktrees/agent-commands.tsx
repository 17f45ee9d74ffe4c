import * as React from 'react';

import { type Fleet, groupBy } from '../api/fleet';
import type { IAgent, IProject } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { perform } from '../commands/perform';
import { AGENT, WORKTREE } from '../commands/subjects';
import { LaunchOptions, launchOptionsOf } from '../conversations/launch-options';
import { followUp, taskOf } from '../dashboard/steering';
import type { IOrca } from '../tokens';
import { askForFollowUp, TrustField, trustOf } from '../ui/fields';
import { Field, showForm, TextField, type Values } from '../ui/form';

const GROUPS = ['Installed', 'Not installed'];

/** A lane's agent is steered through its race, which has to score it again. */
function worksAlone(agent: IAgent, fleet: Fleet): boolean {
  return fleet.isReady(agent.worktree) && !fleet.lanes.has(agent.worktree);
}

export function addAgentCommands({ engine, actions }: IOrca): void {
  const task = (agent: IAgent, verb: string) => taskOf(engine, agent, verb);

  actions.add(CommandIDs.runAgent, WORKTREE, {
    label: 'Run Agent…',
    caption: 'Start an agent in this worktree',
    when: worktree => !worktree.race && worktree.state === 'ready',
    run: async ({ id, name, repo }) => {
      const [project, ticket] = await Promise.all([
        engine.call('repo.show', { repo }),
        engine.call('ticket.prompt', { worktree: id })
      ]);
      await showForm({
        title: `Run an agent in ${name}`,
        accept: 'Run',
        initial: { agent: project.default_agent, prompt: ticket.text },
        fields: values => <AgentFields project={project} values={values} />,
        submit: values =>
          perform(
            engine,
            'agent.run',
            {
              repo,
              worktree: id,
              agent: values.agent,
              // Left out, it would be the ticket's after all.
              prompt: ticket.text ? values.prompt : values.prompt || undefined,
              model: values.model || undefined,
              trust: trustOf(values),
              ...launchOptionsOf(values)
            },
            { doing: `Starting ${values.agent}…`, repo }
          )
      });
    }
  });

  actions.add(CommandIDs.promptAgent, AGENT, {
    label: 'Send Follow-up to Agent…',
    caption: 'Give it another prompt',
    when: worksAlone,
    run: agent => askForFollowUp(agent.name, text => followUp(engine, agent, text))
  });

  actions.add(CommandIDs.resumeAgent, AGENT, {
    label: 'Resume Agent',
    caption: 'Start it again in the same conversation, to finish what was cut short',
    when: (agent, fleet) => (agent.can_resume || agent.stalled) && fleet.isReady(agent.worktree),
    run: agent => {
      const resume = (prompt?: string) =>
        perform(engine, 'agent.resume', { id: agent.id, prompt }, task(agent, 'Resuming'));
      return agent.can_resume
        ? resume()
        : showForm({
            title: `Start ${agent.name} again?`,
            accept: 'Start again',
            fields: values => (
              <TextField
                values={values}
                name="prompt"
                label="Prompt"
                hint="It has no conversation to resume. Its process is ended, and its files stay."
                rows={4}
              />
            ),
            submit: ({ prompt }) => resume(prompt)
          });
    }
  });

  actions.add(CommandIDs.interruptAgent, AGENT, {
    label: 'Interrupt Agent',
    caption: 'End its turn. It stays ready for another prompt',
    when: agent => agent.running && agent.status === 'working',
    run: agent => perform(engine, 'agent.interrupt', { id: agent.id }, task(agent, 'Interrupting'))
  });

  actions.add(CommandIDs.stopAgent, AGENT, {
    label: 'Stop Agent',
    caption: 'End it and every process it started. Its files stay',
    when: (agent, fleet) =>
      worksAlone(agent, fleet) && agent.exit_code === null && agent.status !== 'stopped',
    run: agent => perform(engine, 'agent.stop', { id: agent.id }, task(agent, 'Stopping'))
  });
}

function AgentFields(props: { project: IProject; values: Values }): React.ReactElement {
  const { project, values } = props;
  const [name, setName] = React.useState(values.agent);
  const chosen = project.agents.find(agent => agent.name === name);
  const groups = groupBy(project.agents, agent => (agent.installed ? GROUPS[0] : GROUPS[1]));
  return (
    <>
      <TextField values={values} name="prompt" label="Prompt" rows={values.prompt ? 9 : 4} />
      <div className="jp-orca-columns">
        <Field label="Agent">
          <select name="agent" defaultValue={name} onChange={event => setName(event.target.value)}>
            {GROUPS.filter(group => groups.has(group)).map(group => (
              <optgroup key={group} label={group}>
                {groups.get(group)!.map(agent => (
                  <option key={agent.name} value={agent.name}>
                    {agent.installed ? agent.label : `${agent.label} (not installed)`}
                  </option>
                ))}
              </optgroup>
            ))}
          </select>
        </Field>
        <TextField values={values} name="model" label="Model" placeholder="The agent’s default" />
      </div>
      <LaunchOptions agent={chosen} values={values} />
      <TrustField values={values} />
      {chosen && chosen.least_trust !== 'suggest' && (
        <small>
          {chosen.label} can’t be held to less than {chosen.least_trust} trust.
        </small>
      )}
    </>
  );
}
