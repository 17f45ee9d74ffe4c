import * as React from 'react';

import { LinkNotice, useOrca, useView } from '../ui/context';

/** A refused WebSocket doesn't say why, but the page's own address then leads to a login. */
export async function isLoggedOut(): Promise<boolean> {
  const response = await fetch(location.pathname, { redirect: 'manual' }).catch(() => null);
  return response?.type === 'opaqueredirect' || [401, 403].includes(response?.status ?? 0);
}

/** Keeps the page current through sleep and changes of network, and says when it isn't. */
export function Link(): React.ReactElement | null {
  const { engine } = useOrca();
  // Each failed attempt to connect makes a new view.
  const view = useView();
  const [loggedOut, setLoggedOut] = React.useState(false);
  React.useEffect(() => {
    const wake = () => document.hidden || engine.reconnect();
    document.addEventListener('visibilitychange', wake);
    window.addEventListener('online', wake);
    return () => {
      document.removeEventListener('visibilitychange', wake);
      window.removeEventListener('online', wake);
    };
  }, [engine]);
  React.useEffect(() => {
    if (view.link === 'disconnected') {
      void isLoggedOut().then(setLoggedOut);
    }
  }, [view]);
  return loggedOut && view.link === 'disconnected' ? (
    <div className="jp-orca-note jp-orca-line" role="alert">
      <span className="jp-orca-item">You are logged out. Agents go on running.</span>
      <a href={location.pathname}>Log in</a>
    </div>
  ) : (
    <LinkNotice />
  );
}
