import type { JupyterFrontEnd } from '@jupyterlab/application';
import type { IDocumentManager } from '@jupyterlab/docmanager';
import type { DocumentRegistry } from '@jupyterlab/docregistry';

import { announce } from '../ui/dialogs';

type Context = DocumentRegistry.Context;

/** A save can stall on a dialog or the network, and the engine is waiting for our answer. */
const SAVE_TIMEOUT_MS = 8000;

/** Keeps the documents in the editor in step with the files that the engine reads and writes. */
export class OpenDocuments {
  /** What each notebook's cells said when the engine last asked for it to be saved. */
  private readonly savedSources = new WeakMap<Context, string>();

  constructor(
    private readonly shell: JupyterFrontEnd.IShell,
    private readonly manager: IDocumentManager,
    private readonly root: () => string
  ) {}

  /** Save what is open under an absolute folder. Returns the documents that could not be saved. */
  async save(folder: string): Promise<string[]> {
    const unsaved = await Promise.all(
      this.open(path => path.startsWith(`${folder}/`)).map(async context => {
        const sources = sourcesOf(context);
        const timeout = new Promise(resolve => window.setTimeout(resolve, SAVE_TIMEOUT_MS, false));
        this.savedSources.delete(context);
        if (!(await Promise.race([this.saveOne(context).catch(() => false), timeout]))) {
          return [context.path];
        }
        if (sources) {
          this.savedSources.set(context, sources);
        }
        return [];
      })
    );
    return unsaved.flat();
  }

  /** Load these absolute paths again where that loses no edits. Kernels are left running. */
  async reload(paths: string[]): Promise<void> {
    const written = new Set(paths);
    for (const context of this.open(path => written.has(path))) {
      const disk = await this.onDisk(context);
      if (disk === 'missing') {
        announce(`${context.path} was deleted. Its tab still shows the old text.`, 'warning');
      } else if (disk === 'changed' && this.hasEdits(context)) {
        announce(
          `${context.path} changed on disk, but has unsaved edits here. ` +
            'Copy them, then use File > Reload from Disk.',
          'warning'
        );
      } else if (disk === 'changed') {
        // JupyterLab shows its own dialog if this fails.
        await context.revert().catch(console.error);
      }
    }
  }

  private open(wanted: (absolutePath: string) => boolean): Context[] {
    const { contents } = this.manager.services;
    const root = this.root().replace(/\/$/, '');
    const contexts = [...this.shell.widgets('main')].flatMap(
      widget => this.manager.contextForWidget(widget) ?? []
    );
    return [...new Set(contexts)].filter(
      ({ isReady, path }) => isReady && !contents.driveName(path) && wanted(`${root}/${path}`)
    );
  }

  private async saveOne(context: Context): Promise<boolean> {
    if (!context.model.dirty) {
      return true;
    }
    // Saving over a file that changed on disk is the user's decision, and would open a dialog.
    if (!context.contentsModel?.writable || (await this.onDisk(context)) === 'changed') {
      return false;
    }
    await context.save();
    return true;
  }

  /** Output that arrived since the save, such as the scoreboard's, is no edit of the user's. */
  private hasEdits(context: Context): boolean {
    const saved = this.savedSources.get(context);
    return context.model.dirty && (saved === undefined || saved !== sourcesOf(context));
  }

  private async onDisk(context: Context): Promise<'same' | 'changed' | 'missing'> {
    const known = context.contentsModel;
    return this.manager.services.contents.get(context.path, { content: false, hash: true }).then(
      ({ hash, last_modified }) =>
        (hash && known?.hash ? hash === known.hash : last_modified === known?.last_modified)
          ? 'same'
          : 'changed',
      () => 'missing'
    );
  }
}

/** A notebook's cells without their outputs. Undefined for other documents. */
function sourcesOf({ model }: Context): string | undefined {
  const { cells } = model.sharedModel as { cells?: { cell_type: string; source: string }[] };
  return cells && JSON.stringify(cells.map(cell => [cell.cell_type, cell.source]));
}
