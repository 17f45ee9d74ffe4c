import type { ISignal } from '@lumino/signaling';
import * as React from 'react';

import { messageOf } from '../api/engine';
import { DiffContext, type IDiffSubject } from '../diff/context';
import { Desk, ReviewContext } from '../diff/desk';
import { Toggle } from '../ui/button';
import { Pending, useFact, useOrca } from '../ui/context';
import { Note, useDesign } from './design';
import { PageDialog } from './dialog';
import { PageComments } from './notes';
import { Owners } from './owners';
import { usePolled, useScreens, useVisible } from './polling';
import type { IShown } from './stream';
import { type ISurface, Surface } from './surface';
import { Address, Devices, Previews, Steps } from './toolbar';

const DESIGN_HINT = 'Click an element to comment on it, or reach it with Tab and press Enter.';

interface IBrowserProps extends IDiffSubject {
  /** Tells of a worktree in whose browser the user has opened a file. */
  previewed: ISignal<unknown, string>;
}

export default function BrowserView({ previewed, ...subject }: IBrowserProps): React.ReactElement {
  const { worktree, languages, rendermime } = subject;
  const diff = React.useMemo(
    () => ({ worktree, languages, rendermime, sideBySide: false }),
    [worktree, languages, rendermime]
  );
  const review = React.useMemo(() => {
    const desk = Desk.named(`browser ${worktree}`);
    return { desk, canComment: true, canEdit: false, canDrop: false, refresh: () => undefined };
  }, [worktree]);
  return (
    <DiffContext.Provider value={diff}>
      <ReviewContext.Provider value={review}>
        <Browser worktree={worktree} previewed={previewed} />
      </ReviewContext.Provider>
    </DiffContext.Provider>
  );
}

function Browser({ worktree, previewed }: Pick<IBrowserProps, 'worktree' | 'previewed'>) {
  const { engine } = useOrca();
  const root = React.useRef<HTMLDivElement>(null);
  const surface = React.useRef<ISurface>(null);
  const visible = useVisible(root);
  const canComment = useFact(({ fleet }) => fleet.isReady(worktree));

  // It opens on an agent's browser if that is the only one in use.
  const screens = useScreens(worktree, visible);
  const [owner, setOwner] = React.useState<string | null>();
  if (owner === undefined && screens) {
    const browsers = screens.filter(({ kind }) => kind === 'browser').map(({ agent }) => agent);
    setOwner(browsers.includes(null) ? null : (browsers.at(-1) ?? null));
  }
  React.useEffect(() => {
    const show = (_: unknown, id: string) => id === worktree && setOwner(null);
    previewed.connect(show);
    return () => void previewed.disconnect(show);
  }, [previewed, worktree]);
  const agent = owner ?? null;
  const target = React.useMemo(
    () => ({ worktree, kind: 'browser' as const, agent }),
    [worktree, agent]
  );

  const loadPorts = React.useCallback(
    () => engine.call('worktree.ports', { worktree }),
    [engine, worktree]
  );
  const ports = usePolled(loadPorts, visible) ?? [];
  const [{ state, problem }, setShown] = React.useState<IShown>({});
  const [failure, setFailure] = React.useState('');
  const [designing, setDesigning] = React.useState(false);
  const design = useDesign(target);

  const attempt = (work: Promise<unknown>) => {
    setFailure('');
    work.catch((error: unknown) => setFailure(messageOf(error)));
  };
  const focus = () => surface.current?.focus();
  const go = (url: string) => {
    attempt(engine.call('goto', { worktree, agent, url }));
    focus();
  };
  const blank = state?.url === 'about:blank';
  const trouble = failure || (designing && design.problem);
  const hint = designing ? DESIGN_HINT : state?.notice || state?.title || '';

  return (
    <div className="jp-orca-screen" ref={root}>
      <div className="jp-orca-toolbar">
        <Steps onStep={to => attempt(engine.call('browser.go', { worktree, agent, to }))} />
        <Address url={blank ? '' : (state?.url ?? '')} onGo={go} />
        {state?.loading && <span className="jp-orca-spinner" role="img" aria-label="Loading" />}
        <Owners kind="browser" screens={screens} agent={agent} onChange={setOwner} />
        <Devices
          device={state?.device ?? 'fit'}
          onChange={device => attempt(engine.call('browser.emulate', { worktree, agent, device }))}
        />
        {canComment && (
          <Toggle label="Design Mode" hint={DESIGN_HINT} on={designing} onChange={setDesigning} />
        )}
      </div>
      <Previews ports={ports} onGo={go} />
      <Surface
        ref={surface}
        target={target}
        visible={visible && owner !== undefined}
        chooser={designing ? design : undefined}
        onShown={setShown}
        onLeave={() => root.current?.querySelector('input')?.focus()}
      >
        {(!state || blank) && (
          <div className="jp-orca-cover">
            {state ? (
              <p className="jp-orca-empty">
                Start an app in one of this worktree’s terminals, and it is offered above as a
                preview. Or type an address, or the name of an HTML report.
              </p>
            ) : (
              <Pending error={problem} />
            )}
          </div>
        )}
        {trouble && (
          <div className="jp-orca-float jp-mod-top" onClick={() => setFailure('')}>
            <Pending error={trouble} />
          </div>
        )}
        {designing && <Note worktree={worktree} design={design} onEnd={focus} />}
        {state?.dialog && (
          <PageDialog
            dialog={state.dialog}
            onAnswer={gesture => {
              surface.current?.send(gesture);
              focus();
            }}
          />
        )}
      </Surface>
      <PageComments worktree={worktree} visible={visible && canComment} hint={hint} />
    </div>
  );
}
