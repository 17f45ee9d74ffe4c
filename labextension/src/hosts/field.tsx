import * as React from 'react';

import type { Fleet } from '../api/fleet';
import { Field, type Values } from '../ui/form';
import { takesWork } from './state';

/** Where the work runs. Without a host there is nothing to ask. */
export function HostField(props: {
  fleet: Fleet;
  values: Values;
  always?: boolean;
}): React.ReactElement | null {
  const hosts = [...props.fleet.hosts.values()].filter(takesWork);
  return hosts.length === 0 && !props.always ? null : (
    <Field label="Run on" hint="A host gets the files and the data, and uses its own logins.">
      <select name="host" defaultValue={props.values.host}>
        <option value="">This machine</option>
        {hosts.map(({ name, state }) => (
          <option key={name} value={name}>
            {state === 'unreachable' ? `${name} (unreachable)` : name}
          </option>
        ))}
      </select>
    </Field>
  );
}
