import * as React from 'react';

import { messageOf } from '../api/engine';
import type { IPickedElement } from '../api/generated';
import { Composer } from '../diff/comments/composer';
import { useReview } from '../diff/desk';
import { Button } from '../ui/button';
import { useOrca } from '../ui/context';
import type { Point } from './gestures';
import type { ITarget } from './stream';
import type { IChooser } from './surface';

const NOTE = 'element';

interface IChoice {
  element: IPickedElement;
  point?: Point;
  outward: number;
}

export interface IDesign extends IChooser {
  choice?: IChoice;
  problem: string;
  widen(): void;
  clear(): void;
}

/** Design Mode's state: the element under the mouse, and the one that a note is written on. */
export function useDesign({ worktree, agent }: ITarget): IDesign {
  const { engine } = useOrca();
  const { desk } = useReview();
  const [hovered, setHovered] = React.useState<IPickedElement>();
  const [choice, setChoice] = React.useState<IChoice>();
  const [problem, setProblem] = React.useState('');
  const mouse = React.useRef<{ at?: Point; busy: boolean; clicks: number }>({
    busy: false,
    clicks: 0
  }).current;

  // One question at a time, and then one about wherever the mouse has got to.
  const hover = async (point: Point | undefined) => {
    mouse.at = point;
    if (!point) {
      setHovered(undefined);
    } else if (!mouse.busy) {
      mouse.busy = true;
      const args = { worktree, agent, point, details: false };
      const element = await engine.call('viewer.pick', args).catch(() => undefined);
      mouse.busy = false;
      setHovered(mouse.at && element);
      if (mouse.at !== point) {
        void hover(mouse.at);
      }
    }
  };
  const choose = async (point: Point | undefined, outward = 0) => {
    const click = ++mouse.clicks;
    try {
      const element = await engine.call('viewer.pick', { worktree, agent, point, outward });
      if (click === mouse.clicks) {
        const end = desk.typed.get(NOTE)?.length ?? 0;
        desk.carets.set(NOTE, [end, end]);
        setChoice({ element, point, outward });
        setProblem('');
        void hover(undefined);
      }
    } catch (error) {
      setProblem(messageOf(error));
    }
  };
  return {
    outlined: hovered ?? choice?.element,
    choice,
    problem,
    hover: point => void hover(point),
    choose: point => void choose(point),
    widen: () => void (choice && choose(choice.point, choice.outward + 1)),
    clear: () => {
      desk.typed.delete(NOTE);
      setChoice(undefined);
    }
  };
}

/** The box for a note on the chosen element. It floats over the half that doesn't have that. */
export function Note(props: {
  worktree: string;
  design: IDesign;
  onEnd: () => void;
}): React.ReactElement | null {
  const { engine } = useOrca();
  const { worktree, design } = props;
  if (!design.choice) {
    return null;
  }
  const { page, label, box, selector, html, css, view, picture } = design.choice.element;
  const about = { worktree, path: page, selector, html, css, view, picture };
  return (
    <div className={`jp-orca-float ${box[1] + box[3] / 2 > 0.5 ? 'jp-mod-top' : ''}`}>
      <Composer
        key={`${selector} ${box.join()}`}
        id={NOTE}
        title={`Comment on ${label}`}
        onSave={text => engine.call('comment.annotate', { ...about, text })}
        onEnd={() => {
          design.clear();
          props.onEnd();
        }}
      >
        <div className="jp-orca-line">
          <span className="jp-orca-item">
            <img className="jp-orca-crop" alt={label} src={`data:image/png;base64,${picture}`} />
          </span>
          <Button
            label="Select parent"
            hint="Take the element around this one"
            onClick={() => design.widen()}
          />
        </div>
      </Composer>
    </div>
  );
}
