import * as React from 'react';

import { hasCode } from '../api/engine';
import type { ILoaded } from './context';

/** How far outside the view things start to load. */
const MARGIN = '800px 0px';
const RETRY_MS = 3000;

/**
 * Like `useLoaded`, for what an agent may change faster than it loads: one request runs at a time,
 * its value is shown even if another is due, and a failure leaves the last value on screen.
 * Nothing is asked until `wanted`.
 */
export function useLatest<T>(load: () => Promise<T>, revision: unknown, wanted = true): ILoaded<T> {
  const [loaded, setLoaded] = React.useState<ILoaded<T>>({});
  const [answered, setAnswered] = React.useState<[unknown, unknown]>();
  const asked = React.useRef<{ after: unknown }>();
  React.useEffect(() => {
    const isCurrent = answered?.[0] === load && answered[1] === revision;
    const isRunning = asked.current && asked.current.after === answered;
    if (wanted && !isCurrent && !isRunning) {
      asked.current = { after: answered };
      // As a transition, a big result is drawn in slices.
      const settle = (outcome: ILoaded<T>) =>
        React.startTransition(() => {
          setLoaded(({ value }) => ({ value, ...outcome }));
          setAnswered([load, revision]);
        });
      load().then(
        value => settle({ value }),
        (error: unknown) => settle({ error })
      );
    }
  }, [load, revision, wanted, answered]);

  // These failures pass by themselves: a server comes back, or a file returns to its old version.
  React.useEffect(() => {
    if (hasCode(loaded.error, 'unavailable') || hasCode(loaded.error, 'stale')) {
      const timer = window.setTimeout(() => setAnswered([undefined, undefined]), RETRY_MS);
      return () => window.clearTimeout(timer);
    }
  }, [loaded]);
  return loaded;
}

/** A file that has moved on is about to be listed again, so that is nothing to report. */
export function failureOf({ error }: ILoaded<unknown>): unknown {
  return hasCode(error, 'stale') ? undefined : error;
}

/** Whether an element is in view, or nearly so within a list of files. */
export function useNear(ref: React.RefObject<Element>): boolean {
  const [near, setNear] = React.useState(false);
  React.useEffect(() => {
    const observer = new IntersectionObserver(entries => setNear(entries.at(-1)!.isIntersecting), {
      root: ref.current!.closest('.jp-orca-files'),
      rootMargin: MARGIN
    });
    observer.observe(ref.current!);
    return () => observer.disconnect();
  }, [ref]);
  return near;
}

/** A revision for something that loads, and the function that moves it on. */
export function useCounter(): [count: number, advance: () => void] {
  return React.useReducer((count: number) => count + 1, 0);
}

/** The text, once it has stopped changing for this long. */
export function useSettled(text: string, pauseMs: number): string {
  const [settled, setSettled] = React.useState(text);
  React.useEffect(() => {
    const timer = window.setTimeout(setSettled, pauseMs, text);
    return () => window.clearTimeout(timer);
  }, [text, pauseMs]);
  return settled;
}
