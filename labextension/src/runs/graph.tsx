import * as React from 'react';

import type { IGraphNode, IRunBoard } from '../api/generated';
import { Drawing } from '../scoreboard/part';

const DIRECTIONS: Partial<Record<string, [x: number, y: number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1]
};

interface IProps {
  board: IRunBoard;

  selected: string | undefined;
  /** The others are faded. */
  matching: ReadonlySet<string> | undefined;
  onSelect: (id: string) => void;
}

/** Tab stops at one task, and the arrow keys reach the others. */
export function Graph({ board, selected, matching, onSelect }: IProps): React.ReactElement {
  const frame = React.useRef<HTMLDivElement>(null);
  const element = (id: string) =>
    frame.current?.querySelector<SVGGElement>(`[data-task="${CSS.escape(id)}"]`);
  React.useEffect(() => {
    // Not `scrollIntoView`, which would move the notebook too.
    const node = selected && element(selected)?.getBoundingClientRect();
    const { top, bottom, height } = frame.current!.getBoundingClientRect();
    if (node && (node.top < top || node.bottom > bottom)) {
      frame.current!.scrollTop += node.top - top - height / 2;
    }
  }, [selected]);

  const onKeyDown = (event: React.KeyboardEvent) => {
    const from = board.nodes.find(({ id }) => id === (event.target as SVGElement).dataset.task);
    const direction = DIRECTIONS[event.key];
    if (from && (direction || event.key === ' ' || event.key === 'Enter') && !event.shiftKey) {
      const { id } = (direction && neighbour(board.nodes, from, direction)) ?? from;
      onSelect(id);
      element(id)?.focus({ preventScroll: true });
      event.preventDefault();
      event.stopPropagation();
    }
  };
  const lines = (near: boolean) =>
    board.edges
      .filter(({ source, target }) => (source === selected || target === selected) === near)
      .map(({ path }) => path)
      .join('');
  return (
    // The attribute keeps a notebook from taking the arrow keys to move between cells.
    <div ref={frame} className="jp-orca-graph" data-lm-suppress-shortcuts onKeyDown={onKeyDown}>
      <svg
        viewBox={`0 0 ${board.width} ${board.height}`}
        width={board.width}
        role="listbox"
        aria-label="Tasks"
      >
        <path className="jp-orca-edges" d={lines(false)} />
        <path className="jp-orca-edges jp-mod-near" d={lines(true)} />
        {board.nodes.map((node, index) => (
          <Node
            key={node.id}
            {...node}

            selected={node.id === selected}
            tabStop={selected ? node.id === selected : index === 0}
            faded={!!matching && !matching.has(node.id)}
            onSelect={onSelect}
          />
        ))}
      </svg>
    </div>
  );
}

const Node = React.memo(function Node(
  props: IGraphNode & {
    selected: boolean;
    tabStop: boolean;
    faded: boolean;
    onSelect: (id: string) => void;
  }
) {
  return (
    <g
      className={props.faded ? 'jp-orca-node jp-mod-faded' : 'jp-orca-node'}
      transform={`translate(${props.x} ${props.y})`}
      role="option"

      aria-selected={props.selected}
      tabIndex={props.tabStop ? 0 : -1}
      data-task={props.id}
      onClick={() => props.onSelect(props.id)}
    >
      <Drawing svg={props.svg} />
    </g>
  );
});

/** The nodes are in reading order. */
function neighbour(nodes: IGraphNode[], from: IGraphNode, [across, down]: [number, number]) {
  if (across) {
    return nodes[nodes.indexOf(from) + across] as IGraphNode | undefined;
  }
  const distance = ({ x, y }: IGraphNode) => 1e4 * Math.abs(y - from.y) + Math.abs(x - from.x);
  const beyond = nodes.filter(({ y }) => Math.sign(y - from.y) === down);
  return beyond.sort((a, b) => distance(a) - distance(b)).at(0);
}
