import { Notification } from '@jupyterlab/apputils';

import type { IRace } from '../api/generated';
import { announce } from '../ui/dialogs';

/** An answer can hold notes that no event will repeat. */
function freshNotes(before: IRace, after: IRace): string[] {
  return after.notes.filter(note => !before.notes.includes(note));
}

/** Each race's latest toast. */
const toasts = new Map<string, string>();

/** Report what became of a race, in place of what is no longer so. */
export function announceOutcome(before: IRace, after: IRace): void {
  const notes = freshNotes(before, after);
  const earlier = toasts.get(after.id);
  if (earlier) {
    Notification.dismiss(earlier);
  }
  const message = [after.summary, ...notes].join('\n');
  toasts.set(after.id, announce(message, notes.length > 0 ? 'warning' : 'success'));
}

export function announceNotes(before: IRace, after: IRace): void {
  const notes = freshNotes(before, after);
  if (notes.length > 0) {
    announce(notes.join('\n'));
  }
}
