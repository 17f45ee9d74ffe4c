// The keyboard, on the dashboard and in terminals.
import { CommandRegistry } from '@lumino/commands';
import type * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { cardsIn } from './focus';

export const KEY_HELP =
  '↑ ↓ ← → move · A approve · D deny · 1–9 choose · R reply · Enter terminal · ' +
  'C conversation · V diff · U unread · / filter';

const STEPS: Partial<Record<string, [columns: number, cards: number]>> = {
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  Home: [0, -Infinity],
  End: [0, Infinity]
};

export function onBoardKey(event: React.KeyboardEvent<HTMLElement>, commands: CommandRegistry) {
  const { currentTarget: board } = event;
  const target = event.target as HTMLElement;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const inFilter = target.matches('input');
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest('.jp-orca-reply')) {
    return;
  }
  const card = target.closest<HTMLElement>('[data-agent]');
  const step = STEPS[key];
  if (inFilter ? key === 'ArrowDown' || key === 'Enter' : step && !card) {
    cardsIn(board).at(0)?.focus();
  } else if (key === '/' && !inFilter) {
    board.querySelector('input')?.select();
  } else if (!card || (event.repeat && !step)) {
    return;
  } else if (step) {
    neighbour(board, card, ...step)?.focus();
  } else if (key === 'u') {
    const args = { id: card.dataset.agent };
    const unread = commands.isEnabled(CommandIDs.markAgentRead, args);
    void commands.execute(unread ? CommandIDs.markAgentRead : CommandIDs.markAgentUnread, args);
  } else {
    const button = card.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`);
    if (!button || (key === 'Enter' && target !== card)) {
      return;
    }
    card.focus();
    button.click();
  }
  event.preventDefault();
  event.stopPropagation();
}

function neighbour(board: Element, card: HTMLElement, across: number, down: number) {
  const columns = [...board.querySelectorAll('section')].map(cardsIn).filter(it => it.length > 0);
  const column = columns.findIndex(cards => cards.includes(card));
  const cards = columns[column + across] as HTMLElement[] | undefined;
  const index = columns[column].indexOf(card) + down;
  return cards?.[Math.max(0, Math.min(index, cards.length - 1))];
}

/** A terminal keeps most keys for its program. This takes the command's own out first. */
export function reserveKeyInTerminals(commands: CommandRegistry, command: string): void {
  const onKey = (event: KeyboardEvent) => {
    if (!(event.target instanceof Element && event.target.closest('.xterm'))) {
      return;
    }
    const stroke = CommandRegistry.keystrokeForKeydownEvent(event);
    if (commands.keyBindings.some(it => it.command === command && it.keys.join() === stroke)) {
      event.preventDefault();
      event.stopPropagation();
      void commands.execute(command);
    }
  };
  window.addEventListener('keydown', onKey, true);
}
