import * as React from 'react';

import type { Fleet } from '../api/fleet';
import type { IAgent, IAgentChoice } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { perform } from '../commands/perform';
import { AGENT } from '../commands/subjects';
import { taskOf } from '../dashboard/steering';
import type { IOrca } from '../tokens';
import { announce, confirm } from '../ui/dialogs';
import { SelectField, showForm, TextField, type Values } from '../ui/form';
import { LaunchOptions, launchOptionsOf, USUAL } from './launch-options';

/** An agent that a lane has been handed on from is only history. */
function canMove(agent: IAgent, fleet: Fleet): boolean {
  const lane = fleet.lanes.get(agent.worktree)?.lane;
  const started = agent.status !== 'starting' && agent.status !== 'queued';
  return fleet.isReady(agent.worktree) && started && (!lane || lane.agent === agent.id);
}

export function addMoveCommands(orca: IOrca): void {
  const { engine, actions, commands, tabs } = orca;
  const choicesFor = async (agent: IAgent) =>
    (await engine.call('repo.show', { repo: taskOf(engine, agent, '').repo })).agents;

  actions.add(CommandIDs.handOff, AGENT, {
    label: 'Hand Off to Another Agent…',
    caption: 'Stop it, and give its task, conversation and changes to another agent',
    when: canMove,
    run: async agent => {
      const choices = (await choicesFor(agent)).filter(choice => choice.installed);
      const other = choices.find(choice => choice.name !== agent.name);
      const successor = await showForm({
        title: `Hand off ${agent.name}’s work in ${engine.fleet.fullName(agent.worktree)}`,
        accept: 'Hand off',
        initial: { agent: other?.name ?? agent.name },
        fields: values => <HandOffFields from={agent} choices={choices} values={values} />,
        submit: values =>
          perform(
            engine,
            'agent.handoff',
            {
              id: agent.id,
              agent: values.agent ?? '',
              prompt: values.prompt || undefined,
              model: values.model || undefined,
              ...launchOptionsOf(values)
            },
            taskOf(engine, agent, 'Handing off from')
          )
      });
      if (successor?.status === 'failed') {
        announce(successor.detail, 'warning');
      } else if (successor && tabs.find('conversation', agent.id)) {
        tabs.open('conversation', successor.id);
      } else if (successor) {
        announce(`${successor.name} has taken over from ${agent.name}.`);
      }
    }
  });

  actions.add(CommandIDs.swapAccount, AGENT, {
    label: 'Swap Agent’s Account…',
    caption: 'Carry on its conversation with another of your accounts',
    when: canMove,
    run: async agent => {
      const accounts = (await choicesFor(agent)).find(it => it.name === agent.name)?.accounts;
      if (!accounts) {
        throw new Error(`${agent.name} can’t have accounts. Hand its work off instead.`);
      }
      const others = [...accounts, USUAL].filter(name => name !== (agent.account ?? USUAL));
      if (others.length === 0) {
        if (
          await confirm('No other account', `${agent.name} has only your usual login.`, 'Add one')
        ) {
          await commands.execute(CommandIDs.showAccounts);
        }
        return;
      }
      await showForm({
        title: `Swap the account of ${agent.name}`,
        accept: 'Swap',
        fields: values => (
          <SelectField
            values={values}
            name="account"
            label="Account"
            options={others.map(name => [name, name === USUAL ? 'Your usual login' : name])}
            hint="The agent is started again there, and finishes what was cut short."
          />
        ),
        submit: ({ account = USUAL }) =>
          perform(
            engine,
            'account.swap',
            { id: agent.id, account },
            taskOf(engine, agent, 'Moving')
          )
      });
    }
  });
}

function HandOffFields(props: {
  from: IAgent;
  choices: IAgentChoice[];
  values: Values;
}): React.ReactElement {
  const { from, choices, values } = props;
  const [name, setName] = React.useState(values.agent);
  return (
    <>
      <p>
        This stops {from.name}. The next agent gets the task, the conversation and the changes so
        far, and no more trust than {from.name} had.
      </p>
      <div className="jp-orca-columns">
        <SelectField
          values={values}
          name="agent"
          label="Agent"
          options={choices.map(choice => [choice.name, choice.label])}
          onChange={setName}
        />
        <TextField values={values} name="model" label="Model" placeholder="The agent’s default" />
      </div>
      <LaunchOptions agent={choices.find(choice => choice.name === name)} values={values} />
      <TextField values={values} name="prompt" label="Anything to add" rows={3} />
    </>
  );
}
