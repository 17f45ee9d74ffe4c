import * as React from 'react';

import type { ILoaded } from '../ui/context';

/**
 * Load when the element comes into view, and again when `load` or `revision` changes while it is
 * there. A tab that nobody looks at asks nothing of a service.
 */
export function useLoadedInSight<T>(
  ref: React.RefObject<Element>,
  load: () => Promise<T>,
  revision: unknown
): ILoaded<T> & { loading: boolean } {
  const [inSight, setInSight] = React.useState(false);
  const [loaded, setLoaded] = React.useState<ILoaded<T> & { by?: unknown; at?: unknown }>({});
  React.useEffect(() => {
    const observer = new IntersectionObserver(entries => {
      setInSight(entries.at(-1)!.isIntersecting);
      setLoaded(({ value }) => ({ value }));
    });
    observer.observe(ref.current!);
    return () => observer.disconnect();
  }, [ref]);
  React.useEffect(() => {
    let wanted = inSight;
    if (wanted) {
      const stamp = { by: load, at: revision };
      load().then(
        value => wanted && setLoaded({ value, ...stamp }),
        (error: unknown) => wanted && setLoaded(({ value }) => ({ value, error, ...stamp }))
      );
    }
    return () => void (wanted = false);
  }, [inSight, load, revision]);
  return { ...loaded, loading: loaded.by !== load || loaded.at !== revision };
}
