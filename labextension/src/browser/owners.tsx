import * as React from 'react';

import type { IScreen } from '../api/generated';
import { useFact } from '../ui/context';

/** Chooses between the user's browser or display and those that sandboxed agents have. */
export function Owners(props: {
  kind: IScreen['kind'];
  screens: IScreen[] | undefined;
  agent: string | null;
  onChange: (agent: string | null) => void;
}): React.ReactElement | null {
  const { kind, screens = [], agent } = props;
  const running = screens.filter(screen => screen.kind === kind).map(screen => screen.agent);
  const agents = [...new Set([...running, agent])].filter(id => id !== null);
  return agents.length === 0 ? null : (
    <select
      aria-label={`Whose ${kind}`}
      title={`A sandboxed agent has a ${kind} of its own. What you enter there, it can use`}
      value={agent ?? ''}
      onChange={({ target }) => props.onChange(target.value || null)}
    >
      <option value="">Yours</option>
      {agents.map(id => (
        <Owner key={id} id={id} />
      ))}
    </select>
  );
}

function Owner({ id }: { id: string }): React.ReactElement {
  const name = useFact(({ fleet }) => fleet.agents.get(id)?.name ?? id);
  return <option value={id}>Agent {name}</option>;
}
