import { URLExt } from '@jupyterlab/coreutils';
import { ServerConnection } from '@jupyterlab/services';
import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import type { IOrca } from '../tokens';
import { OrcaContext } from '../ui/context';
import { showMessage } from '../ui/dialogs';
import { Checkbox, showForm, TextField } from '../ui/form';
import { Receivers } from './receivers';

/** Both are null if no other device can reach the server. `code` is a picture's data URL. */
interface IAddress {
  address: string | null;
  code: string | null;
}

export function addCompanionCommands(orca: IOrca): void {
  const { engine, actions } = orca;
  const page = URLExt.join(engine.settings.baseUrl, 'orca/phone/');

  actions.register(CommandIDs.showPhone, {
    label: 'Open on a Phone…',
    caption: 'A QR code for the page that lets you answer, review and pick from a phone',
    run: async () => {
      const found = await addressOf(engine.settings);
      await showMessage('Open on a phone', <Invitation {...found} page={page} />);
    }
  });

  actions.register(CommandIDs.showNotifications, {
    label: 'Notifications Elsewhere…',
    caption: 'Hear of agents on a phone, in Slack or by e-mail, with every tab closed',
    run: () =>
      showForm({
        title: 'Notifications elsewhere',
        accept: 'Add',
        fields: values => (
          <>
            <OrcaContext.Provider value={orca}>
              <div className="jp-orca">
                <Receivers revision={0} />
              </div>
            </OrcaContext.Provider>
            <TextField
              values={values}
              name="url"
              label="Apprise URL"
              placeholder="ntfys://HOST/TOPIC"
              hint="For Web Push, open Notifications on the phone page."
            />
            <Checkbox
              values={values}
              name="details"
              label="Also send the question, the last message or the result"
            />
          </>
        ),
        submit: async ({ url = '', details }) => {
          const { id } = await engine.call('notification.add', { url, details: !!details });
          await engine.call('notification.test', { id });
        }
      })
  });
}

async function addressOf(settings: ServerConnection.ISettings): Promise<IAddress> {
  const query = URLExt.objectToQueryString({ origin: new URL(settings.baseUrl).origin });
  const url = URLExt.join(settings.baseUrl, 'orca/phone-address') + query;
  const response = await ServerConnection.makeRequest(url, {}, settings);
  if (!response.ok) {
    throw await ServerConnection.ResponseError.create(response);
  }
  return (await response.json()) as IAddress;
}

function Invitation({ address, code, page }: IAddress & { page: string }): React.ReactElement {
  return (
    <div className="jp-orca jp-orca-invitation">
      {address && code ? (
        <>
          <img src={code} alt={`QR code for ${address}`} />
          <code>{address}</code>
          <p>The code holds this address and no token. Log in there as you do here.</p>
        </>
      ) : (
        <>
          <p className="jp-orca-note">
            This server listens on loopback only, so a phone can’t reach it.
          </p>
          <p>
            Reach it through a JupyterHub, a VPN or a tunnel, and open JupyterLab at that address to
            get its code. “Reaching the server” in <code>docs/dashboard.md</code> has the steps.
          </p>
        </>
      )}
      <a href={page} target="_blank" rel="noreferrer">
        Open the page here
      </a>
    </div>
  );
}
