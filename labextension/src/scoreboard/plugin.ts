import type { JupyterFrontEndPlugin } from '@jupyterlab/application';

import type { Fleet } from '../api/fleet';
import { CommandIDs } from '../commands/ids';
import { IOrca } from '../tokens';

/** A widget's click waits for the running cell. Taking it here makes it work at once. */
export const scoreboardPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:scoreboard',
  description: 'Runs the buttons of a notebook’s scoreboard while its kernel is busy.',
  autoStart: true,
  requires: [IOrca],
  activate: (_app, { engine, commands }: IOrca) => {
    const intercept = (event: MouseEvent) => {
      const button = (event.target as Element).closest?.('button.jupyter-button.jp-orca-action');
      // Any HTML output can carry these classes, but it is then inside a rendered-HTML element.
      if (!button || button.closest('.jp-RenderedHTMLCommon')) {
        return;
      }
      const [command, id] = invocation(button, engine.fleet) ?? [];
      if (command && commands.isEnabled(command, { id })) {
        event.stopPropagation();
        void commands.execute(command, { id });
      }
    };
    document.addEventListener('click', intercept, true);
  }
};

function invocation(button: Element, fleet: Fleet): [command: string, id: string] | undefined {
  const read = (key: string) => {
    const prefix = `jp-orca-${key}-`;
    return [...button.classList].find(name => name.startsWith(prefix))?.slice(prefix.length);
  };
  const [action, race, worktree] = [read('do'), read('race'), read('worktree')];
  if (worktree === undefined) {
    return action === 'stop' && race ? [CommandIDs.stopRace, race] : undefined;
  }
  const lane = fleet.lanes.get(worktree)?.lane;
  switch (lane && action) {
    case 'terminal':
      return [CommandIDs.openAgentTerminal, lane!.agent];
    case 'diff':
      return [CommandIDs.openDiff, worktree];
    case 'stop':
      return [CommandIDs.stopLane, worktree];
    case 'pick':
      return [CommandIDs.pickLane, worktree];
    default:
      return undefined;
  }
}
