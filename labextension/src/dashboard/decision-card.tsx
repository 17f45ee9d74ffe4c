import * as React from 'react';

import { CommandIDs } from '../commands/ids';
import { Decision, DECISION_NAMES } from '../runs/decision';
import { Chip } from '../ui/badge';
import { Action } from '../ui/command-buttons';
import { Elapsed } from '../ui/elapsed';
import type { IWaiting } from './attention';

/** A run's decision. Once settled it keeps its room for as long as the column holds it. */
export function DecisionCard(props: {
  id: string;
  waiting: IWaiting | undefined;
  place: number;
  tabStop: boolean;
}): React.ReactElement {
  const { id, waiting, place } = props;
  const frame = { tabIndex: props.tabStop ? 0 : -1, 'data-agent': id };
  if (!waiting) {
    return (
      <article className="jp-orca-agent jp-mod-left" aria-label="Settled" {...frame}>
        <small>Settled</small>
      </article>
    );
  }
  const { plan, decision } = waiting;
  const title = decision.title || plan.name;
  return (
    <article className="jp-orca-agent" aria-label={title} {...frame}>
      <h3 className="jp-orca-item" title={title}>
        {title}
      </h3>
      <div className="jp-orca-line">
        <Chip look={[DECISION_NAMES[decision.kind], '?', 'needs_you']} />
        <Elapsed since={decision.since} />
      </div>
      <small className="jp-orca-item" title={plan.name}>
        {plan.name}
      </small>
      <Decision plan={plan} decision={decision} place={place} />
      <div className="jp-orca-buttons">
        <Action run={[CommandIDs.openRun, plan.id]} label="Open run" shortcut="Enter" />
      </div>
    </article>
  );
}
