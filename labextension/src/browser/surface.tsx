import * as React from 'react';

import type { IGesture, IPickedElement } from '../api/generated';
import { useOrca } from '../ui/context';
import { isShortcut, keyGesture, mouseGesture, type Point, pointOf } from './gestures';
import { type IShown, type ITarget, Stream } from './stream';

/** In Design Mode the mouse chooses elements, and the page sees only its wheel. */
export interface IChooser {
  outlined?: IPickedElement;
  hover(point: Point | undefined): void;
  /** Without a point, the element that has the focus. */
  choose(point: Point | undefined): void;
}

export interface ISurface {
  send(gesture: IGesture): void;
  focus(): void;
}

interface ISurfaceProps {
  target: ITarget;
  visible: boolean;
  chooser?: IChooser;
  onShown: (shown: IShown) => void;
  onLeave: () => void;
  children?: React.ReactNode;
}

/** The picture of a browser or display, which takes the mouse and the keys. */
export const Surface = React.forwardRef<ISurface, ISurfaceProps>(function Surface(props, ref) {
  const { target, visible, chooser, onShown } = props;
  const { engine } = useOrca();
  const stage = React.useRef<HTMLDivElement>(null);
  const canvas = React.useRef<HTMLCanvasElement>(null);
  const keys = React.useRef<HTMLTextAreaElement>(null);
  const stream = React.useRef<Stream>();
  const send = (gesture: IGesture) => stream.current?.send(gesture);
  const focus = () => keys.current?.focus({ preventScroll: true });
  React.useImperativeHandle(ref, () => ({ send, focus }));

  React.useEffect(() => {
    if (!visible) {
      return;
    }
    const [area, picture] = [stage.current!, canvas.current!];
    const opened = (stream.current = new Stream(engine, target, picture, onShown));
    // Watching an agent must not change the layout that it works with.
    const observer = new ResizeObserver(() => {
      if (target.kind === 'browser' && !target.agent && area.clientWidth > 0) {
        opened.fit(area.clientWidth, area.clientHeight);
      }
    });
    observer.observe(area);
    // React's own listener is passive, and couldn't keep JupyterLab from scrolling.
    const wheel = (event: WheelEvent) => {
      event.preventDefault();
      opened.send(mouseGesture('wheel', event, picture));
    };
    picture.addEventListener('wheel', wheel, { passive: false });
    return () => {
      picture.removeEventListener('wheel', wheel);
      observer.disconnect();
      opened.close();
    };
  }, [engine, target, visible, onShown]);

  const onMouse = (type: 'move' | 'down' | 'up') => (event: React.MouseEvent<HTMLElement>) => {
    const point = pointOf(event.nativeEvent, event.currentTarget);
    if (type === 'down') {
      event.preventDefault();
      focus();
    }
    if (!chooser) {
      send(mouseGesture(type, event.nativeEvent, event.currentTarget));
    } else if (type === 'move') {
      chooser.hover(point);
    } else if (type === 'up' && event.button === 0) {
      chooser.choose(point);
    }
  };

  const onKeyDown = (event: React.KeyboardEvent) => {
    const gesture = keyGesture(event);
    if (!gesture || isShortcut(event, 'v')) {
      return;
    }
    event.preventDefault();
    if (event.key === 'Escape' && event.shiftKey) {
      props.onLeave();
    } else if (chooser && event.key === 'Enter') {
      chooser.choose(undefined);
    } else if (target.kind === 'browser' && isShortcut(event, 'cx')) {
      stream.current?.copy();
      send(gesture);
    } else {
      send(gesture);
    }
  };
  const flush = ({
    currentTarget: area,
    nativeEvent
  }: React.SyntheticEvent<HTMLTextAreaElement>) => {
    if (area.value && !(nativeEvent as InputEvent).isComposing) {
      send({ type: 'text', text: area.value });
      area.value = '';
    }
  };

  const outlined = chooser?.outlined;
  const [left, top, width, height] = outlined?.box.map(part => `${100 * part}%`) ?? [];
  return (
    <div className="jp-orca-stage" ref={stage}>
      <div className={chooser ? 'jp-orca-glass jp-mod-choosing' : 'jp-orca-glass'}>
        <canvas
          ref={canvas}
          data-jp-suppress-context-menu
          onContextMenu={event => event.preventDefault()}
          // A drag goes on beyond the picture's edge.
          onPointerDown={event => event.currentTarget.setPointerCapture(event.pointerId)}
          onMouseDown={onMouse('down')}
          onMouseMove={onMouse('move')}
          onMouseUp={onMouse('up')}
          onMouseLeave={() => chooser?.hover(undefined)}
        />
        {outlined && (
          <div className="jp-orca-outline" style={{ left, top, width, height }}>
            <span className={outlined.box[1] < 0.05 ? 'jp-mod-inside' : ''}>{outlined.label}</span>
          </div>
        )}
        <textarea
          ref={keys}
          aria-label={`Keys for the ${target.kind}. Shift+Escape leaves it`}
          autoCapitalize="off"
          spellCheck={false}
          data-lm-suppress-shortcuts
          onKeyDown={onKeyDown}
          onInput={flush}
          onCompositionEnd={flush}
        />
      </div>
      {props.children}
    </div>
  );
});
