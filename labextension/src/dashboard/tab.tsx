import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import type { IOrca } from '../tokens';
import { dashboardIcon } from '../ui/icons';
import { Tab } from '../ui/tabs';
import { orcaWidget } from '../ui/widget';
import { cardsIn } from './focus';

const Board = React.lazy(() => import('./board'));
/** It has content only while it is on screen, so behind another tab it costs nothing. */
export class DashboardTab extends Tab {
  /** The agent whose card gets the focus when the tab is next activated. */
  wanted?: string;

  constructor(private readonly orca: IOrca) {
    super('');
    this.id = 'jp-orca-dashboard';
    this.command = CommandIDs.showDashboard;
    this.title.label = 'Agents';
    this.title.caption = 'The agents of all repositories';
    this.title.icon = dashboardIcon;
  }

  protected override onAfterAttach(): void {
    this.follow();
  }

  protected override onAfterDetach(): void {
    this.follow();
  }

  protected override onAfterShow(): void {
    this.follow();
  }

  protected override onAfterHide(): void {
    this.follow();
  }

  protected override onActivateRequest(): void {
    super.onActivateRequest();
    void this.focusBoard();
  }

  private follow(): void {
    if (!this.isVisible) {
      this.widgets.at(0)?.dispose();
    } else if (this.widgets.length === 0) {
      this.addWidget(orcaWidget(this.orca, <Board />));
    }
  }

  private async focusBoard(): Promise<void> {
    const board = () => this.node.querySelector<HTMLElement>('.jp-orca-board');
    do {
      await new Promise(requestAnimationFrame);
    } while (this.isVisible && !board());
    // No card takes the focus unasked: a stray key would answer its question.
    const card = cardsIn(this.node).find(({ dataset }) => dataset.agent === this.wanted);
    this.wanted = undefined;
    if (document.activeElement === this.node) {
      (card ?? board())?.focus();
    }
  }
}
