import * as React from 'react';

import type { IConflict } from '../api/generated';
import { acrossReloads } from '../ui/reloads';
import type { Attempt } from './attempts';

export type Choice = IConflict['choices'][number];

/** `text` outlives a change of mind, so that trying another choice loses no typing. */
export interface IAnswer {
  choice: Choice | 'edit';
  text?: string;
}

export interface IKeyed extends IConflict {
  /** Unlike the id, it stays the same when the file changes somewhere else. */
  key: string;
}

export function keyed(conflicts: IConflict[]): IKeyed[] {
  const seen = new Map<string, number>();
  return conflicts.map(conflict => {
    const { id, path, kind, base, yours, theirs } = conflict;
    const content = kind === 'binary' ? id : JSON.stringify([path, base, yours, theirs]);
    seen.set(content, (seen.get(content) ?? 0) + 1);
    return { ...conflict, key: `${seen.get(content)}${content}` };
  });
}

export function asArguments(
  conflicts: IKeyed[],
  answers: ReadonlyMap<string, IAnswer>
): Pick<Attempt, 'resolve' | 'edit'> {
  const resolve: Record<string, Choice> = {};
  const edit: Record<string, string> = {};
  for (const { id, key, draft } of conflicts) {
    const answer = answers.get(key);
    if (answer?.choice === 'edit') {
      edit[id] = answer.text ?? draft ?? '';
    } else if (answer) {
      resolve[id] = answer.choice;
    }
  }
  return { resolve, edit };
}

/** By worktree or run, so that neither closing the resolver nor a reload loses an answer. */
const given: Map<string, [string, IAnswer][]> = new Map(acrossReloads('answers', () => [...given]));

export function useAnswers(subject: string) {
  const [answers, setAnswers] = React.useState(() => new Map(given.get(subject)));
  return {
    answers,
    give: (more: [key: string, IAnswer][]) => {
      const all = new Map([...answers, ...more]);
      given.set(subject, [...all]);
      setAnswers(all);
    },
    forget: () => void given.delete(subject)
  };
}
