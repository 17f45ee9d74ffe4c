import type {
  IAgent,
  IChanged,
  IHost,
  ILane,
  IPlanBrief,
  IPullRequest,
  IRace,
  IRepository,
  IState,
  ITerminal,
  ITicketLink,
  IWorktree
} from './generated';

export interface IRaceLane {
  race: IRace;
  lane: ILane;
}

/** What the engine has told us, by id. Immutable, so React can tell when it has changed. */
export class Fleet {
  static readonly empty = new Fleet(
    new Map(),
    new Map(),
    new Map(),
    new Map(),
    new Map(),
    new Map(),
    new Map(),
    new Map(),
    new Map()
  );

  /** Lanes by the id of their worktree. */
  readonly lanes = new Map<string, IRaceLane>();

  /** Terminals that no agent runs in. */
  readonly shells: Map<string, ITerminal>;

  private readonly agentsByWorktree: Map<string, IAgent[]>;
  private readonly shellsByWorktree: Map<string, ITerminal[]>;

  private constructor(
    readonly repositories: ReadonlyMap<string, IRepository>,
    readonly races: ReadonlyMap<string, IRace>,
    readonly worktrees: ReadonlyMap<string, IWorktree>,
    readonly agents: ReadonlyMap<string, IAgent>,
    readonly terminals: ReadonlyMap<string, ITerminal>,
    readonly pulls: ReadonlyMap<string, IPullRequest>,
    readonly links: ReadonlyMap<string, ITicketLink>,
    readonly hosts: ReadonlyMap<string, IHost>,
    readonly plans: ReadonlyMap<string, IPlanBrief>
  ) {
    for (const race of races.values()) {
      race.lanes.forEach(lane => this.lanes.set(lane.worktree, { race, lane }));
    }
    this.shells = new Map(terminals);
    agents.forEach(agent => agent.terminal && this.shells.delete(agent.terminal));
    this.agentsByWorktree = groupBy(agents.values(), agent => agent.worktree);
    this.shellsByWorktree = groupBy(this.shells.values(), shell => shell.worktree);
  }

  with(event: IState | IChanged): Fleet {
    const known = event.type === 'state' ? Fleet.empty : this;
    const gone = event.type === 'state' ? [] : event.gone;
    const merge = <T>(old: ReadonlyMap<string, T>, items: T[], key: (item: T) => string) => {
      if (items.length + gone.length === 0) {
        return old;
      }
      const merged = new Map(old);
      items.forEach(item => merged.set(key(item), item));
      gone.forEach(id => merged.delete(id));
      return merged;
    };
    const id = (item: { id: string }) => item.id;
    return new Fleet(
      merge(known.repositories, event.repositories, repository => repository.path),
      merge(known.races, event.races, id),
      merge(known.worktrees, event.worktrees, id),
      merge(known.agents, event.agents, id),
      merge(known.terminals, event.terminals, id),
      merge(known.pulls, event.pulls, id),
      merge(known.links, event.links, id),
      merge(known.hosts, event.hosts, id),
      merge(known.plans, event.plans, id)
    );
  }

  /** The lane or worktree's own name, short enough for a tab. */
  shortName(worktree: string): string {
    return this.lanes.get(worktree)?.lane.name ?? this.worktrees.get(worktree)?.name ?? '';
  }

  /** A name that tells apart the lanes of different races. */
  fullName(worktree: string): string {
    const entry = this.lanes.get(worktree);
    return entry ? `${entry.race.name}/${entry.lane.name}` : this.shortName(worktree);
  }

  agentsIn(worktree: string): IAgent[] {
    return this.agentsByWorktree.get(worktree) ?? [];
  }

  pullOf(worktree: string): IPullRequest | undefined {
    return this.pulls.get(`pull_${worktree}`);
  }

  /** The ticket behind a worktree or a race. */
  linkOf(work: string): ITicketLink | undefined {
    return [...this.links.values()].find(link => link.work === work);
  }

  shellsIn(worktree: string): ITerminal[] {
    return this.shellsByWorktree.get(worktree) ?? [];
  }

  /** A repository's worktrees, less lanes and the trash. */
  ordinary(repo: string): IWorktree[] {
    return [...this.worktrees.values()].filter(
      it => it.repo === repo && !it.race && it.state !== 'removed'
    );
  }

  isReady(worktree: string): boolean {
    return this.worktrees.get(worktree)?.state === 'ready';
  }

  /** All of its lanes were deleted with the trash. */
  isEmptied(race: IRace): boolean {
    return race.lanes.every(lane => !this.worktrees.has(lane.worktree));
  }

  /** A lane's last files stay with its race when its folder has gone. */
  hasKeptFiles(worktree: string): boolean {
    const state = this.worktrees.get(worktree)?.state;
    return this.lanes.has(worktree) && (state === undefined || state === 'removed');
  }
}

export function groupBy<T>(items: Iterable<T>, key: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(key(item)) ?? [];
    group.push(item);
    groups.set(key(item), group);
  }
  return groups;
}

/** Whether each word of the query is somewhere in the texts, in any case. */
export function hasWords(query: string, ...texts: string[]): boolean {
  const text = texts.join(' ').toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every(word => text.includes(word));
}

/** Whether a race still has its lanes. */
export function isOpen(race: IRace): boolean {
  return race.state === 'running' || race.state === 'finished';
}
