import * as React from 'react';

import { messageOf } from '../api/engine';
import { asArguments, keyed, useAnswers } from '../conflicts/answers';
import { Card } from '../conflicts/card';
import { DiffContext, type IDiffSubject } from '../diff/context';
import { Button } from '../ui/button';
import { Pending, useFact, useLoaded, useOrca } from '../ui/context';
import { steer } from './steering';

/** The conflicts between one task's result and those that are merged already. */
export default function Resolver(
  props: Omit<IDiffSubject, 'worktree'> & { id: string; onMerged: () => void }
): React.ReactElement {
  const { id, languages, rendermime } = props;
  const { engine } = useOrca();
  const plan = useFact(({ fleet }) => fleet.plans.get(id));
  const decision = plan?.decisions.find(({ kind }) => kind === 'conflict');
  const { answers, give, forget } = useAnswers(id);
  const [problem, setProblem] = React.useState('');
  const [busy, setBusy] = React.useState(false);
  const load = React.useCallback(
    async () => keyed(await engine.call('plan.conflicts', { plan: id })),
    [engine, id]
  );
  const { value: conflicts, error } = useLoaded(load, decision?.id);
  const worktree = plan?.worktree ?? '';
  const context = React.useMemo(
    () => ({ worktree, languages, rendermime, sideBySide: false }),
    [worktree, languages, rendermime]
  );
  if (!plan || !decision) {
    return busy ? <Pending /> : <p className="jp-orca-empty">Nothing conflicts any more.</p>;
  }
  const settled = conflicts?.filter(({ key }) => answers.has(key)).length;
  const merge = () => {
    setBusy(true);
    steer(engine, plan, 'plan.integrate', asArguments(conflicts ?? [], answers))
      .then(forget)
      .then(props.onMerged, (failure: unknown) => setProblem(messageOf(failure)))
      .finally(() => setBusy(false));
  };
  return (
    <DiffContext.Provider value={context}>
      <div className="jp-orca-toolbar">
        <span className="jp-orca-toolbar-text" role="status">
          {conflicts && `${settled} of ${conflicts.length} settled`}
        </span>
        <Button
          label="Merge"
          primary
          waiting={busy || !conflicts || settled !== conflicts.length}
          onClick={merge}
        />
      </div>
      <div className="jp-orca-conflicts">
        {problem && <Pending error={problem} />}
        {!conflicts && <Pending error={error} />}
        <p className="jp-orca-detail">
          {conflicts?.length === 0
            ? decision.text
            : '“Yours” is what the run has merged so far. Your own files stay as they are.'}
        </p>
        {conflicts?.map(conflict => (
          <Card
            key={conflict.key}
            conflict={conflict}
            theirName={decision.title}
            answer={answers.get(conflict.key)}
            onAnswer={answer => give([[conflict.key, answer]])}
          />
        ))}
      </div>
    </DiffContext.Provider>
  );
}
