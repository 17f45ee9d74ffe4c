import * as React from 'react';

import { messageOf } from '../api/engine';
import { leftOut, leftOutOfLanding } from '../diff/choices';
import { DiffContext, type IDiffSubject } from '../diff/context';
import { Desk, useDesk } from '../diff/desk';
import { Button } from '../ui/button';
import { LinkNotice, Pending, useFact, useLoaded, useOrca, useSignal } from '../ui/context';
import { useCounter } from '../ui/loading';
import { asArguments, type Choice, keyed, useAnswers } from './answers';
import { attempted, attempts, landNow } from './attempts';
import { Card } from './card';

const PAGE = 50;

/** Nothing is written until every conflict has an answer, and then all of it lands at once. */
export default function Resolver(
  props: IDiffSubject & { onLanded: () => void }
): React.ReactElement {
  const { worktree: id, languages, rendermime, onLanded } = props;
  const orca = useOrca();
  const worktree = useFact(({ fleet }) =>
    fleet.isReady(id) ? fleet.worktrees.get(id) : undefined
  );
  const name = useFact(({ fleet }) => fleet.shortName(id));
  const connected = useFact(({ link }) => link === 'connected');
  const attempt = useSignal(attempted, () => attempts.get(id));
  const dropped = useDesk(Desk.ofDiff(id), state => state.dropped);
  const { answers, give, forget } = useAnswers(id);
  const [revision, refresh] = useCounter();
  const [commit, setCommit] = React.useState<boolean>();
  const [shown, setShown] = React.useState(PAGE);
  const [busy, setBusy] = React.useState(false);
  const [problem, setProblem] = React.useState('');

  const ready = !!worktree;
  const load = React.useCallback(async () => {
    if (!ready) {
      return undefined;
    }
    const drop = dropped.size > 0 ? await leftOut(orca.engine, id) : [];
    const args = { worktree: id, into: attempt?.into, drop };
    return keyed(await orca.engine.call('worktree.conflicts', args));
  }, [orca.engine, id, attempt, dropped, ready]);
  const { value: conflicts, error } = useLoaded(load, revision);
  const context = React.useMemo(
    () => ({ worktree: id, languages, rendermime, sideBySide: false }),
    [id, languages, rendermime]
  );

  if (!worktree) {
    return connected ? <p className="jp-orca-empty">This worktree is gone.</p> : <LinkNotice />;
  }
  const open = conflicts?.filter(({ key }) => !answers.has(key)) ?? [];
  const commits = commit ?? attempt?.commit ?? true;

  const answerRest = (choice: Choice) => {
    const possible = open.filter(({ choices }) => choices.includes(choice));
    give(possible.map(({ key }) => [key, { choice }]));
  };

  const land = async () => {
    setBusy(true);
    try {
      const settled = asArguments(conflicts ?? [], answers);
      await landNow(orca, worktree, {
        ...attempt,
        ...settled,
        drop: await leftOutOfLanding(orca.engine, id),
        commit: commits,
        on_conflict: 'stop'
      });
      forget();
      onLanded();
    } catch (failure) {
      setProblem(messageOf(failure));
      setBusy(false);
      refresh();
    }
  };

  return (
    <DiffContext.Provider value={context}>
      <div className="jp-orca-toolbar">
        <span className="jp-orca-toolbar-text" role="status">
          {conflicts && `${conflicts.length - open.length} of ${conflicts.length} settled`}
        </span>
        {open.length > 1 && (
          <>
            <Button label="Keep yours for the rest" onClick={() => answerRest('yours')} />
            <Button label="Keep theirs for the rest" onClick={() => answerRest('theirs')} />
          </>
        )}
        <Button label="Refresh" onClick={refresh} />
        <label title="Unless you have uncommitted edits in the same files">
          <input type="checkbox" checked={commits} onChange={() => setCommit(!commits)} />
          Commit
        </label>
        <button
          type="button"
          className="jp-orca-button jp-mod-primary"
          disabled={!conflicts || open.length > 0 || busy || !connected}
          onClick={() => void land()}
        >
          {worktree.race ? 'Pick' : 'Merge'}
        </button>
      </div>
      <div className="jp-orca-conflicts">
        {problem && <Pending error={problem} />}
        {!conflicts ? (
          <Pending error={error} />
        ) : (
          <p className="jp-orca-detail">
            {conflicts.length === 0 ? 'Nothing conflicts any more.' : 'Nothing has changed yet.'}{' '}
            {whatLands(dropped.size > 0, attempt?.into)}
          </p>
        )}
        {conflicts?.slice(0, shown).map(conflict => (
          <Card
            key={conflict.key}
            conflict={conflict}
            theirName={name}
            answer={answers.get(conflict.key)}
            onAnswer={answer => give([[conflict.key, answer]])}
          />
        ))}
        {conflicts && conflicts.length > shown && (
          <Button label="Show more" onClick={() => setShown(shown + PAGE)} />
        )}
      </div>
    </DiffContext.Provider>
  );
}

function whatLands(partly: boolean, into?: string | null): string {
  const part = partly ? 'Only what you ticked' : 'The whole change';
  return `${part} lands${into ? ` on ${into}` : ''}, at once, when each conflict is settled.`;
}
