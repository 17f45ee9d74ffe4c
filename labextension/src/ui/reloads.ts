import * as React from 'react';

/** Keep what `read` gives when the page goes. Returns what was kept before this page loaded. */
export function acrossReloads<T>(name: string, read: () => T): T | undefined {
  const key = `jupyter-orca:${name}`;
  const kept = sessionStorage.getItem(key);
  sessionStorage.removeItem(key);
  window.addEventListener('pagehide', () => sessionStorage.setItem(key, JSON.stringify(read())));
  return kept === null ? undefined : (JSON.parse(kept) as T);
}

const states: Map<string, unknown> = new Map(acrossReloads('states', () => [...states]));

/** Like `useState`, but a reload of the page keeps the value. Closing the view forgets it. */
export function useLastingState<T>(
  name: string,
  initial: T
): [T, React.Dispatch<React.SetStateAction<T>>] {
  const [value, setValue] = React.useState((states.get(name) as T | undefined) ?? initial);
  React.useEffect(() => {
    states.set(name, value);
    return () => void states.delete(name);
  }, [name, value]);
  return [value, setValue];
}
