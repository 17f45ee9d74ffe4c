import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import type { MainAreaWidget } from '@jupyterlab/apputils';
import type { ITerminal } from '@jupyterlab/terminal';
import {
  type LabIcon,
  listIcon,
  searchIcon,
  spreadsheetIcon,
  userIcon
} from '@jupyterlab/ui-components';
import * as React from 'react';

import type { IConversation } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { AGENT } from '../commands/subjects';
import { IOrca } from '../tokens';
import { viewTab } from '../ui/view-tab';

const AccountsView = React.lazy(() => import('./accounts'));
const ConversationView = React.lazy(() => import('./view'));
const Finder = React.lazy(() => import('./finder'));
const UsageView = React.lazy(() => import('./usage'));

const NEW_TERMINAL = 'terminal:create-new';
/** In pixels. Half of a narrower terminal is too little for an agent's own screen. */
const ROOM_FOR_BOTH = 900;

export const conversationsPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:conversations',
  description: "Shows agents' conversations, accounts and usage.",
  autoStart: true,
  requires: [IOrca],
  activate: (_app, orca: IOrca) => {
    const { actions, commands, tabs } = orca;

    const record = (id: string, label: string, icon: LabIcon, view: React.ReactElement) =>
      viewTab(orca, { id, icon, label, layout: 'record' }, view);

    const open: ReturnType<typeof tabs.register> = tabs.register('conversation', id => {
      const name = ({ agent, worktree_name }: IConversation) => {
        tab.title.label = `${worktree_name.split('/').pop()}: conversation`;
        tab.title.caption = `${agent} in ${worktree_name}`;
      };
      const view = <ConversationView id={id} open={open} onNamed={name} />;
      const tab = record(id, 'Conversation', listIcon, view);
      return tab;
    });

    actions.add(CommandIDs.openConversation, AGENT, {
      label: 'Open Agent’s Conversation',
      caption: 'Read its prompts, replies and tool calls, and reply',
      when: () => true,
      run: ({ id }) => {
        const beside = tabs.find('terminal', id);
        open(id, {
          beside,
          side: (beside?.node.clientWidth ?? 0) < ROOM_FOR_BOTH ? 'bottom' : 'right'
        });
      }
    });

    // A login belongs to no worktree, so it runs in an ordinary terminal.
    const runInTerminal = async (line: string) => {
      if (!commands.hasCommand(NEW_TERMINAL)) {
        throw new Error(`This server has no terminals. Run this in one of your own:\n\n${line}`);
      }
      const { content } = (await commands.execute(
        NEW_TERMINAL
      )) as MainAreaWidget<ITerminal.ITerminal>;
      content.session.send({ type: 'stdin', content: [`${line}\r`] });
    };

    const addPage = (
      command: string,
      { name, caption, icon }: { name: string; caption: string; icon: LabIcon },
      view: React.ReactElement
    ) => {
      const show = tabs.register(name.toLowerCase(), id => record(id, name, icon, view));
      actions.register(command, { label: `Show Agents’ ${name}`, caption, run: () => show('all') });
    };
    addPage(
      CommandIDs.showUsage,
      { name: 'Usage', caption: 'Tokens, cost and limits', icon: spreadsheetIcon },
      <UsageView open={open} />
    );
    addPage(
      CommandIDs.showConversations,
      { name: 'Conversations', caption: 'Find one, also of a removed worktree', icon: searchIcon },
      <Finder open={open} />
    );
    addPage(
      CommandIDs.showAccounts,
      { name: 'Accounts', caption: 'Add an account, or log in to one', icon: userIcon },
      <AccountsView run={runInTerminal} />
    );
  }
};
