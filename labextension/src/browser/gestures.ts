import type * as React from 'react';

import type { IGesture } from '../api/generated';

const MODIFIERS = ['Alt', 'Control', 'Meta', 'Shift'] as const;
const BUTTONS = ['left', 'middle', 'right'] as const;
const NOT_KEYS = [...MODIFIERS, 'AltGraph', 'CapsLock', 'Dead', 'Process', 'Unidentified'];
const LINE_PIXELS = 40;

export type Point = [x: number, y: number];

function modifiersOf(event: MouseEvent | KeyboardEvent): IGesture['modifiers'] {
  return MODIFIERS.filter(name => event.getModifierState(name));
}

/** As fractions of the picture. */
export function pointOf({ clientX, clientY }: MouseEvent, canvas: HTMLElement): Point {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height];
}

export function mouseGesture(
  type: 'move' | 'down' | 'up' | 'wheel',
  event: MouseEvent,
  canvas: HTMLElement
): IGesture {
  const [x, y] = pointOf(event, canvas);
  const common = { type, x, y, modifiers: modifiersOf(event) };
  if (event instanceof WheelEvent) {
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS;
    return { ...common, dx: event.deltaX * unit, dy: event.deltaY * unit };
  }
  return { ...common, button: BUTTONS[event.button], clicks: Math.max(event.detail, 1) };
}

export function isShortcut(event: React.KeyboardEvent, letters: string): boolean {
  const { ctrlKey, metaKey, altKey, key } = event;
  return (ctrlKey || metaKey) && !altKey && key.length === 1 && letters.includes(key.toLowerCase());
}

/** Undefined for a key that is better taken as the text which it makes, such as é. */
export function keyGesture({ nativeEvent: event }: React.KeyboardEvent): IGesture | undefined {
  const { key } = event;
  const composed = event.isComposing || event.getModifierState('AltGraph');
  if (composed || NOT_KEYS.includes(key) || !/^[ -~]+$/.test(key)) {
    return undefined;
  }
  // On a Mac, Option makes characters, such as @ on many keyboards.
  if (key.length === 1 && event.altKey && !/[a-z\d]/i.test(key)) {
    return { type: 'text', text: key };
  }
  return { type: 'key', text: key, modifiers: modifiersOf(event) };
}
