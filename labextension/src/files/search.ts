import type { DocumentRegistry } from '@jupyterlab/docregistry';
import { fileIcon, homeIcon, type LabIcon, terminalIcon } from '@jupyterlab/ui-components';

import { hasWords } from '../api/fleet';
import type { IFoundFile } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import type { IOrca } from '../tokens';
import { statusLabel } from '../ui/badge';
import { worktreeIcon } from '../ui/icons';
import { drivePath } from './drive';
import { MAIN, type Places } from './places';

const MOST_OF_A_KIND = 30;

export interface IMatch {
  icon: LabIcon;
  label: string;
  detail: string;
  open(): Promise<unknown>;
}

/** What quick open can find. */
export class Search {
  constructor(
    private readonly orca: IOrca,
    private readonly places: Places,
    private readonly registry: DocumentRegistry
  ) {}

  /** Places and agents, which need no request. */
  known(query: string): IMatch[] {
    const { engine, commands } = this.orca;
    const { fleet } = engine;
    const run = (command: string, id: string) => () => commands.execute(command, { id });
    const main = {
      icon: homeIcon,
      label: 'Main checkout',
      detail: '',
      open: run(CommandIDs.switchToMain, MAIN)
    };
    const worktrees = [...fleet.worktrees.values()]
      .filter(({ state }) => state === 'ready')
      .map(({ id, repo, branch }) => ({
        icon: worktreeIcon,
        label: fleet.fullName(id),
        detail: [fleet.repositories.get(repo)?.name, branch].filter(Boolean).join(' · '),
        open: run(CommandIDs.switchWorktree, id)
      }));
    const agents = [...fleet.agents.values()]
      .filter(({ id }) => commands.isEnabled(CommandIDs.openAgentTerminal, { id }))
      .map(({ id, name, worktree, status }) => ({
        icon: terminalIcon,
        label: name,
        detail: `${fleet.fullName(worktree)} · ${statusLabel(status)}`,
        open: run(CommandIDs.openAgentTerminal, id)
      }));
    return [this.places.current === MAIN ? [] : [main], worktrees, agents].flatMap(kind =>
      kind
        .filter(({ label, detail }) => hasWords(query, label, detail))
        .reverse()
        .slice(0, MOST_OF_A_KIND)
    );
  }

  /** The current worktree's files first: most paths exist in every worktree. */
  async files(query: string): Promise<IMatch[]> {
    const { engine } = this.orca;
    const { current } = this.places;
    const ready = [...engine.fleet.worktrees.values()].filter(({ state }) => state === 'ready');
    const scopes = [
      ...(current === MAIN ? [] : [{ worktree: current }]),
      ...[...new Set(ready.map(({ repo }) => repo))].map(repo => ({ repo }))
    ];
    const found = await Promise.all(
      scopes.map(scope => engine.call('worktree.find', { query, limit: MOST_OF_A_KIND, ...scope }))
    );
    // Asking with no words readies the engine's lists while the user types.
    if (!query.trim()) {
      return [];
    }
    const unique = new Map(found.flat().map(file => [drivePath(file.worktree, file.path), file]));
    return [...unique].map(([path, file]) => this.fileMatch(path, file));
  }

  private fileMatch(path: string, file: IFoundFile): IMatch {
    const { engine, commands } = this.orca;
    return {
      icon: this.registry.getFileTypesForPath(path).at(0)?.icon ?? fileIcon,
      label: file.path,
      detail: engine.fleet.fullName(file.worktree),
      open: async () => {
        await commands.execute(CommandIDs.switchWorktree, { id: file.worktree });
        await commands.execute('docmanager:open', { path });
      }
    };
  }
}
