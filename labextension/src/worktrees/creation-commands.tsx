import * as React from 'react';

import type { Engine } from '../api/engine';
import type { IProject, IWorktree } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { perform } from '../commands/perform';
import { WORKTREE } from '../commands/subjects';
import { HostField } from '../hosts/field';
import { TicketPreview } from '../tickets/origin';
import type { IOrca } from '../tokens';
import { DataField, linesOf, ParentField } from '../ui/fields';
import { Checkbox, showForm, TextField, type Values } from '../ui/form';

/** Default tabs open just after the setup has ended. */
const LAST_TERMINAL_MS = 5000;

/** `proposal` fills in the form. */
export async function askForWorktree(
  orca: IOrca,
  project: IProject,
  proposal: Values = {}
): Promise<void> {
  const { engine, commands } = orca;
  const { path: repo } = project;
  const data = project.data.join('\n');
  const parents = engine.fleet.ordinary(repo).filter(({ state }) => state === 'ready');
  const created = await showForm({
    title: `New worktree in ${project.name}`,
    accept: 'Create',
    initial: { data, ...proposal },
    fields: values => (
      <CreationFields engine={engine} project={project} parents={parents} values={values} />
    ),
    submit: values =>
      perform(
        engine,
        'worktree.create',
        {
          repo,
          name: values.name ?? '',
          base: values.base || undefined,
          parent: values.parent || undefined,
          current_files: !!values.current_files,
          // Sent back, the configured data would pass as the user's own, unapproved.
          data: values.data === data ? undefined : linesOf(values.data),
          host: values.host || undefined,
          background: true
        },
        { doing: `Creating ${values.name}…`, repo }
      )
  });
  if (created) {
    await commands.execute(CommandIDs.showPanel);
    showOwnTerminals(orca, created.id, []);
  }
}

export function addCreationCommands(orca: IOrca): void {
  const { engine, actions } = orca;

  actions.addForRepository(CommandIDs.newWorktree, {
    label: 'New Worktree…',
    caption: 'Create a folder and a branch for one task',
    run: project => askForWorktree(orca, project)
  });

  actions.add(CommandIDs.newChildWorktree, WORKTREE, {
    label: 'New Child Worktree…',
    caption: 'Create a worktree that starts from this one and merges back into it',
    when: worktree => !worktree.race && worktree.state === 'ready',
    run: async ({ id, repo }) =>
      askForWorktree(orca, await engine.call('repo.show', { repo }), { parent: id })
  });

  actions.add(CommandIDs.cancelCreation, WORKTREE, {
    label: 'Cancel Worktree Creation',
    caption: 'Give it up. Nothing of it is left',
    when: ({ race, state }) => !race && (state === 'creating' || state === 'failed'),
    run: ({ id, repo }) =>
      perform(engine, 'worktree.cancel', { worktree: id, repo }, { doing: 'Cancelling…', repo })
  });

  actions.add(CommandIDs.retryCreation, WORKTREE, {
    label: 'Retry Worktree Creation or Setup',
    caption: 'Try what failed again',
    when: ({ race, state, setup }) =>
      !race && (state === 'failed' || (state === 'ready' && setup === 'failed')),
    run: async ({ id, repo }) => {
      const earlier = engine.fleet.shellsIn(id).map(terminal => terminal.id);
      await perform(engine, 'worktree.retry', { worktree: id, repo }, { doing: 'Retrying…', repo });
      showOwnTerminals(orca, id, earlier);
    }
  });
}

/** Give a tab to each terminal that a worktree opens while it is being set up. */
function showOwnTerminals({ engine, commands }: IOrca, worktree: string, earlier: string[]): void {
  const seen = new Set(earlier);
  const look = () => {
    // An agent that starts again leaves its old terminal behind, which is none of these.
    engine.fleet.agentsIn(worktree).forEach(({ terminal }) => terminal && seen.add(terminal));
    for (const { id } of engine.fleet.shellsIn(worktree).filter(({ id }) => !seen.has(id))) {
      seen.add(id);
      void commands.execute(CommandIDs.openTerminal, { id });
    }
  };
  const stop = () => window.setTimeout(() => engine.changed.disconnect(look), LAST_TERMINAL_MS);
  engine.changed.connect(look);
  look();
  engine.call('worktree.wait', { worktree }).then(stop, stop);
}

function CreationFields(props: {
  engine: Engine;
  project: IProject;
  parents: IWorktree[];
  values: Values;
}): React.ReactElement {
  const { engine, project, parents, values } = props;
  const [name, setName] = React.useState(values.name);
  const fallback = project.default_base ?? project.branch ?? 'the current commit';
  return (
    <>
      <div onChange={({ target }) => setName((target as HTMLInputElement).value)}>
        <TextField
          values={values}
          name="name"
          label="Name"
          hint="The folder and the branch are named after it. Or paste a link to a ticket or a pull request."
        />
      </div>
      <TicketPreview engine={engine} repo={project.path} text={name} />
      <div className="jp-orca-columns">
        <TextField
          values={values}
          name="base"
          label="Start from"
          placeholder="The default base"
          hint={`A branch or a commit. By default the parent, or else ${fallback}.`}
          suggestions={project.branches}
        />
        <ParentField values={values} choices={parents} hint="It merges back into its parent." />
      </div>
      <Checkbox
        values={values}
        name="current_files"
        label="Take the current files, uncommitted ones too"
      />
      <DataField values={values} />
      <HostField fleet={engine.fleet} values={values} />
    </>
  );
}
