// The phone page. It shares the extension's client and badges, and must import no JupyterLab view.
import { ServerConnection } from '@jupyterlab/services/lib/serverconnection';
import * as React from 'react';
import { createRoot } from 'react-dom/client';

import { Engine } from '../api/engine';
import type { IOrca } from '../tokens';
import { OrcaContext, useFact } from '../ui/context';
import { AgentPage } from './agent';
import { DiffPage } from './diff';
import { HomePage } from './home';
import { isLoggedOut, Link } from './link';
import { NewRacePage, whereabouts } from './new-race';
import { PushPage } from './push';
import { RacePage } from './race';

const PAGES: Record<string, React.ComponentType<{ id: string }> | undefined> = {
  agent: AgentPage,
  diff: DiffPage,
  race: RacePage,
  new: NewRacePage,
  notifications: PushPage
};

function onNavigation(listener: () => void): () => void {
  window.addEventListener('hashchange', listener);
  return () => window.removeEventListener('hashchange', listener);
}

function App(): React.ReactElement {
  const hash = React.useSyncExternalStore(onNavigation, () => location.hash);
  const loaded = useFact(view => view.epoch > 0);
  const [name, id] = hash.slice(1).split('/');
  const page = (Object.hasOwn(PAGES, name) && PAGES[name]) || HomePage;
  return (
    <>
      <Link />
      {loaded && React.createElement(page, { key: hash, id })}
    </>
  );
}

// Jupyter has set its cookie by now, and an installed page would keep this address.
if (location.search) {
  history.replaceState(null, '', location.pathname + location.hash);
}

const settings = ServerConnection.makeSettings({
  fetch: async (request: RequestInfo) => {
    const response = await fetch(request);
    // An open socket outlasts the login. A new one shows whether that is the cause.
    if (response.status === 403 && engine.view.link === 'connected') {
      void isLoggedOut().then(out => out && engine.reconnect());
    }
    return response;
  }
});
const engine: Engine = new Engine(settings, () => whereabouts, 'state');
// There are no commands and no tabs here, and nothing that we share asks for them.
const orca = { engine } as IOrca;
createRoot(document.getElementById('page')!).render(
  <OrcaContext.Provider value={orca}>
    <App />
  </OrcaContext.Provider>
);
