import type { JupyterFrontEnd } from '@jupyterlab/application';

import type { Engine } from '../api/engine';
import { Tab } from '../ui/tabs';
import { canDismiss, occasionOf } from './attention';

/** What the current tab is about: for a terminal or a conversation, that is its agent's id. */
export function subjectInFront(shell: JupyterFrontEnd.IShell): string | undefined {
  const tab = shell.currentWidget;
  return tab instanceof Tab && tab.isVisible ? tab.subject : undefined;
}

/** Takes the unread mark from the agent that the user is looking at. */
export function markAsRead(shell: JupyterFrontEnd.IShell, engine: Engine): void {
  // Once for each occasion, so that a mark which the user puts back stays.
  let marked = '';
  const look = () => {
    const agent = document.hasFocus()
      ? engine.fleet.agents.get(subjectInFront(shell) ?? '')
      : undefined;
    const occasion = agent ? `${agent.id} ${occasionOf(agent)}` : '';
    if (!agent) {
      marked = '';
    } else if (agent.unread && !canDismiss(agent) && occasion !== marked) {
      marked = occasion;
      // A user who may only read is refused, and has not asked for anything.
      engine.call('agent.seen', { id: agent.id }).catch(console.warn);
    }
  };
  engine.changed.connect(look);
  shell.currentChanged?.connect(look);
  window.addEventListener('focus', look);
}
