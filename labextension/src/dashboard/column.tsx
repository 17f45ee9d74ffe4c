import * as React from 'react';

import type { Fleet } from '../api/fleet';
import type { IAgent } from '../api/generated';
import { type ColumnName, decisionsOf, type IWaiting } from './attention';
import { Card } from './card';
import { DecisionCard } from './decision-card';
import { cardsIn } from './focus';

const PAGE = 50;

interface IProps {
  name: ColumnName;
  agents: IAgent[];
  /** The decisions of runs, which are listed among the agents. */
  waiting: IWaiting[];
  fleet: Fleet;
  /** Said when there are none. */
  empty: string;
}

/**
 * Under the pointer no card moves: one that leaves keeps its room, and new ones come last. One that
 * leaves with the keyboard's focus keeps its room too, so that the next key can't reach another.
 */
export function Column({ name, agents, waiting, fleet, empty }: IProps): React.ReactElement {
  const [held, setHeld] = React.useState(false);
  const [focused, setFocused] = React.useState<string>();
  const [limit, setLimit] = React.useState(PAGE);
  const [order, setOrder] = React.useState<string[]>([]);
  const all = [...agents, ...waiting.map(it => it.decision)].sort((a, b) => a.since - b.since);
  const wanted = all.slice(0, limit).map(({ id }) => id);
  const ids = arranged(order, wanted, held, focused);
  if (ids.join() !== order.join()) {
    setOrder(ids);
  }

  const list = React.useRef<HTMLDivElement>(null);
  React.useLayoutEffect(() => {
    if (held) {
      keepHeights(list.current!);
    }
  });
  const release = () => {
    setHeld(false);
    cardsIn(list.current!).forEach(card => card.style.removeProperty('min-height'));
  };
  const onFocus = ({ target }: React.FocusEvent<HTMLElement>) => {
    const card = target.closest<HTMLElement>('[data-agent]');
    setFocused(target.matches(':focus-visible') ? card?.dataset.agent : undefined);
  };

  const tabStop = focused && ids.includes(focused) ? focused : ids.at(0);
  const hidden = all.filter(({ id }) => !ids.includes(id)).length;
  return (
    <section
      className="jp-orca-column"
      aria-label={name}
      onPointerEnter={event => setHeld(event.pointerType === 'mouse')}
      onPointerLeave={release}
      onFocus={onFocus}
      onBlur={() => setFocused(undefined)}
    >
      <h2>
        {name} <span className="jp-orca-tally">{all.length}</span>
      </h2>
      <div ref={list} className="jp-orca-cards" tabIndex={-1}>
        {ids.map((id, index) => {
          const agent = fleet.agents.get(id);
          return agent ? (
            <Card
              key={id}
              agent={agent}
              column={name}
              place={agent.question ? index : undefined}
              tabStop={id === tabStop}
            />
          ) : (
            <DecisionCard
              key={id}
              id={id}
              waiting={decisionsOf(fleet).get(id)}
              place={index}
              tabStop={id === tabStop}
            />
          );
        })}
        {ids.length === 0 && <p className="jp-orca-empty">{empty}</p>}
        {hidden > 0 && (
          <button type="button" className="jp-orca-button" onClick={() => setLimit(2 * limit)}>
            Show {Math.min(hidden, limit)} more
          </button>
        )}
      </div>
    </section>
  );
}

function arranged(before: string[], wanted: string[], held: boolean, focused?: string): string[] {
  if (held) {
    return [...new Set([...before, ...wanted])];
  }
  const at = focused && !wanted.includes(focused) ? before.indexOf(focused) : -1;
  return at < 0 ? wanted : [...wanted.slice(0, at), before[at], ...wanted.slice(at)];
}

function keepHeights(list: HTMLElement): void {
  const cards = cardsIn(list);
  // All are measured before any is changed, which takes one layout and not one each.
  const heights = cards.map(card => card.getBoundingClientRect().height);
  cards.forEach((card, index) => (card.style.minHeight = `${heights[index]}px`));
}
