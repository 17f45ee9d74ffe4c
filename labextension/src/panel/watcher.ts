import * as React from 'react';

import type { Engine } from '../api/engine';

/** The engine keeps counts current for a minute after it was asked. */
const RENEW_MS = 30_000;
const SCROLL_PAUSE_MS = 250;

/** Tells the engine which worktrees are on screen, so that it follows only those. */
export class Watcher {
  private readonly visible = new Set<Element>();
  private readonly observer = new IntersectionObserver(entries => {
    for (const { target, isIntersecting } of entries) {
      this.visible[isIntersecting ? 'add' : 'delete'](target);
    }
    this.tellSoon();
  });
  private timer?: number;

  constructor(private readonly engine: Engine) {}

  /** Start, also after a fresh start of the engine. Returns the function that stops. */
  run(): () => void {
    const tell = () => this.tellSoon();
    const renewal = window.setInterval(tell, RENEW_MS);
    document.addEventListener('visibilitychange', tell);
    tell();
    return () => {
      window.clearInterval(renewal);
      window.clearTimeout(this.timer);
      document.removeEventListener('visibilitychange', tell);
    };
  }

  /** Follow an element with `data-worktree`. Returns the function that stops. */
  observe(row: Element): () => void {
    this.observer.observe(row);
    return () => {
      this.observer.unobserve(row);
      this.visible.delete(row);
    };
  }

  private tellSoon(): void {
    window.clearTimeout(this.timer);
    this.timer = window.setTimeout(() => {
      const worktrees = [...this.visible].map(row => row.getAttribute('data-worktree')!);
      if (worktrees.length > 0 && !document.hidden) {
        this.engine.call('worktree.watch', { worktrees }).catch(console.warn);
        this.engine.call('pull.watch', { worktrees }).catch(console.warn);
      }
    }, SCROLL_PAUSE_MS);
  }
}

export const WatcherContext = React.createContext<Watcher | null>(null);

/** The ref for a row whose change counts should stay current while it is on screen. */
export function useWatchedRow(ready: boolean): React.RefObject<HTMLDivElement> {
  const watcher = React.useContext(WatcherContext);
  const row = React.useRef<HTMLDivElement>(null);
  React.useEffect(
    () => (ready && row.current ? watcher?.observe(row.current) : undefined),
    [watcher, ready]
  );
  return row;
}
