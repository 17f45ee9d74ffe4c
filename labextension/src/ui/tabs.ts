import type { ILayoutRestorer, JupyterFrontEnd } from '@jupyterlab/application';
import { WidgetTracker } from '@jupyterlab/apputils';
import { Panel } from '@lumino/widgets';

/** A main-area tab about one thing, known by that thing's id. */
export class Tab extends Panel {
  /** The command that opens it again, given its subject as `id`. */
  command = '';

  constructor(readonly subject: string) {
    super();
    this.addClass('jp-orca-tab');
    this.title.closable = true;
    this.node.tabIndex = -1;
  }

  protected override onActivateRequest(): void {
    this.node.focus();
  }

  protected override onCloseRequest(): void {
    this.dispose();
  }
}

/** Opens our tabs in one area beside the notebook, and brings them back after a reload. */
export class Tabs {
  private readonly trackers: WidgetTracker<Tab>[] = [];

  constructor(
    private readonly app: JupyterFrontEnd,
    private readonly restorer: ILayoutRestorer | null
  ) {}

  /** Register a kind of tab. Returns the function that opens the tab for an id, or shows it. */
  register(kind: string, create: (id: string) => Tab): (id: string) => void {
    const { commands, shell } = this.app;
    const tracker = new WidgetTracker<Tab>({ namespace: `orca-${kind}` });
    this.trackers.push(tracker);

    const command = `orca:restore-${kind}`;
    const add = (id: string): Tab => {
      const tab = tracker.find(({ subject }) => subject === id) ?? create(id);
      // The tabs of other worktrees are alive, but not on the page.
      if (!tab.isAttached) {
        const beside = [tracker, ...this.trackers]
          .flatMap(each => [each.currentWidget, ...each.filter(() => true)])
          .find(other => other?.isAttached);
        tab.id = `jp-orca-${kind}-${id}`;
        tab.command = command;
        shell.add(
          tab,
          'main',
          beside ? { mode: 'tab-after', ref: beside.id } : { mode: 'split-right' }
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
      execute: args => void add(args.id as string)
    });
    void this.restorer?.restore(tracker, {
      command,
      args: tab => ({ id: tab.subject }),
      name: tab => tab.subject
    });

    return id => shell.activateById(add(id).id);
  }
}
