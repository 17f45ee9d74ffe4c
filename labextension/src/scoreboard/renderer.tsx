import type { IRenderMime, IRenderMimeRegistry } from '@jupyterlab/rendermime';
import { Panel } from '@lumino/widgets';
import type * as React from 'react';

import type { Fleet } from '../api/fleet';
import type { IOrca } from '../tokens';
import { orcaWidget } from '../ui/widget';

interface ILiveView {
  /** The output's type is named after it, and has the id under this key. */
  noun: 'race' | 'run';
  exists(fleet: Fleet, id: string): boolean;
  draw(id: string): React.ReactElement;
}

const mimeTypeOf = ({ noun }: ILiveView) => `application/vnd.jupyter-orca.${noun}+json`;

export function showInCells(orca: IOrca, rendermime: IRenderMimeRegistry, view: ILiveView): void {
  rendermime.addFactory({
    // An output only has an id. All that is drawn comes from the user's own engine.
    safe: true,
    mimeTypes: [mimeTypeOf(view)],
    defaultRank: 0,
    createRenderer: () => new LiveRenderer(orca, rendermime, view)
  });
}

/** A cell's live view. It needs no kernel. What this engine lacks is shown as it was saved. */
class LiveRenderer extends Panel implements IRenderMime.IRenderer {
  private model?: IRenderMime.IMimeModel;
  /** The id that is live, or the HTML that stands in for it. */
  private shown?: string;

  constructor(
    private readonly orca: IOrca,
    private readonly rendermime: IRenderMimeRegistry,
    private readonly view: ILiveView
  ) {
    super();
    // The notebook would take Enter on a button for its shortcut that edits the cell.
    this.node.addEventListener('keydown', event => {
      if (event.key === 'Enter' && !(event.shiftKey || event.ctrlKey || event.metaKey)) {
        event.stopPropagation();
      }
    });
    orca.engine.changed.connect(() => void this.draw(), this);
  }

  renderModel(model: IRenderMime.IMimeModel): Promise<void> {
    this.model = model;
    return this.draw();
  }

  private async draw(): Promise<void> {
    const { model, view } = this;
    const { fleet, link } = this.orca.engine.view;
    if (!model || link === 'loading') {
      return;
    }
    const output = model.data[mimeTypeOf(view)] as Record<string, string | undefined> | null;
    const id = output?.[view.noun] ?? '';
    const live = view.exists(fleet, id);
    const wanted = live ? id : (model.data['text/html'] as string | undefined);
    if (wanted === this.shown) {
      return;
    }
    this.shown = wanted;
    this.widgets.at(0)?.dispose();
    if (live) {
      this.addWidget(orcaWidget(this.orca, view.draw(id)));
    } else {
      const saved = this.rendermime.createRenderer('text/html');
      this.addWidget(saved);
      await saved.renderModel(model);
    }
  }
}
