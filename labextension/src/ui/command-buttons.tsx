import { ellipsesIcon, MenuSvg } from '@jupyterlab/ui-components';
import * as React from 'react';

import { Button } from './button';
import { useFact, useOrca } from './context';

/** A command, and the id of what it acts on. */
export type Invocation = [command: string, id: string];

/** A button for a command. It is there only while the command applies. */
export function Action(props: {
  run: [command: string, id: string | undefined];
  label: string;
  primary?: boolean;
  shortcut?: string;
}): React.ReactElement | null {
  const { commands } = useOrca();
  const [command, id] = props.run;
  const applies = useFact(() => id !== undefined && commands.isEnabled(command, { id }));
  return applies ? (
    <Button
      label={props.label}
      hint={commands.caption(command)}
      primary={props.primary}
      shortcut={props.shortcut}
      onClick={() => commands.execute(command, { id })}
    />
  ) : null;
}

/** A menu of those among the commands that apply. */
export function MoreActions(props: { of: string; items: Invocation[] }): React.ReactElement | null {
  const { commands } = useOrca();
  const connected = useFact(view => view.link === 'connected');
  const applies = ([command, id]: Invocation) => commands.isEnabled(command, { id });
  const offered = useFact(() => props.items.some(applies));
  const open = ({ currentTarget: button }: React.MouseEvent<HTMLElement>) => {
    const menu = new MenuSvg({ commands });
    props.items.filter(applies).forEach(([command, id]) => menu.addItem({ command, args: { id } }));
    menu.aboutToClose.connect(() => {
      button.focus();
      // The menu runs the chosen command only after it has closed.
      window.setTimeout(() => menu.dispose());
    });
    const { left, bottom } = button.getBoundingClientRect();
    menu.open(left, bottom);
  };
  return !offered ? null : (
    <button
      type="button"
      className="jp-orca-button jp-mod-icon"
      title="More actions"
      aria-label={`More actions for ${props.of}`}
      aria-haspopup="menu"
      disabled={!connected}
      onClick={open}
    >
      <ellipsesIcon.react tag="span" />
    </button>
  );
}
