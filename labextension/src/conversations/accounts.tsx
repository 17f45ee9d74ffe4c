import * as React from 'react';

import type { IAccount } from '../api/generated';
import { Button } from '../ui/button';
import { Pending, useFact, useLoaded, useOrca } from '../ui/context';
import { announce, showError } from '../ui/dialogs';
import { SelectField, showForm, TextField } from '../ui/form';
import { useCounter } from '../ui/loading';
import { Notes } from '../ui/notes';

/** Runs a command line in one of JupyterLab's own terminals. */
export type RunInTerminal = (line: string) => Promise<void>;

export default function AccountsView({ run }: { run: RunInTerminal }): React.ReactElement {
  const { engine } = useOrca();
  const [changes, changed] = useCounter();
  const load = React.useCallback(() => engine.call('account.list', {}), [engine]);
  const { value: accounts, error } = useLoaded(load, `${useFact(view => view.epoch)} ${changes}`);
  const attempt = (title: string, work: () => Promise<unknown>) => () =>
    work().then(changed, (problem: unknown) => showError(title, problem));

  const logIn = async ({ agent, name }: IAccount) =>
    run((await engine.call('account.login', { agent, name })).text);
  const remove = async ({ agent, name }: IAccount) =>
    announce((await engine.call('account.remove', { agent, name })).text);
  const add = async () => {
    const vendors = await engine.call('account.vendors', {});
    const account = await showForm({
      title: 'Add an account',
      accept: 'Add',
      fields: values => (
        <>
          <div className="jp-orca-columns">
            <TextField values={values} name="name" label="Name" placeholder="work" />
            <SelectField
              values={values}
              name="agent"
              label="Agent"
              options={vendors.map(({ name, label }) => [name, label])}
            />
          </div>
          <TextField
            values={values}
            name="folder"
            label="Config folder"
            hint="One that is logged in already. Leave it empty for a new one, and log in next."
          />
        </>
      ),
      submit: ({ agent = '', name = '', folder }) =>
        engine.call('account.add', { agent, name, folder: folder || undefined })
    });
    account?.notes.forEach(note => announce(note, 'warning'));
  };

  return (
    <>
      <div className="jp-orca-toolbar">
        <span className="jp-orca-toolbar-text">Log in to each once, then choose it at launch.</span>
        <Button label="Add account…" primary onClick={attempt('Add an account', add)} />
      </div>
      <div className="jp-orca-sheet">
        {!accounts && <Pending error={error} />}
        {accounts?.length === 0 && (
          <p className="jp-orca-empty">
            Agents use your usual login. Add an account to have another to switch to.
          </p>
        )}
        {accounts?.map(account => {
          const name = `${account.agent}/${account.name}`;
          return (
            <div key={name} className="jp-orca-found" role="group" aria-label={name}>
              <div className="jp-orca-line">
                <span className="jp-orca-name jp-orca-item">{name}</span>
                <Button label="Log in" onClick={attempt('Log in', () => logIn(account))} />
                <Button
                  label="Remove"
                  hint="Its folder stays, with the login in it"
                  onClick={attempt('Remove the account', () => remove(account))}
                />
              </div>
              <small>{account.folder}</small>
              {account.left_out.length > 0 && (
                <small>Its agents don’t get {account.left_out.join(', ')}.</small>
              )}
              <Notes of={account.notes} />
            </div>
          );
        })}
      </div>
    </>
  );
}
