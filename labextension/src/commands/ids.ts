/** Each command takes the `id` of what it acts on, and asks when that is left out. */
export const CommandIDs = {
  showPanel: 'orca:show-panel',
  approve: 'orca:approve',

  newRace: 'orca:new-race',
  raceAgain: 'orca:race-again',
  stopRace: 'orca:stop-race',
  discardRace: 'orca:discard-race',
  undoRace: 'orca:undo-race',
  showBaselineLog: 'orca:show-baseline-log',

  pickLane: 'orca:pick-lane',
  promptLane: 'orca:prompt-lane',
  stopLane: 'orca:stop-lane',
  showCheckLog: 'orca:show-check-log',

  newWorktree: 'orca:new-worktree',
  mergeWorktree: 'orca:merge-worktree',
  removeWorktree: 'orca:remove-worktree',
  restoreWorktree: 'orca:restore-worktree',
  emptyTrash: 'orca:empty-trash',
  openDiff: 'orca:open-diff',

  runAgent: 'orca:run-agent',
  promptAgent: 'orca:prompt-agent',
  stopAgent: 'orca:stop-agent',

  openAgentTerminal: 'orca:open-agent-terminal',
  newTerminal: 'orca:new-terminal',
  openTerminal: 'orca:open-terminal',
  closeTerminal: 'orca:close-terminal'
} as const;
