import type { YCellType, YNotebook } from '@jupyter/ydoc';
import type { ICell, ICodeCell } from '@jupyterlab/nbformat';
import { JSONExt } from '@lumino/coreutils';

/** Not every save is followed by a landing. */
export const PATIENCE_MS = 60_000;

/**
 * jupyter-collaboration makes a notebook equal to its changed file. That takes back what was typed
 * or printed since the save, such as the output of the very cell that lands. This puts it back, in
 * the cells that the landing left alone.
 */
export class LateChanges {
  private readonly saved: Map<string, ICell>;
  private readonly touched = new Set<YCellType>();
  private readonly unwatch: (() => void)[];
  private before: ICell[] = [];
  private timer?: number;

  constructor(private readonly notebook: YNotebook) {
    this.saved = new Map(notebook.cells.map(cell => [cell.id, cell.toJSON()]));
    // A cell's `changed` signal is silent about what its kernel prints.
    this.unwatch = notebook.cells.map(cell => {
      const touch = () => this.touched.add(cell);
      cell.ymodel.observeDeep(touch);
      return () => cell.ymodel.unobserveDeep(touch);
    });
    notebook.ydoc.on('beforeTransaction', this.onTransaction);
    this.endIn(PATIENCE_MS);
  }

  endIn(ms: number): void {
    window.clearTimeout(this.timer);
    this.timer = window.setTimeout(() => this.end(), ms);
  }

  end(): void {
    window.clearTimeout(this.timer);
    this.notebook.ydoc.off('beforeTransaction', this.onTransaction);
    this.unwatch.splice(0).forEach(stop => stop());
  }

  private readonly onTransaction = ({ local }: { local: boolean }): void => {
    if (!local && this.before.length === 0) {
      this.before = this.notebook.cells.filter(it => this.touched.has(it)).map(it => it.toJSON());
      queueMicrotask(() => this.before.splice(0).forEach(cell => this.restore(cell)));
    }
  };

  private restore(late: ICell): void {
    const cell = this.notebook.cells.find(({ id }) => id === late.id);
    const saved = cell && this.saved.get(cell.id);
    const isBack = (key: 'source' | 'outputs') =>
      JSONExt.deepEqual(cell?.toJSON()[key] ?? null, saved?.[key] ?? null);
    if (!cell || !saved || !isBack('source')) {
      return;
    }
    if (late.source !== saved.source) {
      cell.setSource(late.source as string);
    }
    if ('setOutputs' in cell && isBack('outputs')) {
      const { outputs, execution_count } = late as ICodeCell;
      if (!JSONExt.deepEqual(outputs, saved.outputs ?? [])) {
        cell.setOutputs(outputs);
        cell.execution_count = execution_count;
      }
    }
  }
}
