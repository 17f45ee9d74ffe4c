import { ellipsesIcon, MenuSvg } from '@jupyterlab/ui-components';
import * as React from 'react';

import { useOrca, useView } from './context';

/** A command, and the id of what it acts on. */
export type Invocation = [command: string, id: string];

/** A button for a command. It is there only while the command applies. */
export function Action(props: {
  run: [command: string, id: string | undefined];
  label: string;
  primary?: boolean;
}): React.ReactElement | null {
  const { commands } = useOrca();
  const { link } = useView();
  const [command, id] = props.run;
  if (id === undefined || !commands.isEnabled(command, { id })) {
    return null;
  }
  return (
    <button
      type="button"
      className={props.primary ? 'jp-orca-button jp-mod-primary' : 'jp-orca-button'}
      title={commands.caption(command)}
      disabled={link !== 'connected'}
      onClick={() => void commands.execute(command, { id })}
    >
      {props.label}
    </button>
  );
}

/** A menu of those among the commands that apply. */
export function MoreActions(props: { of: string; items: Invocation[] }): React.ReactElement | null {
  const { commands } = useOrca();
  const { link } = useView();
  const items = props.items.filter(([command, id]) => commands.isEnabled(command, { id }));
  const open = ({ currentTarget: button }: React.MouseEvent<HTMLElement>) => {
    const menu = new MenuSvg({ commands });
    items.forEach(([command, id]) => menu.addItem({ command, args: { id } }));
    menu.aboutToClose.connect(() => {
      button.focus();
      // The menu runs the chosen command only after it has closed.
      window.setTimeout(() => menu.dispose());
    });
    const { left, bottom } = button.getBoundingClientRect();
    menu.open(left, bottom);
  };
  return items.length === 0 ? null : (
    <button
      type="button"
      className="jp-orca-button jp-mod-icon"
      title="More actions"
      aria-label={`More actions for ${props.of}`}
      aria-haspopup="menu"
      disabled={link !== 'connected'}
      onClick={open}
    >
      <ellipsesIcon.react tag="span" />
    </button>
  );
}
