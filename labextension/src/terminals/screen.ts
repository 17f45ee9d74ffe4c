import { type ITerminal, Terminal } from '@jupyterlab/terminal';
import type { Message } from '@lumino/messaging';

import type { TerminalConnection } from './connection';

/** JupyterLab's terminal, with every Esc passed on: agents give a double Esc a meaning. */
export class Screen extends Terminal {
  constructor(
    connection: TerminalConnection,
    options: Partial<ITerminal.IOptions>,
    leave: () => void
  ) {
    super(connection, options);
    this.disposed.connect(() => connection.dispose());

    // JupyterLab's menu would paste into the last of its own terminals. The browser's works here.
    this.node.dataset.jpSuppressContextMenu = '';

    this.node.querySelector('.jp-sr-only')?.replaceChildren('Press Shift+Escape to leave.');
    const leaveOnShiftEscape = (event: KeyboardEvent) => {
      if (event.key === 'Escape' && event.shiftKey) {
        event.preventDefault();
        event.stopPropagation();
        leave();
      }
    };
    this.node.addEventListener('keydown', leaveOnShiftEscape, true);
  }

  protected override onAfterAttach(message: Message): void {
    super.onAfterAttach(message);
    this.node.removeEventListener('keydown', this, true);
  }
}
