import { URLExt } from '@jupyterlab/coreutils';
import { type Contents, Drive, ServerConnection } from '@jupyterlab/services';

import type { Engine } from '../api/engine';

export const DRIVE = 'orca';

/** The contents path of a file or folder in a worktree. */
export function drivePath(worktree: string, path = ''): string {
  return `${DRIVE}:${worktree}${path && `/${path}`}`;
}

/** The id of the worktree that a contents path lies in, if it is on our drive. */
export function worktreeOf(path: string): string | undefined {
  return path.startsWith(`${DRIVE}:`) ? path.slice(DRIVE.length + 1).split('/')[0] : undefined;
}

/** Where a contents path lies on the server's disk. */
export function realPath({ fleet, root }: Engine, path: string): string {
  const worktree = fleet.worktrees.get(worktreeOf(path) ?? '');
  return worktree ? worktree.path + path.slice(drivePath(worktree.id).length) : `${root}/${path}`;
}

/** Worktrees have checkpoints of their own, so Jupyter's are never made. */
export class WorktreeDrive extends Drive {
  constructor(settings: ServerConnection.ISettings) {
    const baseUrl = URLExt.join(settings.baseUrl, 'orca/drive/');
    super({ name: DRIVE, serverSettings: ServerConnection.makeSettings({ ...settings, baseUrl }) });
    // jupyter-collaboration has editors ask for its provider, which serves only Jupyter's drive.
    const usual = this.contentProviderRegistry.getProvider();
    this.contentProviderRegistry.getProvider = () => usual;
  }

  override listCheckpoints(): Promise<Contents.ICheckpointModel[]> {
    return Promise.resolve([]);
  }

  /** JupyterLab asks for one with each save, and would report a refusal as a failed save. */
  override createCheckpoint(): Promise<Contents.ICheckpointModel> {
    return Promise.resolve({ id: '', last_modified: new Date().toISOString() });
  }
}
