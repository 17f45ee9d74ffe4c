import type { ILayoutRestorer, JupyterFrontEnd } from '@jupyterlab/application';
import { WidgetTracker } from '@jupyterlab/apputils';
import { Panel, type Widget } from '@lumino/widgets';

/** A main-area tab about one thing, known by that thing's id. */
export class Tab extends Panel {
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

    const add = (id: string, beside?: Widget | null): Tab => {
      const tab = create(id);
      tab.id = `jp-orca-${kind}-${id}`;
      shell.add(
        tab,
        'main',
        beside ? { mode: 'tab-after', ref: beside.id } : { mode: 'split-right' }
      );
      void tracker.add(tab);
      return tab;
    };

    // Restoring doesn't wait for the engine, which would hold up the whole page.
    const command = `orca:restore-${kind}`;
    commands.addCommand(command, {
      describedBy: { args: { type: 'object', properties: { id: { type: 'string' } } } },
      execute: args => void add(args.id as string)
    });
    void this.restorer?.restore(tracker, {
      command,
      args: tab => ({ id: tab.subject }),
      name: tab => tab.subject
    });

    return id => {
      const beside = [tracker, ...this.trackers].map(each => each.currentWidget).find(Boolean);
      shell.activateById((tracker.find(tab => tab.subject === id) ?? add(id, beside)).id);
    };
  }
}
