import * as React from 'react';

import { type ILoaded, useFact, useOrca } from '../ui/context';
import { useCounter, useLatest } from '../ui/loading';

/** Hundreds of agents can change many times a second. */
const PAUSE_MS = 300;

/** Load again after any news from the engine, and with `everyMs` also when there is none. */
export function useLive<T>(load: () => Promise<T>, everyMs?: number): ILoaded<T> {
  const { engine } = useOrca();
  const connected = useFact(({ link }) => link === 'connected');
  const [revision, renew] = useCounter();
  React.useEffect(() => {
    let timer: number | undefined;
    const soon = () => {
      timer ??= window.setTimeout(() => {
        timer = undefined;
        renew();
      }, PAUSE_MS);
    };
    const unsubscribe = engine.subscribe(soon);
    const interval = everyMs && window.setInterval(soon, everyMs);
    return () => {
      unsubscribe();
      window.clearTimeout(timer);
      window.clearInterval(interval);
    };
  }, [engine, everyMs, renew]);
  return useLatest(load, revision, connected);
}

/** A moment in the browser's time zone, such as "Mon, Jan 7, 9:00 AM". */
export function when(moment: number): string {
  return new Date(moment * 1000).toLocaleString(undefined, {
    weekday: 'short',
    month: 'short',
    day: 'numeric',
    hour: 'numeric',
    minute: '2-digit'
  });
}
