import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { IThemeManager } from '@jupyterlab/apputils';
import { ISettingRegistry } from '@jupyterlab/settingregistry';
import type { ITerminal } from '@jupyterlab/terminal';
import { Signal } from '@lumino/signaling';

import { CommandIDs } from '../commands/ids';
import { perform } from '../commands/perform';
import { AGENT, SHELL, WORKTREE } from '../commands/subjects';
import { IOrca } from '../tokens';
import { TerminalTab } from './tab';

const TERMINAL_SETTINGS = '@jupyterlab/terminal-extension:plugin';

/** Whatever the settings say, closing a tab never ends an agent, and its last words stay. */
const FIXED_OPTIONS = { closeOnExit: false, shutdownOnClose: false };

export const terminalsPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:terminals',
  description: 'Shows agents and shells in terminal tabs.',
  autoStart: true,
  requires: [IOrca],
  optional: [ISettingRegistry, IThemeManager],
  activate: (
    _app,
    orca: IOrca,
    registry: ISettingRegistry | null,
    themes: IThemeManager | null
  ) => {
    const { engine, actions, tabs } = orca;

    let options: Partial<ITerminal.IOptions> = { theme: 'inherit', ...FIXED_OPTIONS };
    const restyled = new Signal<object, void>({});
    themes?.themeChanged.connect(() => restyled.emit());
    registry?.load(TERMINAL_SETTINGS).then(settings => {
      const read = () => {
        options = { ...settings.composite, ...FIXED_OPTIONS };
        restyled.emit();
      };
      settings.changed.connect(read);
      read();
    }, console.warn);

    const open = tabs.register('terminal', id => {
      const tab = new TerminalTab(orca, id, () => options);
      restyled.connect(() => void tab.restyle(), tab);
      return tab;
    });

    actions.add(CommandIDs.openAgentTerminal, AGENT, {
      label: 'Open Agent’s Terminal',
      caption: 'Watch the agent, and answer it',
      when: (agent, fleet) => agent.terminal !== null && fleet.isReady(agent.worktree),
      run: agent => open(agent.id)
    });

    actions.add(CommandIDs.newTerminal, WORKTREE, {
      label: 'New Terminal in Worktree',
      caption: 'Open a shell there, with that worktree’s Python environment',
      when: worktree => worktree.state === 'ready',
      run: async ({ id, repo }) => {
        const task = { doing: 'Opening a terminal…', repo };
        open((await perform(engine, 'terminal.create', { worktree: id, repo }, task)).id);
      }
    });

    actions.add(CommandIDs.openTerminal, SHELL, {
      label: 'Open Worktree’s Terminal',
      caption: 'Show a terminal, or its last output',
      when: (terminal, fleet) => fleet.isReady(terminal.worktree),
      run: terminal => open(terminal.id)
    });

    actions.add(CommandIDs.closeTerminal, SHELL, {
      label: 'Shut Down Worktree’s Terminal',
      caption: 'End its program and every process it started',
      when: terminal => terminal.running,
      run: terminal => engine.call('terminal.close', { terminal: terminal.id })
    });
  }
};
