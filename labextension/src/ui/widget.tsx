import { ReactWidget } from '@jupyterlab/ui-components';
import type { Widget } from '@lumino/widgets';
import * as React from 'react';

import type { IOrca } from '../tokens';
import { OrcaContext } from './context';

/** A widget whose components can use the engine and our commands. */
export function orcaWidget(orca: IOrca, element: React.ReactElement): Widget {
  const widget = ReactWidget.create(
    <OrcaContext.Provider value={orca}>{element}</OrcaContext.Provider>
  );
  widget.addClass('jp-orca');
  return widget;
}
