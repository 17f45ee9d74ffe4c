import * as React from 'react';
import { flushSync } from 'react-dom';

import { useCounter } from '../ui/loading';

/** A click or a key that comes sooner than this was meant for what was there before. */
const ARMING_MS = 500;

let pointer = { x: NaN, y: NaN };
document.addEventListener('pointermove', ({ x, y }) => (pointer = { x, y }), true);

/** False for a moment after the buttons appear, move in their list or slide under the pointer. */
export function useArming(place: number | undefined): [boolean, React.PointerEventHandler] {
  const [slides, slid] = useCounter();
  const [settled, setSettled] = React.useState('');
  const position = [place, slides].join();
  React.useEffect(() => {
    const timer = window.setTimeout(() => setSettled(position), ARMING_MS);
    return () => {
      window.clearTimeout(timer);
      setSettled('');
    };
  }, [position]);
  // A pointer that moves onto a button reports that before it reports the move.
  const onPointerOver: React.PointerEventHandler = ({ nativeEvent: { x, y, pointerType } }) => {
    if (pointerType === 'mouse' && x === pointer.x && y === pointer.y) {
      flushSync(slid);
    }
  };
  return [settled === position, onPointerOver];
}
