import { URLExt } from '@jupyterlab/coreutils';
import { ServerConnection } from '@jupyterlab/services';
import { UUID } from '@lumino/coreutils';
import { Signal } from '@lumino/signaling';

import { Fleet } from './fleet';
import type { ErrorCode, IChanged, IOperations, OrcaEvent } from './generated';
import { PersistentSocket } from './socket';

export type Operation = keyof IOperations;
export type Args<O extends Operation> = IOperations[O]['args'];
export type Result<O extends Operation> = IOperations[O]['result'];

export class OrcaError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string
  ) {
    super(message);
  }
}

export function hasCode(error: unknown, code: ErrorCode): boolean {
  return error instanceof OrcaError && error.code === code;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Where the user is: a folder as a contents path, and the active notebook's kernelspec. */
export interface IWhereabouts {
  cwd: string;
  kernel?: string;
}

export interface IView {
  link: 'loading' | 'connected' | 'disconnected' | 'unavailable';
  /** Why the engine is unavailable. */
  reason: string;
  /** Counts the engine's fresh starts as we saw them. What was fetched before one may be stale. */
  epoch: number;
  fleet: Fleet;
}

/** Our envelope, or Jupyter's own refusal, which has only a message. */
interface IAnswer<T> {
  ok?: boolean;
  result: T;
  error?: { code: ErrorCode; message: string };
  message?: string;
}

/** The engine as this page sees it: operations to call, and its state as pushed to us. */
export class Engine {
  readonly changed = new Signal<this, void>(this);
  readonly received = new Signal<this, OrcaEvent>(this);

  view: IView = { link: 'loading', reason: '', epoch: 0, fleet: Fleet.empty };

  /** The real path of the server's root folder. */
  root = '';

  private readonly socket: PersistentSocket;
  private readonly progress = new Map<string, (message: string) => void>();
  private readonly listeners = new Map<string | undefined, Set<() => void>>();

  constructor(
    readonly settings: ServerConnection.ISettings,
    private readonly whereabouts: () => IWhereabouts,
    /** A page on `events` is asked to save its documents, and has to answer. */
    route: 'events' | 'state' = 'events'
  ) {
    this.socket = new PersistentSocket(settings, route, {
      received: data => this.receive(JSON.parse(data as string) as OrcaEvent),
      lost: () => this.update({ link: 'disconnected' })
    });
  }

  get fleet(): Fleet {
    return this.view.fleet;
  }

  /** Ask for the whole state again, over a new connection. */
  reconnect(): void {
    this.socket.redial();
    this.update({ link: 'loading' });
  }

  /** `changed` for React. A signal searches its connections, and a long panel has thousands. */
  subscribe(listener: () => void, worktree?: string): () => void {
    const group = this.listeners.get(worktree) ?? new Set();
    this.listeners.set(worktree, group.add(listener));
    return () => {
      if (group.delete(listener) && group.size === 0) {
        this.listeners.delete(worktree);
      }
    };
  }

  async call<O extends Operation>(
    operation: O,
    args: Args<O>,
    onProgress?: (message: string) => void
  ): Promise<Result<O>> {
    const call = UUID.uuid4();
    if (onProgress) {
      this.progress.set(call, onProgress);
    }
    try {
      return await this.post(operation, { args, call, ...this.whereabouts() });
    } finally {
      this.progress.delete(call);
    }
  }

  private async post<T>(operation: Operation, body: object): Promise<T> {
    const response = await ServerConnection.makeRequest(
      URLExt.join(this.settings.baseUrl, 'orca/api', operation),
      { method: 'POST', body: JSON.stringify(body) },
      this.settings
    ).catch(() => {
      throw new OrcaError('unavailable', 'The Jupyter server did not answer. Is it running?');
    });
    // A proxy, or a server without our extension, answers with a page of HTML.
    const answer = (await response.json().catch(() => ({}))) as IAnswer<T>;
    if (answer.ok) {
      return answer.result;
    }
    throw new OrcaError(
      answer.error?.code ?? (response.status === 403 ? 'forbidden' : 'unavailable'),
      answer.error?.message ??
        answer.message ??
        `The Jupyter server answered ${response.status}. Run jupyter-orca doctor to find out why.`
    );
  }

  private receive(event: OrcaEvent): void {
    switch (event.type) {
      case 'server':
        this.root = event.root;
        break;
      case 'state':
        this.update({
          link: 'connected',
          epoch: this.view.epoch + 1,
          fleet: this.fleet.with(event)
        });
        break;
      case 'changed':
        this.update({ fleet: this.fleet.with(event) }, worktreesIn(event));
        break;
      case 'unavailable':
        this.update({ link: 'unavailable', reason: event.message });
        break;
      case 'progress':
        this.progress.get(event.call)?.(event.message);
        break;
    }
    this.received.emit(event);
  }

  private update(change: Partial<IView>, worktrees?: Set<string>): void {
    this.view = { ...this.view, ...change };
    this.changed.emit();
    for (const scope of worktrees ? [undefined, ...worktrees] : [...this.listeners.keys()]) {
      this.listeners.get(scope)?.forEach(listener => listener());
    }
  }
}

/** The worktrees that an event has news of, or undefined if it may concern any. */
function worktreesIn(event: IChanged): Set<string> | undefined {
  if (event.gone.length + event.repositories.length > 0) {
    return undefined;
  }
  const lanes = event.races.flatMap(race => race.lanes);
  return new Set([
    ...event.worktrees.map(({ id }) => id),
    ...event.links.map(({ work }) => work),
    ...[...event.agents, ...event.terminals, ...event.pulls, ...lanes].map(
      ({ worktree }) => worktree
    )
  ]);
}
