import type { ISharedCell, ISharedNotebook } from '@jupyter/ydoc';
import type { DocumentRegistry } from '@jupyterlab/docregistry';
import type { ICell, INotebookContent } from '@jupyterlab/nbformat';
import { JSONExt, type PartialJSONObject } from '@lumino/coreutils';

/** An open notebook's cells as they were when it matched its file. */
export class SavedNotebook {
  private readonly cells: Map<ISharedCell, ICell>;

  private constructor(
    private readonly context: DocumentRegistry.Context,
    private readonly notebook: ISharedNotebook
  ) {
    this.cells = new Map(notebook.cells.map(cell => [cell, cell.toJSON()]));
  }

  /** Undefined for other documents. */
  static of(context: DocumentRegistry.Context): SavedNotebook | undefined {
    const shared = context.model.sharedModel;
    return 'cells' in shared ? new SavedNotebook(context, shared as ISharedNotebook) : undefined;
  }

  /** Output that has arrived since, such as the scoreboard's, is no edit of the user's. */
  isEdited(): boolean {
    const saved = [...this.cells.keys()];
    const edited = (cell: ISharedCell, index: number) =>
      cell !== saved[index] || cell.source !== this.cells.get(cell)?.source;
    return this.notebook.cells.length !== saved.length || this.notebook.cells.some(edited);
  }

  /**
   * Load the file, replacing only the cells that changed in it. JupyterLab would replace them all,
   * which ends a live scoreboard and cuts a running cell off from its output.
   */
  async reload(): Promise<void> {
    const { model } = this.context;
    // Only revert() lets the context learn the file's new version, so we stand in for its last step.
    model.fromJSON = content => this.update(content as INotebookContent);
    try {
      await this.context.revert();
    } finally {
      Reflect.deleteProperty(model, 'fromJSON');
    }
  }

  private update({ cells, metadata }: INotebookContent): void {
    const { notebook } = this;
    const { dirty } = this.context.model;
    const live = [...notebook.cells];
    let next = 0;
    const kept = cells.map(cell => {
      const index = live.findIndex((it, i) => i >= next && isSame(this.cells.get(it), cell));
      next = Math.max(next, index + 1);
      return index < 0 ? undefined : live[index];
    });
    for (let index = live.length - 1; index >= 0; index--) {
      if (!kept.includes(live[index])) {
        notebook.deleteCell(index);
      }
    }
    cells.forEach((cell, index) => kept[index] ?? notebook.insertCell(index, cell));
    notebook.setMetadata(metadata);
    this.context.model.dirty = dirty;
  }
}

function isSame(saved: ICell | undefined, onDisk: ICell): boolean {
  // Trust is the server's verdict on the whole file, and old notebooks don't store ids.
  const content = (cell: ICell): PartialJSONObject => ({
    cell_type: cell.cell_type,
    source: cell.source,
    outputs: cell.outputs ?? [],
    attachments: cell.attachments ?? {},
    metadata: { ...cell.metadata, trusted: false }
  });
  return (
    saved !== undefined &&
    (onDisk.id ?? saved.id) === saved.id &&
    JSONExt.deepEqual(content(saved), content(onDisk))
  );
}
