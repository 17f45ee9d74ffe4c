import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { Dialog, ICommandPalette } from '@jupyterlab/apputils';
import { PathExt } from '@jupyterlab/coreutils';
import { INotebookTracker, type NotebookPanel } from '@jupyterlab/notebook';

import { CATEGORY } from '../commands/actions';
import { CommandIDs } from '../commands/ids';
import { realPath } from '../files/drive';
import { openWhenKnown } from '../races/opening';
import { IOrca } from '../tokens';
import { OrcaDialog, showError } from '../ui/dialogs';
import { raceIcon } from '../ui/icons';
import { proposals } from './proposals';

const LABEL = 'Race on This Cell';

export const cellsPlugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-orca:cells',
  description: 'Starts races from notebook cells.',
  autoStart: true,
  requires: [IOrca, INotebookTracker],
  optional: [ICommandPalette],
  activate: (app, orca: IOrca, notebooks: INotebookTracker, palette: ICommandPalette | null) => {
    const isCode = () => notebooks.activeCell?.model.type === 'code';
    app.commands.addCommand(CommandIDs.raceOnCell, {
      label: `${LABEL}…`,
      caption: 'Race agents on this cell',
      icon: raceIcon,
      describedBy: { args: { type: 'object', properties: {} } },
      isEnabled: isCode,
      isVisible: isCode,
      execute: () =>
        raceOnCell(orca, notebooks.currentWidget!).catch(error => showError(LABEL, error))
    });
    notebooks.activeCellChanged.connect(() =>
      app.commands.notifyCommandChanged(CommandIDs.raceOnCell)
    );
    palette?.addItem({ command: CommandIDs.raceOnCell, category: CATEGORY });
  }
};

async function raceOnCell(orca: IOrca, { content, context }: NotebookPanel): Promise<void> {
  const file = realPath(orca.engine, context.path);
  const name = PathExt.basename(file);
  const folder = file.slice(0, -name.length);
  const number = content.activeCellIndex + 1;
  const choices = proposals(name, number, content.activeCell!.model.toJSON());
  const project = await orca.engine.call('repo.show', { repo: folder });
  const { button } = await new OrcaDialog({
    title: `Race on cell ${number} of ${name}`,
    body: 'What should the agents do? You see the prompt and the check before anything starts.',
    buttons: [
      Dialog.cancelButton(),
      ...Object.keys(choices).map(label => Dialog.okButton({ label }))
    ],
    defaultButton: 1
  }).launch();
  const { askForRace } = await import('../races/new-race');
  const race =
    button.accept && (await askForRace(orca.engine, project, choices[button.label], folder));
  if (race) {
    await openWhenKnown(orca, race);
  }
}
