import type { ITerminal } from '@jupyterlab/terminal';
import { terminalIcon } from '@jupyterlab/ui-components';
import * as React from 'react';

import type { IOrca } from '../tokens';
import { statusLabel } from '../ui/badge';
import { Tab } from '../ui/tabs';
import { orcaWidget } from '../ui/widget';
import { TerminalConnection } from './connection';
import { TerminalHeader } from './header';
import { Screen } from './screen';
import { describeSession } from './session';

export class TerminalTab extends Tab {
  private screen?: Screen;

  constructor(
    private readonly orca: IOrca,
    id: string,
    private readonly options: () => Partial<ITerminal.IOptions>
  ) {
    super(id);
    this.addClass('jp-orca-terminal');
    this.title.icon = terminalIcon;
    this.title.label = 'Terminal';
    this.title.className = 'jp-orca-wide';
    this.addWidget(orcaWidget(orca, <TerminalHeader id={id} />));
    orca.engine.changed.connect(() => this.follow(), this);
    this.follow();
  }

  /** Apply the user's terminal settings and theme again. */
  async restyle(): Promise<void> {
    const { screen } = this;
    await screen?.ready;
    for (const [key, value] of Object.entries(this.options())) {
      screen?.setOption(key as keyof ITerminal.IOptions, value);
    }
  }

  protected override onActivateRequest(): void {
    super.onActivateRequest();
    void this.focusScreen();
  }

  private follow(): void {
    const { engine } = this.orca;
    const session = describeSession(engine.fleet, this.subject);
    if (!session) {
      // Its socket would be refused for ever.
      this.screen?.session.dispose();
      return;
    }
    const { label, status, terminal, worktree } = session;
    this.title.label = status ? `${label} · ${statusLabel(status)}` : label;
    this.title.caption = `Terminal in ${engine.fleet.fullName(worktree)}`;
    if (terminal && terminal !== this.screen?.session.name) {
      this.screen?.dispose();
      const connection = new TerminalConnection(engine, terminal);
      this.screen = new Screen(connection, this.options(), () => this.node.focus());
      this.addWidget(this.screen);
    }
  }

  /** xterm loads on first use and can take the focus only once it has been drawn. */
  private async focusScreen(): Promise<void> {
    await this.screen?.ready;
    await new Promise(requestAnimationFrame);
    if (document.activeElement === this.node) {
      this.screen?.activate();
    }
  }
}
