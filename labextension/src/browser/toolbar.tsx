import {
  caretLeftIcon,
  caretRightIcon,
  type LabIcon,
  refreshIcon
} from '@jupyterlab/ui-components';
import * as React from 'react';

import type { IListeningPort, IScreenState } from '../api/generated';
import { Button, IconButton } from '../ui/button';

export type Step = 'back' | 'forward' | 'reload';
type Device = IScreenState['device'];

const STEPS: [Step, string, LabIcon][] = [
  ['back', 'Back', caretLeftIcon],
  ['forward', 'Forward', caretRightIcon],
  ['reload', 'Reload', refreshIcon]
];
const DEVICES: Record<Device, string> = {
  fit: 'Fit tab',
  desktop: 'Desktop',
  tablet: 'Tablet',
  phone: 'Phone'
};

export function Steps({ onStep }: { onStep: (to: Step) => void }): React.ReactElement {
  return (
    <>
      {STEPS.map(([to, label, icon]) => (
        <IconButton key={to} icon={icon} label={label} onClick={() => onStep(to)} />
      ))}
    </>
  );
}

export function Address(props: { url: string; onGo: (url: string) => void }): React.ReactElement {
  const [typed, setTyped] = React.useState<string>();
  return (
    <input
      className="jp-orca-address"
      aria-label="Address"
      placeholder="An address, a port or an HTML file"
      spellCheck={false}
      value={typed ?? props.url}
      onChange={({ target }) => setTyped(target.value)}
      onFocus={({ target }) => target.select()}
      onBlur={() => setTyped(undefined)}
      onKeyDown={({ key, currentTarget: { value } }) => {
        if (key === 'Enter' && value.trim()) {
          props.onGo(value);
        } else if (key === 'Escape') {
          setTyped(undefined);
        }
      }}
    />
  );
}

export function Devices(props: {
  device: Device;
  onChange: (device: Device) => void;
}): React.ReactElement {
  return (
    <select
      aria-label="Device"
      value={props.device}
      onChange={({ target }) => props.onChange(target.value as Device)}
    >
      {Object.entries(DEVICES).map(([device, label]) => (
        <option key={device} value={device}>
          {label}
        </option>
      ))}
    </select>
  );
}

export function Previews(props: {
  ports: IListeningPort[];
  onGo: (url: string) => void;
}): React.ReactElement {
  return (
    <div className="jp-orca-toolbar" role="group" aria-label="Previews">
      <small>{props.ports.length > 0 ? 'Preview' : 'No program here listens on a port.'}</small>
      {props.ports.map(({ port, program, url }) => (
        <Button
          key={port}
          label={`${program} :${port}`}
          hint={url}
          onClick={() => props.onGo(url)}
        />
      ))}
    </div>
  );
}
