import * as React from 'react';

import type { IPullRequest } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { Action } from '../ui/command-buttons';
import { useFact, useOrca } from '../ui/context';
import { Detail } from '../ui/notes';
import { checksIn, PullBadges } from './badges';

/** A worktree's pull request in the panel, with what can be done about it next. */
export function PullLine({ worktree }: { worktree: string }): React.ReactElement | null {
  const { commands } = useOrca();
  const pull = useFact(({ fleet }) => fleet.pullOf(worktree));
  return pull ? (
    <div className="jp-orca-pull-line" role="group" aria-label={`Pull request ${pull.label}`}>
      <div className="jp-orca-line">
        <button
          type="button"
          className="jp-orca-name jp-orca-link"
          title={`Show its checks and reviews\n${pull.title}`}
          onClick={() => void commands.execute(CommandIDs.openPull, { id: worktree })}
        >
          {pull.label}
        </button>
        <PullBadges pull={pull} />
      </div>
      <Detail text={pull.problem && `May be out of date: ${pull.problem}`} />
      <div className="jp-orca-buttons">
        <NextSteps pull={pull} />
      </div>
    </div>
  ) : null;
}

export function NextSteps({ pull }: { pull: IPullRequest }): React.ReactElement {
  const { worktree } = pull;
  const unmet = checksIn(pull, 'failed').length + checksIn(pull, 'pending').length;
  const objected = pull.reviews.some(({ verdict }) => verdict === 'request_changes');
  return (
    <>
      <Action run={[CommandIDs.sendChecks, worktree]} label="Send failed checks" primary />
      <Action run={[CommandIDs.sendReviews, worktree]} label="Send feedback" primary={objected} />
      <Action
        run={[CommandIDs.mergePull, worktree]}
        label={`Merge ${pull.label}`}
        primary={!unmet && !objected && !pull.conflicts}
      />
      <Action run={[CommandIDs.cleanUpPull, worktree]} label="Clean up" primary />
    </>
  );
}
