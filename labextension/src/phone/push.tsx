import { PageConfig } from '@jupyterlab/coreutils';
import * as React from 'react';

import type { Engine } from '../api/engine';
import { Receivers } from '../companion/receivers';
import { Button } from '../ui/button';
import { useOrca } from '../ui/context';
import { Page, useAttempt } from './parts';

async function subscribe(engine: Engine, details: boolean): Promise<void> {
  // Safari asks only while the tap is fresh, so this comes first.
  if ((await Notification.requestPermission()) !== 'granted') {
    throw new Error(
      'Notifications are blocked for this site. Allow them in the browser’s settings.'
    );
  }
  const { text: applicationServerKey } = await engine.call('notification.key', {});
  await navigator.serviceWorker.register(`worker.js?_xsrf=${PageConfig.getOption('xsrf')}`);
  const { pushManager } = await navigator.serviceWorker.ready;
  const ask = () => pushManager.subscribe({ userVisibleOnly: true, applicationServerKey });
  // One that was made with another key is in the way.
  const subscription = await ask().catch(async () => {
    await (await pushManager.getSubscription())?.unsubscribe();
    return ask();
  });
  await engine.call('notification.subscribe', {
    endpoint: subscription.endpoint,
    keys: subscription.toJSON().keys ?? {},
    name: /Android|iPhone|iPad|Macintosh|Windows/.exec(navigator.userAgent)?.[0] ?? 'Browser',
    details
  });
}

export function PushPage(): React.ReactElement {
  const { engine } = useOrca();
  const { busy, problem, attempt } = useAttempt();
  const [details, setDetails] = React.useState(false);
  return (
    <Page title="Notifications">
      <p>
        Hear when work needs you or ends, with every tab closed. They carry a name and a status.
      </p>
      {'PushManager' in window && isSecureContext ? (
        <>
          <label className="jp-orca-line">
            <input type="checkbox" checked={details} onChange={() => setDetails(!details)} />
            Also send the question, the last message or the result
          </label>
          <Button
            label="Notify this device"
            primary
            waiting={busy}
            onClick={() => attempt(() => subscribe(engine, details))}
          />
        </>
      ) : (
        <p className="jp-orca-note">
          {isSecureContext
            ? 'This browser has no Web Push. On an iPhone, add the page to the Home Screen first.'
            : 'Web Push needs an https address.'}
        </p>
      )}
      {problem}
      <Receivers revision={busy} />
    </Page>
  );
}
