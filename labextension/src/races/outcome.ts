import type { IRace } from '../api/generated';
import { announce } from '../ui/dialogs';

/** Report what became of a race. The answer can hold notes that no event will repeat. */
export function announceOutcome(before: IRace, after: IRace): void {
  const notes = after.notes.filter(note => !before.notes.includes(note));
  announce([after.summary, ...notes].join('\n'), notes.length > 0 ? 'warning' : 'success');
}
