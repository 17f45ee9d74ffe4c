import * as React from 'react';

import type { Fleet } from '../api/fleet';
import type { IAgent } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { AGENT } from '../commands/subjects';
import type { IOrca } from '../tokens';
import { showForm } from '../ui/form';
import { visibleLines } from '../ui/unseen';
import { canDismiss, columnsOf, isListed, titleOf } from './attention';
import type { Response } from './question';
import { answer } from './steering';

export function addAttentionCommands({ engine, actions }: IOrca): void {
  // The palette names only the agent, so the question is shown before it is answered.
  const respond = (agent: IAgent, verb: string, response: Response) =>
    showForm({
      title: `${verb} this for ${titleOf(agent, engine.fleet)}?`,
      accept: verb,
      destructive: true,
      fields: () => <p className="jp-orca-message">{visibleLines(agent.question!.text)}</p>,
      submit: () => answer(engine, agent, agent.question!.id, response)
    });

  actions.add(CommandIDs.approveAgent, AGENT, {
    label: 'Approve Agent’s Request…',
    caption: 'Allow what it asks for, this once',
    when: ({ question }) => !!question?.answerable && question.kind === 'permission',
    run: agent => respond(agent, 'Approve', { approve: true })
  });

  actions.add(CommandIDs.denyAgent, AGENT, {
    label: 'Deny Agent’s Request…',
    caption: 'Refuse what it asks for',
    when: ({ question }) => !!question?.answerable,
    run: agent => respond(agent, 'Deny', { deny: true })
  });

  actions.add(CommandIDs.markAgentRead, AGENT, {
    label: 'Mark Agent as Read',
    caption: 'Take away its unread mark',
    when: (agent, fleet) => agent.unread && isListed(agent, fleet),
    run: ({ id }) => engine.call('agent.seen', { id })
  });

  actions.add(CommandIDs.markAgentUnread, AGENT, {
    label: 'Mark Agent as Unread',
    caption: 'Come back to it later',
    when: (agent, fleet) => !agent.unread && isListed(agent, fleet),
    run: ({ id }) => engine.call('agent.seen', { id, unread: true })
  });

  actions.register(CommandIDs.markAllRead, {
    label: 'Mark All Agents as Read',
    caption: 'Those that failed stay until you dismiss them',
    isEnabled: () => unread(engine.fleet).length > 0,
    run: () => Promise.all(unread(engine.fleet).map(({ id }) => engine.call('agent.seen', { id })))
  });
}

function unread(fleet: Fleet): IAgent[] {
  return Object.values(columnsOf(fleet))
    .flat()
    .filter(agent => agent.unread && !canDismiss(agent));
}
