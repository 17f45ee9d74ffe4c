import type { ILabShell } from '@jupyterlab/application';
import type { IDocumentManager } from '@jupyterlab/docmanager';
import type { IStateDB } from '@jupyterlab/statedb';
import { Signal } from '@lumino/signaling';
import { type DockLayout, DockPanel, type Widget } from '@lumino/widgets';

import type { IOrca } from '../tokens';
import { announce } from '../ui/dialogs';
import { loadStyles } from '../ui/styles';
import { Tab } from '../ui/tabs';
import { drivePath, worktreeOf } from './drive';
import { stillOpen, widgetsIn } from './layouts';

/** The place that is no worktree. */
export const MAIN = '';
const STATE_KEY = 'jupyter-orca:places';

type Opener = [command: string, args: Record<string, string>];
type Remembered = { current: string; openers: Record<string, Opener[]> };

interface IParked {
  area: DockLayout.AreaConfig | null;
  active: Widget | null;
}

/**
 * Gives the main checkout and each worktree its own tabs. Those of other places are taken off the
 * screen but stay alive, with their edits and kernels.
 */
export class Places {
  readonly changed = new Signal<this, void>(this);
  current = MAIN;

  private readonly parked = new Map<string, IParked>();
  /** How to open each place's tabs again after the page is reloaded. */
  private openers: Remembered['openers'] = {};
  /** Documents of a worktree that has gone, which were kept for their edits. */
  private readonly rescued = new WeakSet<Widget>();
  private queue: Promise<unknown>;

  constructor(
    private readonly orca: IOrca,
    private readonly shell: ILabShell,
    private readonly documents: IDocumentManager,
    private readonly state: IStateDB,
    restored: Promise<void>
  ) {
    this.queue = restored.then(async () => {
      const remembered = (await state.fetch(STATE_KEY)) as Remembered | undefined;
      this.current = remembered?.current ?? MAIN;
      this.openers = remembered?.openers ?? {};
      this.changed.emit();
      // With them, our tabs open at once, as `enter` needs.
      await loadStyles();
      orca.engine.changed.connect(() => this.tidySoon());
      this.tidySoon();
    });
  }

  /** The tabs of every place. */
  widgets(): Widget[] {
    const parked = [...this.parked.values()].flatMap(({ area }) => widgetsIn(area));
    return [...new Set([...this.shell.widgets('main'), ...parked])].filter(it => !it.isDisposed);
  }

  switchTo(place: string): Promise<void> {
    return this.inTurn(() => this.enter(place));
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.queue.then(work);
    this.queue = done.catch(console.error);
    return done;
  }

  private async enter(place: string): Promise<void> {
    if (place === this.current) {
      return;
    }
    const { shell } = this;
    const { mode } = shell;
    // Simple mode keeps the real layout aside, where we could not exchange it.
    shell.mode = 'multiple-document';
    const leaving = [...shell.widgets('main')];
    const dock = leaving.at(0)?.parent instanceof DockPanel ? leaving[0].parent : undefined;
    const arriving = this.parked.get(place);
    this.parked.delete(place);
    if (dock instanceof DockPanel) {
      this.parked.set(this.current, { area: dock.saveLayout().main, active: shell.currentWidget });
      dock.restoreLayout({ main: arriving?.area ? stillOpen(arriving.area) : null });
    }
    this.openers[this.current] = leaving.flatMap(widget => this.openerOf(widget));
    const openers = arriving ? [] : (this.openers[place] ?? []);
    delete this.openers[place];
    this.current = place;
    this.changed.emit();

    // At once, or JupyterLab fills the empty area with a launcher for its own file browser.
    const { commands } = this.orca;
    if (shell.isEmpty('main') && openers.length === 0) {
      openers.push(['launcher:create', place === MAIN ? {} : { cwd: drivePath(place) }]);
    }
    const opening = openers.map(([command, args]) => commands.execute(command, args));
    await Promise.allSettled([...opening, this.remember()]);
    if (arriving?.active?.isAttached) {
      shell.activateById(arriving.active.id);
    }
    shell.mode = mode;
  }

  private openerOf(widget: Widget): Opener[] {
    if (widget instanceof Tab) {
      return [[widget.command, { id: widget.subject }]];
    }
    const path = this.documents.contextForWidget(widget)?.path;
    const factory = [...this.documents.registry.widgetFactories()].find(
      ({ name }) => path && this.documents.findWidget(path, name) === widget
    );
    return path && factory ? [['docmanager:open', { path, factory: factory.name }]] : [];
  }

  private remember(): Promise<void> {
    return this.state.save(STATE_KEY, { current: this.current, openers: this.openers });
  }

  private tidySoon(): void {
    void this.inTurn(() => this.tidy());
  }

  /** Close the tabs of worktrees that were removed or archived. */
  private async tidy(): Promise<void> {
    const { fleet, link } = this.orca.engine.view;
    if (link !== 'connected') {
      return;
    }
    const isGone = (place: string | undefined) =>
      !!place && ['removed', 'archived'].includes(fleet.worktrees.get(place)?.state ?? 'removed');
    if (isGone(this.current)) {
      await this.enter(MAIN);
    }
    const places = Object.keys(this.openers).filter(isGone);
    const orphans = places.flatMap(place => widgetsIn(this.parked.get(place)?.area));
    for (const place of places) {
      this.parked.delete(place);
      delete this.openers[place];
    }
    const kept = new Set(this.widgets());
    for (const widget of new Set([...kept, ...orphans])) {
      const path = this.documents.contextForWidget(widget)?.path ?? '';
      if (!kept.has(widget) || isGone(worktreeOf(path))) {
        this.close(widget);
      } else {
        this.rescued.delete(widget);
      }
    }
    if (places.length > 0) {
      await this.remember();
    }
  }

  private close(widget: Widget): void {
    const context = this.documents.contextForWidget(widget);
    if (!context?.model.dirty) {
      widget.dispose();
    } else if (!this.rescued.has(widget)) {
      this.rescued.add(widget);
      if (!widget.isAttached) {
        this.shell.add(widget, 'main');
      }
      const advice = worktreeOf(context.path) ? ' Restore its worktree to save them.' : '';
      announce(`${widget.title.label} has unsaved edits, so it stays open.${advice}`, 'warning');
    }
  }
}
