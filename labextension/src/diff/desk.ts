import { UUID } from '@lumino/coreutils';
import * as React from 'react';

import type { IComment, ISelection } from '../api/generated';
import { acrossReloads } from '../ui/reloads';
import type { ISides } from './context';

export type Place = Pick<IComment, 'path' | 'side' | 'cell' | 'line' | 'end_line' | 'quote'>;

/** A comment that is being written, or an edit of the code in `quote`, as it was at `version`. */
export interface IWriting extends Place, Omit<ISides, 'against'> {
  id: string;
  kind: 'comment' | 'edit';
  version: string;
  language?: string;
  cellId?: string | null;
  /** The line at which an editor opens. */
  at?: number;
}

interface IDeskState {
  writings: IWriting[];
  /** What is left out of a landing, by path. */
  dropped: ReadonlyMap<string, ISelection>;
  /** Files that were folded or unfolded by hand. */
  folded: ReadonlyMap<string, boolean>;
  /** The file that is being read. */
  current?: string;
}

/** What a reader has in hand. It outlives the elements, which come and go as files change. */
export class Desk {
  private static readonly all = new Map<string, Desk>();

  state: IDeskState;

  /** What has been typed, by id. It is not in the state, so that typing draws only its own box. */
  readonly typed: Map<string, string>;

  /** Where the caret goes in a box that is drawn anew while it has the focus. */
  readonly carets = new Map<string, [start: number, end: number]>();

  private readonly listeners = new Set<() => void>();

  private constructor(name: string) {
    const kept = acrossReloads(name, () => ({
      writings: this.state.writings.filter(({ id }) => this.typed.has(id)),
      dropped: [...this.state.dropped],
      typed: [...this.typed]
    }));
    this.state = {
      writings: kept?.writings ?? [],
      dropped: new Map(kept?.dropped),
      folded: new Map()
    };
    this.typed = new Map(kept?.typed);
  }

  /** One for each name, so that neither closing a tab nor a reload loses what was typed. */
  static named(name: string): Desk {
    if (!Desk.all.has(name)) {
      Desk.all.set(name, new Desk(name));
    }
    return Desk.all.get(name)!;
  }

  /** That of a worktree's own diff, which says what lands. */
  static ofDiff(worktree: string): Desk {
    return Desk.named(`diff ${worktree}`);
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  update(change: Partial<IDeskState>): void {
    this.state = { ...this.state, ...change };
    this.listeners.forEach(listener => listener());
  }

  /** Start writing, with what was typed so far into the one that this is `instead` of. */
  begin(writing: Omit<IWriting, 'id'>, instead?: IWriting): void {
    const id = UUID.uuid4();
    const text = (instead && this.typed.get(instead.id)) ?? '';
    if (text) {
      this.typed.set(id, text);
    }
    this.carets.set(id, [text.length, text.length]);
    const kept = this.state.writings.filter(
      other => other.id !== instead?.id && (other.kind === 'edit' || this.typed.get(other.id))
    );
    this.update({ writings: [...kept, { ...writing, id }] });
  }

  end(id: string): void {
    this.typed.delete(id);
    this.update({ writings: this.state.writings.filter(writing => writing.id !== id) });
  }

  fold(path: string, folded: boolean | undefined): void {
    this.update({ folded: changed(this.state.folded, [[path, folded]]) });
  }

  drop(changes: [path: string, selection: ISelection | undefined][]): void {
    this.update({ dropped: changed(this.state.dropped, changes) });
  }
}

function changed<T>(map: ReadonlyMap<string, T>, changes: [string, T | undefined][]) {
  const copy = new Map(map);
  changes.forEach(([key, value]) =>
    value === undefined ? copy.delete(key) : copy.set(key, value)
  );
  return copy;
}

/** The desk, and what may be done in this comparison. */
export interface IReviewContext {
  desk: Desk;
  canComment: boolean;
  canEdit: boolean;
  canDrop: boolean;
  /** List the files again. */
  refresh: () => void;
}

export const ReviewContext = React.createContext<IReviewContext | null>(null);

export function useReview(): IReviewContext {
  return React.useContext(ReviewContext)!;
}

export function useDesk<T>(desk: Desk, read: (state: IDeskState) => T): T {
  return React.useSyncExternalStore(desk.subscribe, () => read(desk.state));
}
