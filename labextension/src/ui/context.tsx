import * as React from 'react';

import { type IView, messageOf } from '../api/engine';
import type { IOrca } from '../tokens';

export const OrcaContext = React.createContext<IOrca | null>(null);

export function useOrca(): IOrca {
  return React.useContext(OrcaContext)!;
}

/** The engine's state. The component is drawn again when it changes. */
export function useView(): IView {
  const { engine } = useOrca();
  const subscribe = React.useCallback(
    (notify: () => void) => {
      engine.changed.connect(notify);
      return () => void engine.changed.disconnect(notify);
    },
    [engine]
  );
  return React.useSyncExternalStore(subscribe, () => engine.view);
}

export interface ILoaded<T> {
  value?: T;
  error?: unknown;
}

/** Load again when `load` or `revision` changes. The old outcome stays until the new one is in. */
export function useLoaded<T>(load: () => Promise<T>, revision: unknown): ILoaded<T> {
  const [loaded, setLoaded] = React.useState<ILoaded<T>>({});
  React.useEffect(() => {
    let wanted = true;
    load().then(
      value => wanted && setLoaded({ value }),
      (error: unknown) => wanted && setLoaded({ error })
    );
    return () => void (wanted = false);
  }, [load, revision]);
  return loaded;
}

/** Stands in for a value that has not loaded. */
export function Pending({ error }: { error?: unknown }): React.ReactElement {
  return error ? (
    <p className="jp-orca-problem" role="alert">
      {messageOf(error)}
    </p>
  ) : (
    <p className="jp-orca-empty" role="status">
      <span className="jp-orca-spinner" aria-hidden /> Loading…
    </p>
  );
}

/** Says why the state on screen is missing or may be out of date. */
export function LinkNotice(): React.ReactElement | null {
  const { link, reason } = useView();
  switch (link) {
    case 'connected':
      return null;
    case 'loading':
      return <Pending />;
    case 'unavailable':
      return <Pending error={reason} />;
    case 'disconnected':
      return (
        <p className="jp-orca-note" role="status">
          Not connected to the Jupyter server. Agents go on running. Reconnecting…
        </p>
      );
  }
}
