import * as React from 'react';

import type { Engine } from '../api/engine';
import type { Fleet } from '../api/fleet';
import type { IPullDetails, IPullRequest, IPullReview, IWorktree } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { perform } from '../commands/perform';
import { WORKTREE } from '../commands/subjects';
import type { IOrca } from '../tokens';
import { announce, confirm } from '../ui/dialogs';
import { Checkbox, SelectField, showForm, TextField } from '../ui/form';
import { count } from '../ui/wording';
import { checksIn } from './badges';

type PullMethod = IPullDetails['methods'][number];
type ReviewVerdict = IPullReview['verdict'];

const METHODS: Record<PullMethod, string> = {
  merge: 'Merge commit',
  squash: 'Squash',
  rebase: 'Rebase'
};
const VERDICTS: Record<ReviewVerdict, string> = {
  comment: 'Comment',
  approve: 'Approve',
  request_changes: 'Request changes'
};

export async function sendFeedback(
  engine: Engine,
  worktree: string,
  what: { checks?: string[]; comments?: string[] }
): Promise<void> {
  const task = {
    doing: 'Fetching the feedback…',
    repo: engine.fleet.worktrees.get(worktree)?.repo
  };
  const agent = await perform(engine, 'pull.send', { worktree, ...what }, task);
  announce(`Sent to ${agent.name}.`);
}

async function merge(engine: Engine, { id, repo }: IWorktree, seen: IPullRequest): Promise<void> {
  const task = { doing: `Looking at ${seen.label}…`, repo };
  const pull = await perform(engine, 'pull.show', { worktree: id }, task);
  const unmet = [...checksIn(pull, 'failed'), ...checksIn(pull, 'pending')];
  if (pull.head !== seen.head) {
    throw new Error(`${pull.label} has new commits, so nothing was merged. Look at them first.`);
  }
  const merged = await showForm({
    title: `Merge ${pull.label} into ${pull.base}?`,
    accept: 'Merge',
    destructive: true,
    fields: values => (
      <>
        <p>
          {pull.title}, at <code>{pull.head.slice(0, 8)}</code> and at no later commit.
        </p>
        <SelectField
          values={values}
          name="method"
          label="How"
          options={pull.methods.map(method => [method, METHODS[method]])}
        />
        {unmet.length > 0 && (
          <Checkbox
            values={values}
            name="despite"
            label={`Merge although ${unmet.map(({ name }) => name).join(', ')} did not pass`}
          />
        )}
      </>
    ),
    submit: ({ method, despite }) =>
      perform(
        engine,
        'pull.merge',
        { worktree: id, head: seen.head, method: method as PullMethod, despite_checks: !!despite },
        { doing: 'Merging…', repo }
      )
  });
  if (merged) {
    announce([`${merged.label} is ${merged.state}.`, ...merged.notes].join(' '));
  }
}

async function review(engine: Engine, { id, repo }: IWorktree, pull: IPullRequest): Promise<void> {
  const comments = await engine.call('comment.list', { worktree: id });
  const drafts = comments.filter(({ state, element }) => state === 'draft' && !element).length;
  const submitted = await showForm({
    title: `Review ${pull.label}`,
    accept: 'Submit',
    fields: values => (
      <>
        <p>It will have {count(drafts, 'draft comment')} from the diff, under your name.</p>
        <TextField values={values} name="body" label="Summary" rows={4} />
        <SelectField
          values={values}
          name="verdict"
          label="Verdict"
          options={Object.entries(VERDICTS)}
        />
        {values.verdict && (
          <Checkbox values={values} name="again" label="Even if part of it has arrived before" />
        )}
      </>
    ),
    submit: ({ body, verdict, again }) =>
      perform(
        engine,
        'pull.review',
        { worktree: id, body, verdict: verdict as ReviewVerdict, again: !!again },
        { doing: 'Submitting…', repo }
      )
  });
  if (submitted) {
    announce(submitted.notes.join('\n'));
  }
}

export function addPullCommands({ engine, actions, commands }: IOrca): void {
  const add = (
    command: string,
    action: {
      label: string;
      caption: string;
      when: (pull: IPullRequest, ready: boolean) => boolean;
      run: (worktree: IWorktree, pull: IPullRequest) => unknown;
    }
  ) =>
    actions.add(command, WORKTREE, {
      ...action,
      when: ({ id, state }: IWorktree, fleet: Fleet) => {
        const pull = fleet.pullOf(id);
        return !!pull && action.when(pull, state === 'ready');
      },
      run: worktree => action.run(worktree, engine.fleet.pullOf(worktree.id)!)
    });

  add(CommandIDs.sendChecks, {
    label: 'Send Failed Checks to the Agent',
    caption: 'Give the agent the logs of the checks that failed',
    when: (pull, ready) => ready && pull.state === 'open' && checksIn(pull, 'failed').length > 0,
    run: ({ id }) => sendFeedback(engine, id, { checks: [] })
  });
  add(CommandIDs.sendReviews, {
    label: 'Send Reviewers’ Comments to the Agent',
    caption: 'Give the agent the comments that are not resolved',
    when: (pull, ready) =>
      ready &&
      pull.state === 'open' &&
      (pull.comment_count > 0 || pull.reviews.some(({ verdict }) => verdict !== 'approve')),
    run: ({ id }) => sendFeedback(engine, id, { comments: [] })
  });
  add(CommandIDs.submitReview, {
    label: 'Submit Review…',
    caption: 'Submit the draft comments as a review of the pull request',
    when: (pull, ready) => ready && pull.state === 'open',
    run: (worktree, pull) => review(engine, worktree, pull)
  });
  add(CommandIDs.mergePull, {
    label: 'Merge Pull Request…',
    caption: 'Merge it on the service, at the commit that is shown',
    when: pull => pull.state === 'open' && !pull.draft,
    run: (worktree, pull) => merge(engine, worktree, pull)
  });
  add(CommandIDs.cleanUpPull, {
    label: 'Clean Up After the Merge…',
    caption: 'Remove the worktree and its branch, unless it has later work',
    when: (pull, ready) => ready && pull.state === 'merged',
    run: async ({ id, name, repo }, pull) => {
      const effect = `${pull.label} is merged. Agents, terminals and kernels are stopped, the worktree goes to the trash, and its branch is deleted.`;
      if (await confirm(`Clean up ${name}?`, effect, 'Clean up')) {
        const task = { doing: `Putting ${name} away…`, repo };
        const { notes } = await perform(engine, 'pull.clean', { worktree: id }, task);
        announce([`${name} is in the trash.`, ...notes].join('\n'));
      }
    }
  });

  actions.addForRepository(CommandIDs.checkOutPull, {
    label: 'Open a Pull Request as a Worktree…',
    caption: 'Check out a pull request, or bring its worktree up to date',
    run: async ({ path: repo }) => {
      const worktree = await showForm({
        title: 'Open a pull request',
        accept: 'Open',
        fields: values => (
          <>
            <TextField values={values} name="pull" label="Link or number" />
            <Checkbox
              values={values}
              name="trust"
              label="I trust its files: give it my data, and run scripts and hooks on it"
            />
          </>
        ),
        submit: ({ pull = '', trust }) =>
          perform(
            engine,
            'pull.checkout',
            { pull, repo, trust: !!trust },
            { doing: 'Fetching…', repo }
          )
      });
      if (worktree) {
        announce([`${worktree.name} is ready.`, ...worktree.notes].join('\n'));
        await commands.execute(CommandIDs.openDiff, { id: worktree.id });
      }
    }
  });
}
