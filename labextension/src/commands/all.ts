import { addCompanionCommands } from '../companion/commands';
import { addMoveCommands } from '../conversations/move-commands';
import { addAttentionCommands } from '../dashboard/commands';
import { addHostCommands, addHostedWorktreeCommands } from '../hosts/commands';
import { addLaneCommands } from '../races/lane-commands';
import { addRaceCommands } from '../races/race-commands';
import { addReportCommand } from '../races/report-command';
import { addRoundCommands } from '../races/round-commands';
import { addRunCommands } from '../runs/commands';
import { addStartingCommands } from '../runs/starting';
import { addPullCommands } from '../shipping/commands';
import type { IOrca } from '../tokens';
import { addAgentCommands } from '../worktrees/agent-commands';
import { addCreationCommands } from '../worktrees/creation-commands';
import { addLabelCommands } from '../worktrees/label-commands';
import { addMergeCommands } from '../worktrees/merge-commands';
import { addRepositoryCommands } from '../worktrees/repository-commands';
import { addTrashCommands } from '../worktrees/trash-commands';

export function addCommands(orca: IOrca): void {
  addRaceCommands(orca);
  addLaneCommands(orca);
  addRoundCommands(orca);
  addReportCommand(orca);
  addRepositoryCommands(orca);
  addCreationCommands(orca);
  addLabelCommands(orca);
  addMergeCommands(orca);
  addTrashCommands(orca);
  addAgentCommands(orca);
  addAttentionCommands(orca);
  addMoveCommands(orca);
  addRunCommands(orca);
  addStartingCommands(orca);
  addPullCommands(orca);
  addHostCommands(orca);
  addHostedWorktreeCommands(orca);
  addCompanionCommands(orca);
}
