import { CommandIDs } from '../commands/ids';
import { perform } from '../commands/perform';
import { WORKTREE } from '../commands/subjects';
import { askToMerge } from '../conflicts/land';
import type { IOrca } from '../tokens';
import { announce, confirm } from '../ui/dialogs';

export function addMergeCommands(orca: IOrca): void {
  const { engine, actions } = orca;

  actions.add(CommandIDs.mergeWorktree, WORKTREE, {
    label: 'Merge Worktree…',
    caption: 'Land its files, committed or not, on a branch',
    when: worktree => !worktree.race && worktree.state === 'ready',
    run: worktree => askToMerge(orca, worktree)
  });

  actions.add(CommandIDs.undoMerge, WORKTREE, {
    label: 'Undo Merge…',
    caption: 'Take back its latest merge',
    when: worktree => worktree.can_undo && worktree.state === 'ready',
    run: async ({ id, name, repo }) => {
      const effect = 'What it landed is taken out again. The worktree keeps its files.';
      if (await confirm(`Undo the merge of ${name}?`, effect, 'Undo merge')) {
        const task = { doing: `Undoing the merge of ${name}…`, repo };
        announce((await perform(engine, 'worktree.undo', { worktree: id, repo }, task)).message);
      }
    }
  });
}
