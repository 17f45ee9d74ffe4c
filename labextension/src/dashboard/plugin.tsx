import {
  ILayoutRestorer,
  type JupyterFrontEnd,
  type JupyterFrontEndPlugin
} from '@jupyterlab/application';
import { WidgetTracker } from '@jupyterlab/apputils';
import { ILauncher } from '@jupyterlab/launcher';
import { ISettingRegistry } from '@jupyterlab/settingregistry';
import { IStatusBar } from '@jupyterlab/statusbar';
import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { IOrca } from '../tokens';
import { announce } from '../ui/dialogs';
import { dashboardIcon } from '../ui/icons';
import { orcaWidget } from '../ui/widget';
import { columnsOf, decisionsOf } from './attention';
import { reserveKeyInTerminals } from './keys';
import { DEFAULTS, desktopPermission, Notifier } from './notifier';
import { markAsRead, subjectInFront } from './reading';
import { Counts } from './status';
import { DashboardTab } from './tab';

const ID = 'jupyter-orca:dashboard';

export const dashboardPlugin: JupyterFrontEndPlugin<void> = {
  id: ID,
  description: 'Shows every agent, and who needs you.',
  autoStart: true,
  requires: [IOrca],
  optional: [ISettingRegistry, IStatusBar, ILauncher, ILayoutRestorer],
  activate: (
    app,
    orca: IOrca,
    registry: ISettingRegistry | null,
    statusBar: IStatusBar | null,
    launcher: ILauncher | null,
    restorer: ILayoutRestorer | null
  ) => {
    addDashboard(app, orca, restorer);
    addNextAgent(app, orca);
    addNotifications(app, orca, registry);
    markAsRead(app.shell, orca.engine);
    const args = { isLauncher: true };
    launcher?.add({ command: CommandIDs.showDashboard, category: 'Other', args });
    void app.restored.then(() =>
      statusBar?.registerStatusItem(ID, {
        item: orcaWidget(orca, <Counts />),
        align: 'right',
        rank: 20
      })
    );
  }
};

function addDashboard({ shell }: JupyterFrontEnd, orca: IOrca, restorer: ILayoutRestorer | null) {
  const tracker = new WidgetTracker<DashboardTab>({ namespace: 'orca-dashboard' });
  orca.actions.register(CommandIDs.showDashboard, {
    label: 'Agent Dashboard',
    caption: 'Show the agents of all repositories, and who needs you',
    icon: dashboardIcon,
    run: async agent => {
      const tab = tracker.find(() => true) ?? new DashboardTab(orca);
      if (!tab.isAttached) {
        shell.add(tab, 'main');
      }
      tab.wanted = agent;
      shell.activateById(tab.id);
      if (!tracker.has(tab)) {
        await tracker.add(tab);
      }
    }
  });
  void restorer?.restore(tracker, { command: CommandIDs.showDashboard, name: () => 'dashboard' });
}

function addNextAgent({ shell }: JupyterFrontEnd, { engine, commands, actions }: IOrca): void {
  actions.register(CommandIDs.nextAgent, {
    label: 'Go to Next Agent That Needs You',
    caption: 'Open the terminal or the run that has waited longest, and then each in turn',
    run: () => {
      const { fleet } = engine;
      const runs = [...decisionsOf(fleet).values()].map(({ plan, decision }) => ({
        id: plan.id,
        since: decision.since
      }));
      const all = [...columnsOf(fleet)['Needs You'], ...runs].sort((a, b) => a.since - b.since);
      const waiting = [...new Set(all.map(({ id }) => id))];
      if (waiting.length === 0) {
        return announce('No agent needs you.');
      }
      const id = waiting[(waiting.indexOf(subjectInFront(shell) ?? '') + 1) % waiting.length];
      const command = [CommandIDs.openRun, CommandIDs.openAgentTerminal].find(each =>
        commands.isEnabled(each, { id })
      );
      return commands.execute(command ?? CommandIDs.showDashboard, { id });
    }
  });
  reserveKeyInTerminals(commands, CommandIDs.nextAgent);
}

function addNotifications(app: JupyterFrontEnd, orca: IOrca, registry: ISettingRegistry | null) {
  let settings: ISettingRegistry.ISettings | undefined;
  registry?.load(ID).then(loaded => (settings = loaded), console.warn);
  const preferences = () => ({ ...DEFAULTS, ...settings?.composite });
  new Notifier(orca, {
    preferences,
    watched: () => (document.hasFocus() ? subjectInFront(app.shell) : undefined)
  });
  orca.actions.register(CommandIDs.allowDesktopNotifications, {
    label: 'Allow Desktop Notifications for Agents',
    caption: 'Hear of agents while you are in another window',
    isEnabled: () => preferences().desktopNotifications && desktopPermission() === 'default',
    run: () => Notification.requestPermission()
  });
}
