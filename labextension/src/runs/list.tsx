import * as React from 'react';

import type { IPlanBrief, Status } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { Badge } from '../ui/badge';
import { Action, MoreActions } from '../ui/command-buttons';
import { LinkNotice, useFact, useItems, useOrca } from '../ui/context';

const SHOWN = 6;

const BADGES: Record<IPlanBrief['state'], Status> = {
  planning: 'working',
  draft: 'idle',
  running: 'working',
  needs_you: 'needs_you',
  review: 'done',
  done: 'done',
  failed: 'failed',
  stopped: 'stopped',
  discarded: 'stopped'
};

/** For the panel: a repository's latest plans and runs. */
export function Runs({ repo }: { repo: string }): React.ReactElement {
  const plans = useItems(fleet =>
    [...fleet.plans.values()].filter(plan => plan.repo === repo && plan.state !== 'discarded')
  );
  return (
    <>
      <div className="jp-orca-heading">
        <h3>Runs</h3>
        <Action run={[CommandIDs.newPlan, repo]} label="New plan" />
        <MoreActions
          of="runs"
          items={[
            [CommandIDs.startRecipe, repo],
            [CommandIDs.showRuns, '']
          ]}
        />
      </div>
      {plans
        .slice(-SHOWN)
        .reverse()
        .map(plan => (
          <Row key={plan.id} plan={plan} />
        ))}
      {plans.length > SHOWN && <Action run={[CommandIDs.showRuns, '']} label="All runs" />}
    </>
  );
}

/** For a tab: those of all repositories. */
export default function AllRuns(): React.ReactElement {
  const plans = useFact(({ fleet }) => fleet.plans);
  return (
    <div className="jp-orca-runs">
      <div className="jp-orca-buttons">
        <Action run={[CommandIDs.newPlan, '']} label="New plan" primary />
        <Action run={[CommandIDs.startRecipe, '']} label="Start a recipe" />
      </div>
      <LinkNotice />
      {plans.size === 0 && (
        <p className="jp-orca-empty">
          No runs yet. Have an agent split an objective into tasks, or start a recipe.
        </p>
      )}
      {[...plans.values()].reverse().map(plan => (
        <Row key={plan.id} plan={plan} />
      ))}
    </div>
  );
}

function Row({ plan }: { plan: IPlanBrief }): React.ReactElement {
  const { commands } = useOrca();
  const { id, name } = plan;
  return (
    <div className="jp-orca-card jp-orca-row" role="group" aria-label={name}>
      <div className="jp-orca-line">
        <button
          type="button"
          className="jp-orca-link jp-orca-name"
          title={`Open ${name}`}
          onClick={() => void commands.execute(CommandIDs.openRun, { id })}
        >
          {name}
        </button>
        <Badge status={BADGES[plan.state]} />
      </div>
      {plan.run && <progress value={plan.finished} max={plan.total || 1} aria-label="Finished" />}
      <p className="jp-orca-detail">{plan.summary}</p>
    </div>
  );
}
