import { Notification } from '@jupyterlab/apputils';

import { type Args, type Engine, hasCode, type Operation, type Result } from '../api/engine';
import { askForApproval } from './approval';

/** Most operations end sooner than this, and a toast for them would only flicker. */
const QUIET_MS = 400;

interface ITask {
  /** Shown until the engine reports progress of its own. */
  doing: string;
  /** The repository whose orca.yaml may need approval. */
  repo: string | undefined;
}

/** Run an operation for the user: show its progress, and ask for approval if it needs that. */
export async function perform<O extends Operation>(
  engine: Engine,
  operation: O,
  args: Args<O>,
  { doing, repo }: ITask
): Promise<Result<O>> {
  const attempt = () => withProgress(doing, report => engine.call(operation, args, report));
  try {
    return await attempt();
  } catch (error) {
    if (hasCode(error, 'approval_required') && (await askForApproval(engine, repo)) === 'given') {
      return attempt();
    }
    throw error;
  }
}

async function withProgress<T>(
  message: string,
  work: (report: (message: string) => void) => Promise<T>
): Promise<T> {
  let id: string | undefined;
  const timer = window.setTimeout(() => {
    id = Notification.emit(message, 'in-progress', { autoClose: false });
  }, QUIET_MS);
  try {
    return await work(latest => {
      message = latest;
      if (id) {
        Notification.update({ id, message });
      }
    });
  } finally {
    window.clearTimeout(timer);
    if (id) {
      Notification.dismiss(id);
    }
  }
}
