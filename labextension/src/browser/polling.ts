import * as React from 'react';

import type { IScreen } from '../api/generated';
import { useOrca } from '../ui/context';

const POLL_MS = 1500;

/** Ask again and again while `wanted`, for what the engine has no way to notice by itself. */
export function usePolled<T>(load: () => Promise<T[]>, wanted: boolean): T[] | undefined {
  const [items, setItems] = React.useState<T[]>();
  React.useEffect(() => {
    let timer: number | undefined;
    let live = wanted;
    const poll = async () => {
      if (!document.hidden) {
        const found = await load().catch(() => []);
        setItems(old => (JSON.stringify(old) === JSON.stringify(found) ? old : found));
      }
      timer = live ? window.setTimeout(() => void poll(), POLL_MS) : undefined;
    };
    if (live) {
      void poll();
    }
    return () => {
      live = false;
      window.clearTimeout(timer);
    };
  }, [load, wanted]);
  return items;
}

/** The browsers and displays that are running for a worktree. */
export function useScreens(worktree: string, wanted: boolean): IScreen[] | undefined {
  const { engine } = useOrca();
  const load = React.useCallback(
    () => engine.call('viewer.screens', { worktree }),
    [engine, worktree]
  );
  return usePolled(load, wanted);
}

/** Whether an element's tab is in front. */
export function useVisible(ref: React.RefObject<Element>): boolean {
  const [visible, setVisible] = React.useState(false);
  React.useEffect(() => {
    const observer = new IntersectionObserver(entries =>
      setVisible(entries.at(-1)!.isIntersecting)
    );
    observer.observe(ref.current!);
    return () => observer.disconnect();
  }, [ref]);
  return visible;
}
