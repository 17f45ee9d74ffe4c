import * as React from 'react';

import type { IConversationSummary } from '../api/generated';
import { Button } from '../ui/button';
import { Pending, useFact, useLoaded, useOrca } from '../ui/context';
import { confirm, showError } from '../ui/dialogs';
import { useCounter, useSettled } from '../ui/loading';
import { moment, spent } from '../ui/wording';

const LIMIT = 200;
const TYPING_MS = 200;

/** All conversations, also those whose worktrees are gone. */
export default function Finder({ open }: { open: (id: string) => void }): React.ReactElement {
  const { engine } = useOrca();
  const [typed, setTyped] = React.useState('');
  const search = useSettled(typed, TYPING_MS);
  const [deletions, deleted] = useCounter();

  const load = React.useCallback(
    () => engine.call('conversation.list', { search, everywhere: true, limit: LIMIT }),
    [engine, search]
  );
  const occasion = useFact(
    ({ epoch, fleet }) => `${epoch} ${[...fleet.agents.values()].filter(it => it.terminal).length}`
  );
  const { value, error } = useLoaded(load, `${occasion} ${deletions}`);
  const remove = async ({ id, agent, worktree_name }: IConversationSummary) => {
    const body = `The conversation of ${agent} in ${worktree_name} will be deleted for good. Its usage stays counted.`;
    if (await confirm('Delete the conversation?', body, 'Delete')) {
      await engine
        .call('conversation.delete', { id })
        .then(deleted, (problem: unknown) => showError('Delete the conversation', problem));
    }
  };
  return (
    <>
      <div className="jp-orca-toolbar">
        <input
          type="search"
          aria-label="Search conversations"
          placeholder="Search prompts, replies and names"
          onChange={({ target }) => setTyped(target.value)}
        />
      </div>
      <div className="jp-orca-sheet">
        {!value && <Pending error={error} />}
        {value?.length === 0 && <p className="jp-orca-empty">No conversation was found.</p>}
        {value?.map(it => (
          <div key={it.id} className="jp-orca-found" role="group" aria-label={it.worktree_name}>
            <div className="jp-orca-line">
              <span className="jp-orca-name jp-orca-item" title={it.repo}>
                {it.agent} in {it.worktree_name}
              </span>
              <Button label="Open" onClick={() => open(it.id)} />
              <Button label="Delete…" onClick={() => remove(it)} />
            </div>
            {it.task && <p className="jp-orca-detail">{it.task}</p>}
            <small>
              {moment(it.started_at)} · {it.tokens ? spent(it.tokens) : 'tokens unknown'}
            </small>
          </div>
        ))}
        {value?.length === LIMIT && <small>These are the newest. Search to find others.</small>}
      </div>
    </>
  );
}
