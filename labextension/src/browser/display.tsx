import * as React from 'react';

import { perform } from '../commands/perform';
import { Button } from '../ui/button';
import { Pending, useOrca } from '../ui/context';
import { showForm, TextField } from '../ui/form';
import { Owners } from './owners';
import { useScreens, useVisible } from './polling';
import type { IShown } from './stream';
import { Surface } from './surface';

export default function DisplayView({ worktree }: { worktree: string }): React.ReactElement {
  const { engine } = useOrca();
  const root = React.useRef<HTMLDivElement>(null);
  const visible = useVisible(root);
  const screens = useScreens(worktree, visible);
  const displays = screens?.filter(({ kind }) => kind === 'display') ?? [];
  // Until the user chooses, it follows whoever has started one last.
  const [chosen, choose] = React.useState<string | null>();
  const agent = chosen === undefined ? (displays.at(-1)?.agent ?? null) : chosen;
  const running = displays.some(display => display.agent === agent);
  const target = React.useMemo(
    () => ({ worktree, kind: 'display' as const, agent }),
    [worktree, agent]
  );
  const [{ state, problem }, setShown] = React.useState<IShown>({});

  const launch = () =>
    showForm({
      title: 'Launch a desktop program',
      accept: 'Launch',
      fields: values => (
        <TextField
          values={values}
          name="command"
          label="Command"
          hint={agent ? 'This is the agent’s display, so it can operate the program.' : undefined}
        />
      ),
      submit: ({ command }) =>
        perform(
          engine,
          'computer.launch',
          { worktree, agent, command },
          { doing: 'Launching…', repo: engine.fleet.worktrees.get(worktree)?.repo }
        )
    });

  return (
    <div className="jp-orca-screen" ref={root}>
      <div className="jp-orca-toolbar">
        <span className="jp-orca-toolbar-text">A virtual display, apart from any real desktop</span>
        <Owners kind="display" screens={screens} agent={agent} onChange={choose} />
        <Button label="Launch…" onClick={launch} />
      </div>
      <Surface
        target={target}
        visible={visible && running}
        onShown={setShown}
        onLeave={() => root.current?.querySelector('button')?.focus()}
      >
        {!(running && state) && (
          <div className="jp-orca-cover">
            {running || !screens ? (
              <Pending error={problem} />
            ) : (
              <p className="jp-orca-empty">
                Nothing is shown here yet. Launch a program, or wait for an agent to do so.
              </p>
            )}
          </div>
        )}
      </Surface>
    </div>
  );
}
