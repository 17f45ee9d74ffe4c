import * as React from 'react';

import type { IDiskUse } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { perform } from '../commands/perform';
import { REPOSITORY } from '../commands/subjects';
import type { IOrca } from '../tokens';
import { announce, showMessage } from '../ui/dialogs';
import { showForm, TextField } from '../ui/form';
import { bytes } from '../ui/wording';

export function addRepositoryCommands({ engine, actions, commands }: IOrca): void {
  actions.register(CommandIDs.addRepository, {
    label: 'Add Repository…',
    caption: 'Add a repository to the panel, by its folder or by cloning it',
    run: async () => {
      const added = await showForm({
        title: 'Add a repository',
        accept: 'Add',
        fields: values => (
          <>
            <TextField
              values={values}
              name="path"
              label="Folder"
              hint="Absolute, or from the file browser’s folder. With a URL, the one to create."
            />
            <TextField
              values={values}
              name="url"
              label="Clone URL"
              placeholder="None: the repository is there already"
            />
          </>
        ),
        submit: ({ path, url }) =>
          perform(
            engine,
            'repo.add',
            { path: path?.trim() || undefined, url: url?.trim() || undefined },
            { doing: url ? 'Cloning…' : 'Adding the repository…', repo: undefined }
          )
      });
      if (added) {
        await commands.execute(CommandIDs.showPanel);
      }
    }
  });

  actions.add(CommandIDs.removeRepository, REPOSITORY, {
    label: 'Remove Repository from Panel',
    caption: 'No file is touched',
    when: () => true,
    run: async ({ name, path }) => {
      await engine.call('repo.remove', { repo: path });
      announce(`${name} is now listed only while the file browser is in it. No file was touched.`);
    }
  });

  actions.addForRepository(CommandIDs.showDiskUse, {
    label: 'Show Disk Use',
    caption: 'The space that each worktree takes, archived and removed ones too',
    run: async ({ name, path: repo }) => {
      const uses = await perform(engine, 'worktree.du', { repo }, { doing: 'Measuring…', repo });
      await showMessage(`Disk use in ${name}`, <DiskUse of={uses} />);
    }
  });
}

function DiskUse({ of }: { of: IDiskUse[] }): React.ReactElement {
  return (
    <table className="jp-orca jp-orca-table jp-mod-dialog">
      <tbody>
        <tr>
          <th colSpan={2}>All worktrees</th>
          <th className="jp-mod-number">{bytes(of.reduce((sum, { size }) => sum + size, 0))}</th>
        </tr>
        {[...of]
          .sort((a, b) => b.size - a.size)
          .map(({ id, name, state, size }) => (
            <tr key={id}>
              <td className="jp-mod-wide">{name}</td>
              <td>{state !== 'ready' && <small>{state}</small>}</td>
              <td className="jp-mod-number">{bytes(size)}</td>
            </tr>
          ))}
      </tbody>
    </table>
  );
}
