import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { IDocumentManager } from '@jupyterlab/docmanager';

import type { Places } from '../files/places';
import { IOrca, IPlaces } from '../tokens';
import { OpenDocuments } from './open-documents';

export const documentsPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:documents',
  description: 'Saves open documents before the engine reads files, and reloads what it writes.',
  autoStart: true,
  requires: [IOrca, IPlaces, IDocumentManager],
  activate: (_app, { engine }: IOrca, places: Places, manager: IDocumentManager) => {
    const documents = new OpenDocuments(engine, places, manager);
    engine.received.connect((_, event) => {
      if (event.type === 'save_documents') {
        documents
          .save(event.folder)
          .then(unsaved => engine.call('documents.saved', { request: event.request, unsaved }))
          .catch(console.error);
      } else if (event.type === 'files_written') {
        void documents.reload(event.paths);
      }
    });
  }
};
