import type { ILayoutRestorer, JupyterFrontEnd } from '@jupyterlab/application';
import { WidgetTracker } from '@jupyterlab/apputils';
import { Panel, type Widget } from '@lumino/widgets';

import { keepFocusIn } from './focus';
import { withStyles } from './styles';

/** A main-area tab about one thing, known by that thing's id. */
export class Tab extends Panel {
  /** The command that opens it again, given its subject as `id`. */
  command = '';

  constructor(readonly subject: string) {
    super();
    this.addClass('jp-orca-tab');
    this.title.closable = true;
    this.node.tabIndex = -1;
    keepFocusIn(this.node);
  }

  protected override onActivateRequest(): void {
    this.node.focus();
  }

  protected override onCloseRequest(): void {
    this.dispose();
  }
}

/** A split next to another tab. Without that tab on the page, the usual place is taken. */
export interface IPlacement {
  beside: Widget | undefined;
  side?: 'right' | 'bottom';
}

type Opener = (id: string, at?: IPlacement) => void;

/** Opens our tabs in one area beside the notebook, and brings them back after a reload. */
export class Tabs {
  private readonly trackers = new Map<string, WidgetTracker<Tab>>();
  private readonly openers = new Map<string, Opener>();

  constructor(
    private readonly app: JupyterFrontEnd,
    private readonly restorer: ILayoutRestorer | null
  ) {}

  /** The open tab of this kind about `id`. */
  find(kind: string, id: string): Tab | undefined {
    return this.trackers.get(kind)?.find(({ subject }) => subject === id);
  }

  open(kind: string, id: string): void {
    this.openers.get(kind)?.(id);
  }

  /** Register a kind of tab. Returns the function that opens the tab for an id, or shows it. */
  register(kind: string, create: (id: string) => Tab): Opener {
    const { commands, shell } = this.app;
    const tracker = new WidgetTracker<Tab>({ namespace: `orca-${kind}` });
    this.trackers.set(kind, tracker);

    const command = `orca:restore-${kind}`;
    const add = (id: string, at?: IPlacement): Tab => {
      const tab = this.find(kind, id) ?? create(id);
      tab.id = `jp-orca-${kind}-${id}`;
      tab.command = command;
      if (at?.beside?.isAttached) {
        // If both are in view already, the user has arranged them.
        if (!(tab.isVisible && at.beside.isVisible)) {
          shell.add(tab, 'main', { mode: `split-${at.side ?? 'right'}`, ref: at.beside.id });
        }
      } else if (!tab.isAttached) {
        // The tabs of other worktrees are alive, but not on the page.
        const sibling = [tracker, ...this.trackers.values()]
          .flatMap(each => [each.currentWidget, ...each.filter(() => true)])
          .find(other => other?.isAttached);
        shell.add(
          tab,
          'main',
          sibling ? { mode: 'tab-after', ref: sibling.id } : { mode: 'split-right' }
        );
      }
      if (!tracker.has(tab)) {
        void tracker.add(tab);
      }
      return tab;
    };

    // Restoring doesn't wait for the engine, which would hold up the whole page.
    commands.addCommand(command, {
      describedBy: { args: { type: 'object', properties: { id: { type: 'string' } } } },
      execute: args => withStyles(() => void add(args.id as string))
    });
    void this.restorer?.restore(tracker, {
      command,
      args: tab => ({ id: tab.subject }),
      name: tab => tab.subject
    });

    const open: Opener = (id, at) => shell.activateById(add(id, at).id);
    this.openers.set(kind, open);
    return open;
  }
}
