// Written by scripts/generate.py from jupyter_orca/api. Do not edit.

export type Status = 'queued' | 'starting' | 'working' | 'needs_you' | 'checking' | 'done' | 'failed' | 'rate_limited' | 'idle' | 'stopped' | 'unreachable' | 'lost';

export type Trust = 'suggest' | 'auto-edit' | 'full';

export type ErrorCode = 'ambiguous' | 'approval_required' | 'cancelled' | 'conflict' | 'forbidden' | 'git_failed' | 'inside_lane' | 'internal' | 'interrupted' | 'invalid_argument' | 'invalid_config' | 'missing_agent' | 'no_commits' | 'not_a_repository' | 'not_found' | 'rate_limited' | 'refused' | 'stale' | 'timeout' | 'too_large' | 'unauthorized' | 'unavailable' | 'unreachable' | 'version_mismatch';

export type OrcaEvent = IState | IChanged | IProgress | ISaveDocuments | IFilesWritten | IServerInfo | IUnavailable;

export interface IOperations {
  /** Add an account, and show the command that logs in to it. */
  'account.add': {
    args: { agent: string; name: string; folder?: string | null };
    result: IAccount;
  };
  /** List the accounts that you have added. */
  'account.list': {
    args: { agent?: string | null };
    result: IAccount[];
  };
  /** List the agents that can have accounts. */
  'account.vendors': {
    args: Record<string, never>;
    result: IVendor[];
  };
  /** Show the shell command that logs in to an account. Run it once, in any terminal. */
  'account.login': {
    args: { agent: string; name: string };
    result: IText;
  };
  /** Take an account off the list. Its folder stays, with the login in it. */
  'account.remove': {
    args: { agent: string; name: string };
    result: IText;
  };
  /** Move an agent to another account, where it carries on its conversation. */
  'account.swap': {
    args: { id: string; account: string; prompt?: string | null };
    result: IAgent;
  };
  /** Show tokens, cost and limits, also of worktrees that are gone. */
  'usage': {
    args: { by?: 'agent' | 'race' | 'account' | 'day' | 'model'; days?: number | null; repo?: string | null };
    result: IUsage;
  };
  /** Start an agent in a worktree. */
  'agent.run': {
    args: { worktree: string; agent?: string | null; prompt?: string | null; trust?: Trust | null; model?: string | null; repo?: string | null; effort?: string | null; account?: string | null; key?: string | null };
    result: IAgent;
  };
  /** List the repository's agents, or outside a repository all of them. */
  'agent.list': {
    args: { repo?: string | null };
    result: IAgent[];
  };
  /** Give an agent another prompt. It waits while the agent is busy or at a dialog. */
  'agent.send': {
    args: { id: string; text: string; key?: string | null };
    result: IAgent;
  };
  /** Wait until the agent's turn ends or it needs you. */
  'agent.wait': {
    args: { id: string; timeout?: number | null };
    result: IAgent;
  };
  /** End an agent and every process it started. Its files stay. */
  'agent.stop': {
    args: { id: string };
    result: IAgent;
  };
  /** Answer the dialog that an agent shows, in one of four ways. Only the user may. */
  'agent.answer': {
    args: { id: string; question: string; approve?: boolean; deny?: boolean; choice?: number | null; text?: string | null };
    result: IAgent;
  };
  /** End an agent's turn and drop its waiting prompts. It stays ready for another. */
  'agent.interrupt': {
    args: { id: string };
    result: IAgent;
  };
  /** Start an ended, crashed or stalled agent again in the same conversation. */
  'agent.resume': {
    args: { id: string; prompt?: string | null };
    result: IAgent;
  };
  /** Take away an agent's unread mark. */
  'agent.seen': {
    args: { id: string; unread?: boolean };
    result: IAgent;
  };
  /** Run a prompt, a race or a recipe on a schedule. */
  'automations.create': {
    args: { name: string; prompt?: string | null; provider?: string | null; trigger?: string | null; time?: string | null; day?: string | null; timezone?: string | null; schedule?: string | null; enabled?: boolean | null; disabled?: boolean; missed_run_grace_minutes?: number | null; max_backlog?: number | null; precheck?: string | null; precheck_timeout?: number | null; agents?: string[] | null; check?: string | null; minimize?: string | null; maximize?: string | null; protect?: string[] | '' | null; recipe?: string | null; inputs?: Record<string, string> | null; model?: string | null; effort?: string | null; account?: string | null; trust?: Trust | '' | null; allow?: string[] | null; network?: boolean | null; data?: string[] | Record<string, 'auto' | 'copy' | 'mount' | 'link'> | null; workspace?: string | null; workspace_mode?: 'new-per-run' | 'existing' | null; base_branch?: string | null; host?: string | null; reuse_session?: boolean; fresh_session?: boolean; repo?: string | null };
    result: IAutomation;
  };
  /** Change what is given; empty text removes a setting. */
  'automations.edit': {
    args: { id: string; prompt?: string | null; provider?: string | null; trigger?: string | null; time?: string | null; day?: string | null; timezone?: string | null; schedule?: string | null; enabled?: boolean | null; disabled?: boolean; missed_run_grace_minutes?: number | null; max_backlog?: number | null; precheck?: string | null; precheck_timeout?: number | null; agents?: string[] | null; check?: string | null; minimize?: string | null; maximize?: string | null; protect?: string[] | '' | null; recipe?: string | null; inputs?: Record<string, string> | null; model?: string | null; effort?: string | null; account?: string | null; trust?: Trust | '' | null; allow?: string[] | null; network?: boolean | null; data?: string[] | Record<string, 'auto' | 'copy' | 'mount' | 'link'> | null; workspace?: string | null; workspace_mode?: 'new-per-run' | 'existing' | null; base_branch?: string | null; host?: string | null; reuse_session?: boolean; fresh_session?: boolean; name?: string | null; take_environment?: boolean };
    result: IAutomation;
  };
  /** List the repository's automations, or outside a repository all of them. */
  'automations.list': {
    args: { repo?: string | null; everywhere?: boolean };
    result: IAutomation[];
  };
  /** Show an automation's settings, its next times and its last run. */
  'automations.show': {
    args: { id: string };
    result: IAutomation;
  };
  /** Remove an automation and its history. What it started goes on, and its worktrees stay. */
  'automations.remove': {
    args: { id: string };
    result: IText;
  };
  /** Run an automation now, without its precheck. */
  'automations.run': {
    args: { id: string; key?: string | null };
    result: IAutomationRun;
  };
  /** Wait until a run of an automation is over or needs you. */
  'automations.wait': {
    args: { id: string; timeout?: number | null };
    result: IAutomationRun;
  };
  /** List the latest runs, newest first. */
  'automations.runs': {
    args: { id?: string | null };
    result: IAutomationRun[];
  };
  /** Draw the parts of a race's scoreboard. */
  'race.board': {
    args: { race: string };
    result: IBoard;
  };
  /** Draw a worktree's diff as a cell shows it. */
  'diff.draw': {
    args: { worktree: string; offset: number; limit: number };
    result: IDrawnDiff;
  };
  /** Write one self-contained HTML file with a race's scores, explanations, diffs and plots. */
  'race.report': {
    args: { race: string; output?: string | null };
    result: IReport;
  };
  /** List the TCP ports that a worktree's processes listen on. */
  'worktree.ports': {
    args: { worktree?: string | null; repo?: string | null };
    result: IListeningPort[];
  };
  /** Open an address or an HTML file in the worktree's browser. */
  'goto': {
    args: { url: string; worktree?: string | null; timeout?: number; repo?: string | null; agent?: string | null };
    result: IWebPage;
  };
  /** Show the browser's page as an outline of text, with a ref for each element. */
  'snapshot': {
    args: { output?: string | null; worktree?: string | null; repo?: string | null; inline?: boolean };
    result: IPageOutline;
  };
  /** Save a picture of the browser's page, or of one element. */
  'screenshot': {
    args: { output?: string | null; selector?: string | null; element?: string | null; full?: boolean; worktree?: string | null; repo?: string | null; inline?: boolean };
    result: IPicture;
  };
  /** Click an element of the browser's page. */
  'click': {
    args: { selector?: string | null; element?: string | null; double?: boolean; worktree?: string | null; timeout?: number; repo?: string | null };
    result: IWebPage;
  };
  /** Replace the value of a field on the browser's page, or choose a list's option. */
  'fill': {
    args: { value: string; selector?: string | null; element?: string | null; worktree?: string | null; timeout?: number; repo?: string | null };
    result: IWebPage;
  };
  /** Type on the browser's page, into an element or wherever the focus is. */
  'type': {
    args: { input: string; selector?: string | null; element?: string | null; worktree?: string | null; timeout?: number; repo?: string | null };
    result: IWebPage;
  };
  /** Press a key on the browser's page. */
  'keypress': {
    args: { key: string; selector?: string | null; element?: string | null; worktree?: string | null; timeout?: number; repo?: string | null };
    result: IWebPage;
  };
  /** Scroll the browser's page, or bring an element into view. */
  'scroll': {
    args: { direction?: 'up' | 'down' | 'left' | 'right' | null; amount?: number; selector?: string | null; element?: string | null; worktree?: string | null; timeout?: number; repo?: string | null };
    result: IWebPage;
  };
  /** Wait until the browser's page has an element, a text or an address, or else has loaded. */
  'wait': {
    args: { selector?: string | null; element?: string | null; text?: string | null; url?: string | null; state?: 'visible' | 'hidden'; worktree?: string | null; timeout?: number; repo?: string | null };
    result: IWebPage;
  };
  /** Evaluate JavaScript in the browser's page. */
  'eval': {
    args: { expression: string; selector?: string | null; element?: string | null; worktree?: string | null; timeout?: number; repo?: string | null };
    result: IEvaluated;
  };
  /** Show the latest messages and errors of the browser's pages, and what was refused. */
  'console': {
    args: { limit?: number; clear?: boolean; worktree?: string | null; repo?: string | null };
    result: IConsoleEntry[];
  };
  /** Go back or forward in the browser, or load its page again. */
  'browser.go': {
    args: { to: 'back' | 'forward' | 'reload'; worktree?: string | null; repo?: string | null; agent?: string | null };
    result: IWebPage;
  };
  /** Have the browser show its page as a phone, a tablet or a desktop does. */
  'browser.emulate': {
    args: { device: 'fit' | 'desktop' | 'tablet' | 'phone'; worktree?: string | null; repo?: string | null; agent?: string | null };
    result: IWebPage;
  };
  /** Comment on an element of the browser's page. `comment send` gives it to the agent. */
  'browser.annotate': {
    args: { text: string; selector?: string | null; element?: string | null; worktree?: string | null; repo?: string | null };
    result: IComment;
  };
  /** Close the browser now. Its profile is kept. */
  'browser.stop': {
    args: { worktree?: string | null; repo?: string | null };
    result: INothing;
  };
  /** List the browsers and displays that are running for a worktree. */
  'viewer.screens': {
    args: { worktree: string | null };
    result: IScreen[];
  };
  /** Wait a moment for a browser or display to look different. */
  'viewer.frame': {
    args: { worktree: string | null; kind: 'browser' | 'display'; agent?: string | null; seen?: string };
    result: IScreenFrame;
  };
  /** Pass on a viewer's mouse and keys. */
  'viewer.input': {
    args: { worktree: string | null; kind: 'browser' | 'display'; gestures: IGesture[]; agent?: string | null };
    result: INothing;
  };
  /** Describe the element at a point of the browser's view, or else the one with the focus. */
  'viewer.pick': {
    args: { worktree: string | null; point?: number[] | null; outward?: number; details?: boolean; agent?: string | null };
    result: IPickedElement;
  };
  /** Record a worktree's files as they are. The branch and the index are not touched. */
  'checkpoint.create': {
    args: { worktree: string; label?: string | null; repo?: string | null };
    result: ICheckpoint;
  };
  /** List a worktree's checkpoints, oldest first. */
  'checkpoint.list': {
    args: { worktree: string; repo?: string | null };
    result: ICheckpoint[];
  };
  /** Put a worktree's files back. The result is the checkpoint that undoes this. */
  'checkpoint.restore': {
    args: { worktree: string; id: string; repo?: string | null };
    result: ICheckpoint;
  };
  /** Connect to a Dask cluster and show its workers. A race with `cluster` does this itself. */
  'cluster.connect': {
    args: { cluster: string; security?: string | null };
    result: ICluster;
  };
  /** List the Dask clusters that are in use, and what each worker was sent. */
  'cluster.list': {
    args: Record<string, never>;
    result: ICluster[];
  };
  /** Show which lane changed which file and cell, and where their results are identical. */
  'race.compare': {
    args: { race: string; offset?: number; limit?: number };
    result: IComparison;
  };
  /** Show one notebook cell's source and outputs in every lane. */
  'race.compare_cell': {
    args: { race: string; path: string; cell: number; lane?: string | null };
    result: ICellComparison;
  };
  /** Start the worktree's virtual display, and tell how programs reach it. */
  'computer.start': {
    args: { worktree?: string | null; repo?: string | null };
    result: IVirtualDisplay;
  };
  /** Run a desktop program on the virtual display, and wait for its window. */
  'computer.launch': {
    args: { command?: string | null; program?: string | null; worktree?: string | null; timeout?: number; repo?: string | null; agent?: string | null };
    result: IDesktopProgram;
  };
  /** Save a picture of the virtual display. */
  'computer.screenshot': {
    args: { output?: string | null; worktree?: string | null; repo?: string | null; inline?: boolean };
    result: IPicture;
  };
  /** Click at a point of the virtual display. */
  'computer.click': {
    args: { x: number; y: number; button?: 'left' | 'middle' | 'right'; double?: boolean; worktree?: string | null; repo?: string | null };
    result: INothing;
  };
  /** Turn the mouse wheel at a point of the virtual display. */
  'computer.scroll': {
    args: { x: number; y: number; direction?: 'up' | 'down' | 'left' | 'right'; amount?: number; worktree?: string | null; repo?: string | null };
    result: INothing;
  };
  /** Type on the virtual display. */
  'computer.type': {
    args: { text: string; worktree?: string | null; repo?: string | null };
    result: INothing;
  };
  /** Press a key on the virtual display. */
  'computer.key': {
    args: { key: string; worktree?: string | null; repo?: string | null };
    result: INothing;
  };
  /** Close the virtual display, which ends the programs on it. */
  'computer.stop': {
    args: { worktree?: string | null; repo?: string | null };
    result: INothing;
  };
  /** Try merging a worktree, or picking a lane, and show each conflict. Nothing is landed. */
  'worktree.conflicts': {
    args: { worktree: string; into?: string | null; take?: (string | ISelection)[] | null; drop?: (string | ISelection)[] | null; repo?: string | null };
    result: IConflict[];
  };
  /** Show which worktrees would conflict with their target or with each other, and where. */
  'worktree.radar': {
    args: { worktree?: string | null; repo?: string | null };
    result: IForecast[];
  };
  /** Read an agent's prompts, replies and tool calls, also after its worktree is gone. */
  'conversation.show': {
    args: { id: string; limit?: number; before?: number | null; since?: number };
    result: IConversation;
  };
  /** List the repository's conversations, or outside a repository all, newest first. */
  'conversation.list': {
    args: { search?: string | null; limit?: number; repo?: string | null; everywhere?: boolean };
    result: IConversationSummary[];
  };
  /** Delete our copy of an ended conversation for good. Its usage is still counted. */
  'conversation.delete': {
    args: { id: string };
    result: INothing;
  };
  /** Stop an agent, and continue its work with another in the same worktree or lane. */
  'agent.handoff': {
    args: { id: string; agent: string; prompt?: string | null; trust?: Trust | null; model?: string | null; effort?: string | null; account?: string | null };
    result: IAgent;
  };
  /** Show how a worktree's files differ from its base: notebooks by cell, data as tables. */
  'diff': {
    args: { worktree: string; summary?: boolean; offset?: number; limit?: number; repo?: string | null; since?: string | null; until?: string | null; against?: string | null; paths?: string[] };
    result: IDiff;
  };
  /** One changed file in full: both texts, or the changed cells with their outputs if small. */
  'diff.file': {
    args: { worktree: string; path: string; since?: string | null; until?: string | null; against?: string | null; version?: string | null };
    result: IFileDiff;
  };
  /** A stretch of a changed notebook's cells on the new side, as context. */
  'diff.cells': {
    args: { worktree: string; path: string; start: number; stop: number; since?: string | null; until?: string | null; against?: string | null; version?: string | null };
    result: INotebookCell[];
  };
  /** The outputs and attachments of one cell of a changed notebook. */
  'diff.outputs': {
    args: { worktree: string; path: string; old_index?: number | null; new_index?: number | null; since?: string | null; until?: string | null; against?: string | null; version?: string | null };
    result: ICellOutputs;
  };
  /** How a file whose `preview` is `table` changed. It may take a while. */
  'diff.table': {
    args: { worktree: string; path: string; since?: string | null; until?: string | null; against?: string | null; version?: string | null };
    result: ITableDiff;
  };
  /** Both sides of a file whose `preview` is `image`. */
  'diff.image': {
    args: { worktree: string; path: string; since?: string | null; until?: string | null; against?: string | null; version?: string | null };
    result: IImageDiff;
  };
  /** Change a text file or a cell's source. What was written since you read it is kept. */
  'file.edit': {
    args: { worktree: string; path: string; before: string; after: string; cell?: number | null; cell_id?: string | null };
    result: INothing;
  };
  /** List the repository's races that have ended, or outside a repository all of them. */
  'history': {
    args: { tag?: string | null; repo?: string | null };
    result: IPastRace[];
  };
  /** Show each agent's wins, time and tokens: over all races, and for each tag. */
  'leaderboard': {
    args: { repo?: string | null };
    result: ILeaderboard[];
  };
  /** Set up an SSH host: install jupyter-orca there and connect. Repeat it to change a setting. */
  'host.add': {
    args: { name: string; destination?: string | null; python?: string | null; folder?: string | null; ssh_config?: string | null };
    result: IHost;
  };
  /** List the SSH hosts and short-lived machines. */
  'host.list': {
    args: Record<string, never>;
    result: IHost[];
  };
  /** Try to reach a host now, with your present SSH agent and variables. */
  'host.connect': {
    args: { name: string };
    result: IHost;
  };
  /** Create a short-lived machine from one of the `environmentRecipes`. */
  'host.start': {
    args: { recipe: string; repo?: string | null };
    result: IHost;
  };
  /** Stop a host's programs, fetch its work, and uninstall; or destroy a short-lived machine. */
  'host.remove': {
    args: { name: string; force?: boolean };
    result: IHostRemoved;
  };
  /** Have a worktree's programs run on another host from now on. Running ones must end first. */
  'worktree.move': {
    args: { worktree: string; host: string; repo?: string | null };
    result: IWorktree;
  };
  /** On a host: take the caller's environment for all programs. Gives the terminals' socket. */
  'outpost.greet': {
    args: Record<string, never>;
    result: IText;
  };
  /** On a host: do something for the engine that set it up. */
  'outpost.ask': {
    args: { method: string; values: unknown[] };
    result: unknown;
  };
  /** Find the folder of a worktree that is ready. */
  'worktree.locate': {
    args: { worktree: string };
    result: IFolder;
  };
  /** Turn a kernel's command into one that runs in a worktree's environment. */
  'kernel.prepare': {
    args: { worktree: string; argv: string[] };
    result: IKernelLaunch;
  };
  /** Land a worktree's files, committed or not, on a branch. All or nothing. */
  'worktree.merge': {
    args: { worktree: string; into?: string | null; commit?: boolean; repo?: string | null; squash?: boolean; on_conflict?: 'stop' | 'user' | 'agent'; take?: (string | ISelection)[] | null; drop?: (string | ISelection)[] | null; resolve?: Record<string, 'yours' | 'theirs' | 'both'> | null; edit?: Record<string, string> | null };
    result: ILanding;
  };
  /** List the files, hunks and cells of a worktree or lane that can be landed one by one. */
  'worktree.parts': {
    args: { worktree: string; paths?: string[] | null; repo?: string | null };
    result: IPart[];
  };
  /** Take back a worktree's latest merge. */
  'worktree.undo': {
    args: { worktree: string; repo?: string | null };
    result: ILanding;
  };
  /** Do one thing to several worktrees in turn. One that fails doesn't stop the others. */
  'worktree.batch': {
    args: { action: 'merge' | 'remove' | 'archive' | 'restore' | 'pin' | 'unpin'; worktrees: string[]; into?: string | null; squash?: boolean; on_conflict?: 'stop' | 'user' | 'agent'; repo?: string | null };
    result: IOutcome[];
  };
  /** Where open documents really are, since we know a file only by its path without links. */
  'documents.locate': {
    args: { paths: string[] };
    result: string[];
  };
  /** Renew a link's own time, which is all that jupyter-collaboration watches of it. */
  'documents.touch': {
    args: { path: string };
    result: INothing;
  };
  /** Send a message, also to @all, @idle, @worktree:W or @AGENT. worker_done settles a task. */
  'orchestration.send': {
    args: { subject: string; body?: string; to?: string | null; type?: 'status' | 'dispatch' | 'worker_done' | 'merge_ready' | 'escalation' | 'handoff' | 'decision_gate' | 'question' | 'heartbeat'; priority?: 'normal' | 'high' | 'urgent'; thread_id?: string | null; payload?: string | null; task_id?: string | null; dispatch_id?: string | null; outcome?: 'succeeded' | 'failed' | null; files_modified?: string | string[] | null; report_path?: string | null; phase?: string | null; run?: string | null; sender?: string | null; retry_request?: string | null };
    result: IMessage;
  };
  /** Take your oldest messages, up to 50. They come again until you acknowledge them. */
  'orchestration.check': {
    args: { wait?: boolean; types?: string | string[] | null; ack?: string | null; timeout_ms?: number; unread?: boolean; peek?: boolean; all?: boolean; format?: boolean; terminal?: string | null; run?: string | null; sender?: string | null; retry_request?: string | null };
    result: IDelivery;
  };
  /** Ask a question and wait for its answer. After a timeout it stays open. */
  'orchestration.ask': {
    args: { question?: string | null; options?: string | string[] | null; to?: string | null; resume?: string | null; timeout_ms?: number; run?: string | null; sender?: string | null; retry_request?: string | null };
    result: IAnswer;
  };
  /** Answer a question, or reply to any other message. */
  'orchestration.reply': {
    args: { id: string; body: string; run?: string | null; sender?: string | null; retry_request?: string | null };
    result: IMessage;
  };
  /** List a run's latest messages, oldest first, without taking them. */
  'orchestration.inbox': {
    args: { limit?: number; terminal?: string | null; full?: boolean; run?: string | null; sender?: string | null };
    result: IMessage[];
  };
  /** Send a notification there whenever work needs you or ends. */
  'notification.add': {
    args: { url: string; details?: boolean };
    result: IReceiver;
  };
  /** List where notifications go. */
  'notification.list': {
    args: Record<string, never>;
    result: IReceiver[];
  };
  /** Send a test notification. */
  'notification.test': {
    args: { id: string };
    result: IReceiver;
  };
  /** Stop sending notifications there. */
  'notification.remove': {
    args: { id: string };
    result: INothing;
  };
  /** Give the public key that a browser subscribes to Web Push with. */
  'notification.key': {
    args: Record<string, never>;
    result: IText;
  };
  /** Send notifications to a browser, by Web Push. */
  'notification.subscribe': {
    args: { endpoint: string; keys: Record<string, string>; name: string; details?: boolean };
    result: IReceiver;
  };
  /** Begin a run: tasks with one objective and one inbox. It becomes your current one. */
  'orchestration.run_create': {
    args: { objective: string; auto?: boolean; agents?: string[]; max_parallel?: number | null; trust?: Trust | null; host?: string | null; data?: string[] | Record<string, 'auto' | 'copy' | 'mount' | 'link'> | null; current_files?: boolean; repo?: string | null; sender?: string | null; retry_request?: string | null };
    result: IRun;
  };
  /** Make a run your current one. */
  'orchestration.run_use': {
    args: { id: string; coordinator?: string | null; sender?: string | null; retry_request?: string | null };
    result: IRun;
  };
  /** Show a run with its tasks, open questions, gates and overlaps. */
  'orchestration.run_show': {
    args: { id?: string | null; sender?: string | null };
    result: IRun;
  };
  /** Show the run that your commands go to. */
  'orchestration.run_current': {
    args: { sender?: string | null };
    result: IRun;
  };
  /** List the repository's runs, newest first. */
  'orchestration.run_list': {
    args: { limit?: number; cursor?: string | null; repo?: string | null };
    result: IRunSummary[];
  };
  /** Wait until none of a run's tasks can go on without you. */
  'orchestration.run_wait': {
    args: { id?: string | null; timeout?: number | null };
    result: IRun;
  };
  /** End a run's workers and start no more. Their worktrees stay. */
  'orchestration.run_stop': {
    args: { id?: string | null; retry_request?: string | null };
    result: IRun;
  };
  /** Let a stopped run go on. */
  'orchestration.run_resume': {
    args: { id?: string | null; retry_request?: string | null };
    result: IRun;
  };
  /** Forget a run's messages, its tasks, or the whole run. Worktrees stay. */
  'orchestration.reset': {
    args: { run?: string | null; all?: boolean; tasks?: boolean; messages?: boolean };
    result: IRun;
  };
  /** Add a task to a run. It is ready once its dependencies are completed. */
  'orchestration.task_create': {
    args: { spec: string; task_title?: string | null; deps?: string | string[] | null; display_name?: string | null; parent?: string | null; agent?: string | null; model?: string | null; effort?: string | null; run?: string | null; sender?: string | null; retry_request?: string | null };
    result: ITask;
  };
  /** List a run's tasks. */
  'orchestration.task_list': {
    args: { status?: 'pending' | 'ready' | 'dispatched' | 'completed' | 'failed' | 'blocked' | null; ready?: boolean; brief?: boolean; run?: string | null; sender?: string | null };
    result: ITask[];
  };
  /** Show a task with its spec and its report. */
  'orchestration.task_show': {
    args: { id: string };
    result: ITask;
  };
  /** Settle, hold or reopen a task, or change one that hasn't started. */
  'orchestration.task_update': {
    args: { id: string; status?: 'pending' | 'ready' | 'dispatched' | 'completed' | 'failed' | 'blocked' | null; result?: string | null; spec?: string | null; task_title?: string | null; deps?: string | string[] | null; run?: string | null; sender?: string | null; retry_request?: string | null };
    result: ITask;
  };
  /** Hold a task until a question is decided. */
  'orchestration.gate_create': {
    args: { task: string; question: string; options?: string | string[] | null; for_user?: boolean; run?: string | null; sender?: string | null; retry_request?: string | null };
    result: IGate;
  };
  /** Decide a gate. An answer such as "no" keeps its task blocked. */
  'orchestration.gate_resolve': {
    args: { id: string; resolution: string; approve?: boolean | null; run?: string | null; sender?: string | null; retry_request?: string | null };
    result: IGate;
  };
  /** List a run's gates. */
  'orchestration.gate_list': {
    args: { task?: string | null; status?: 'pending' | 'resolved' | null; run?: string | null; sender?: string | null };
    result: IGate[];
  };
  /** Have a planner agent split an objective into tasks, for you to edit and start. */
  'plan.create': {
    args: { objective: string; agents?: string[]; check?: string | null; planner?: string | null; trust?: Trust | null; protect?: string[] | null; data?: string[] | Record<string, 'auto' | 'copy' | 'mount' | 'link'> | null; name?: string | null; host?: string | null; repo?: string | null; origin?: string | null };
    result: IPlan;
  };
  /** List the repository's plans, and its runs that have none. */
  'plan.list': {
    args: { repo?: string | null };
    result: IPlanBrief[];
  };
  /** Show a plan's or a run's tasks, their merges, and what waits for you. */
  'plan.show': {
    args: { plan: string };
    result: IPlan;
  };
  /** Wait until the tasks are proposed or, once started, until it needs you or is over. */
  'plan.wait': {
    args: { plan: string; timeout?: number | null };
    result: IPlan;
  };
  /** Add, change or remove a task of a plan that hasn't started, or replace them all. */
  'plan.edit': {
    args: { plan: string; task?: string | null; spec?: string | null; title?: string | null; needs?: string[] | null; agent?: string | null; remove?: boolean; file?: string | null; tasks?: IProposal[] | null };
    result: IPlan;
  };
  /** Have the planner propose the tasks again. */
  'plan.revise': {
    args: { plan: string; text?: string; key?: string | null };
    result: IPlan;
  };
  /** Start a plan's tasks from your files as they are. It starts only once. */
  'plan.start': {
    args: { plan: string; resume?: boolean };
    result: IPlan;
  };
  /** Merge a run's results in dependency order, or go on after a conflict or a failed check. */
  'plan.integrate': {
    args: { plan: string; check?: string | null; protect?: string[] | null; resolve?: Record<string, 'yours' | 'theirs' | 'both'> | null; edit?: Record<string, string> | null; accept?: boolean; fix?: boolean };
    result: IPlan;
  };
  /** Leave a task out of the merged result, with those that build on it. */
  'plan.skip': {
    args: { plan: string; task: string };
    result: IPlan;
  };
  /** Try a failed task again, or ask a declined gate again. */
  'plan.retry': {
    args: { plan: string; task: string };
    result: IPlan;
  };
  /** Show the conflicts that hold up a run's merging. */
  'plan.conflicts': {
    args: { plan: string };
    result: IConflict[];
  };
  /** Show the output of the latest check of a run's merged results. */
  'plan.log': {
    args: { plan: string };
    result: IText;
  };
  /** Stop the planner, the workers and the merging. All files stay. */
  'plan.stop': {
    args: { plan: string };
    result: IPlan;
  };
  /** Stop a plan or a run, and move the worktrees that were made for it to the trash. */
  'plan.discard': {
    args: { plan: string };
    result: IPlan;
  };
  /** Draw the parts of a run's view. */
  'plan.board': {
    args: { plan: string; columns?: number };
    result: IRunBoard;
  };
  /** List the recipes: those shipped, your own, and the repository's. */
  'recipe.list': {
    args: { repo?: string | null };
    result: IRecipe[];
  };
  /** Start the tasks and gates of a recipe. */
  'recipe.run': {
    args: { recipe: string; inputs?: Record<string, string>; agents?: string[]; check?: string | null; trust?: Trust | null; protect?: string[] | null; start?: boolean; data?: string[] | Record<string, 'auto' | 'copy' | 'mount' | 'link'> | null; name?: string | null; host?: string | null; repo?: string | null; origin?: string | null };
    result: IPlan;
  };
  /** Commit, push and open a pull request. If the branch has one, it is brought up to date. */
  'pull.create': {
    args: { worktree: string; title?: string | null; body?: string; scoreboard?: boolean; draft?: boolean; message?: string | null; draft_message?: boolean; paths?: string[] | null; exclude?: string[]; include?: string[]; staged?: boolean; squash?: boolean; remote?: string | null; branch?: string | null; base?: string | null; force?: boolean; confirm?: string | null; repo?: string | null };
    result: IPullRequest;
  };
  /** Open a pull request as a worktree, or fast-forward the one it has. None of its code runs. */
  'pull.checkout': {
    args: { pull: string; name?: string | null; trust?: boolean; repo?: string | null };
    result: IWorktree;
  };
  /** List the pull requests of a repository's worktrees, with their checks and reviews. */
  'pull.list': {
    args: { repo?: string | null };
    result: IPullRequest[];
  };
  /** Show a worktree's pull request. One that was opened elsewhere is found by its branch. */
  'pull.show': {
    args: { worktree: string; repo?: string | null };
    result: IPullDetails;
  };
  /** Print the end of a check's log. */
  'pull.log': {
    args: { worktree: string; check?: string | null; repo?: string | null };
    result: IText;
  };
  /** Quote failed checks' logs and unresolved comments to the agent: all, unless you name some. */
  'pull.send': {
    args: { worktree: string; checks?: string[] | null; comments?: string[] | null; repo?: string | null };
    result: IAgent;
  };
  /** Submit a worktree's draft comments as a review of its pull request. */
  'pull.review': {
    args: { worktree: string; verdict?: 'comment' | 'approve' | 'request_changes'; body?: string; again?: boolean; repo?: string | null };
    result: IPullRequest;
  };
  /** Merge a worktree's pull request, unless it has commits that you haven't seen. */
  'pull.merge': {
    args: { worktree: string; method?: 'merge' | 'squash' | 'rebase' | null; head?: string | null; despite_checks?: boolean; repo?: string | null };
    result: IPullRequest;
  };
  /** Remove a worktree and its branch after the merge, unless it has later work. */
  'pull.clean': {
    args: { worktree: string; repo?: string | null };
    result: IRemoval;
  };
  /** Someone is looking at these worktrees: renew what is known of their pull requests if due. */
  'pull.watch': {
    args: { worktrees: string[] };
    result: INothing;
  };
  /** Show what runs, what waits and why, in all repositories. */
  'queue.list': {
    args: Record<string, never>;
    result: IQueueStatus;
  };
  /** Start something that waits at once, whatever the limits. */
  'queue.start': {
    args: { id: string };
    result: IQueueStatus;
  };
  /** Use an account that reached its limit again now, as after buying more. */
  'queue.retry': {
    args: { account: string };
    result: IQueueStatus;
  };
  /** Give one prompt to several agents, each in its own copy of your current files. */
  'race.start': {
    args: { prompt: string; agents?: (string | IEntrant)[]; check?: string | null; minimize?: string | null; maximize?: string | null; data?: string[] | Record<string, 'auto' | 'copy' | 'mount' | 'link'> | null; protect?: string[] | null; name?: string | null; trust?: Trust | null; allow?: string[]; network?: boolean; env?: Record<string, string | null>; check_timeout?: number; repo?: string | null; origin?: string | null; criteria?: string[] | string; metrics_file?: string | null; repeats?: number; max_checks?: number | null; holdout?: string | null; holdout_data?: string[]; time_limit?: number | null; token_limit?: number | null; max_parallel?: number | null; threads?: number | null; gpus?: (string | number)[]; context?: Record<string, string>; context_files?: string[]; strip_outputs?: boolean; rounds?: number; tags?: string[]; host?: string | null; check_host?: string | null; resources?: Record<string, number>; cluster?: string | null; cluster_for?: 'lanes' | 'checks'; cluster_retries?: number | null };
    result: IRace;
  };
  /** Start another race like this one, from your current files. */
  'race.again': {
    args: { race: string; name?: string | null; key?: string | null };
    result: IRace;
  };
  /** List the repository's races, or outside a repository all of them. */
  'race.list': {
    args: { repo?: string | null };
    result: IRace[];
  };
  /** Show a race's scoreboard. A lane whose files have changed is checked again. */
  'race.show': {
    args: { race: string };
    result: IRace;
  };
  /** Wait until every lane is scored, failed or stopped. Progress says who needs you. */
  'race.wait': {
    args: { race: string; timeout?: number | null };
    result: IRace;
  };
  /** Give a lane another prompt. It is scored again when that turn ends. */
  'race.send': {
    args: { race: string; lane: string; text: string; key?: string | null };
    result: IRace;
  };
  /** Show what the latest check printed. */
  'race.log': {
    args: { race: string; lane: string; holdout?: boolean };
    result: IText;
  };
  /** List the plots that a notebook drew as the latest check. */
  'race.plots': {
    args: { race: string; lane: string; holdout?: boolean };
    result: IPlot[];
  };
  /** Show exactly what the race sent to its agents, oldest first for each lane. */
  'race.prompts': {
    args: { race: string; lane?: string | null };
    result: ISentPrompt[];
  };
  /** Land a lane's change in your checkout and move all lanes to the trash. */
  'race.pick': {
    args: { race: string; lane: string; commit?: boolean; take?: (string | ISelection)[] | null; drop?: (string | ISelection)[] | null; resolve?: Record<string, 'yours' | 'theirs' | 'both'> | null; edit?: Record<string, string> | null };
    result: IRace;
  };
  /** Copy to you the picked lane's ignored files and new data. Nothing is overwritten. */
  'race.collect': {
    args: { race: string };
    result: IRace;
  };
  /** Take back a pick or a discard: reverse what was landed and restore the lanes. */
  'race.undo': {
    args: { race: string };
    result: IRace;
  };
  /** Stop the agents and checks of a race, or of one lane. Their files stay. */
  'race.stop': {
    args: { race: string; lane?: string | null };
    result: IRace;
  };
  /** Stop a race and move its lanes to the trash. */
  'race.discard': {
    args: { race: string };
    result: IRace;
  };
  /** Delete for good what is kept of a race whose lanes were emptied from the trash. */
  'race.delete': {
    args: { race: string };
    result: INothing;
  };
  /** Show a repository's agents, branches and defaults. */
  'repo.show': {
    args: { repo?: string | null };
    result: IProject;
  };
  /** List the repositories in the panel. */
  'repo.list': {
    args: Record<string, never>;
    result: IRepository[];
  };
  /** Add a repository to the panel, by its folder or by cloning it. */
  'repo.add': {
    args: { path?: string | null; url?: string | null };
    result: IRepository;
  };
  /** Take a repository off the panel. No file is touched. */
  'repo.remove': {
    args: { repo?: string | null };
    result: INothing;
  };
  /** List the repository's worktrees, or outside a repository all of them. */
  'worktree.list': {
    args: { repo?: string | null; filter?: string | null };
    result: IWorktree[];
  };
  /** List worktrees with their agents and change counts. */
  'worktree.ps': {
    args: { repo?: string | null; filter?: string | null };
    result: IWorktreeActivity[];
  };
  /** Show the disk space of each worktree, archived and removed ones too. */
  'worktree.du': {
    args: { repo?: string | null };
    result: IDiskUse[];
  };
  /** Find files in worktrees by parts of their path, best matches first. */
  'worktree.find': {
    args: { query: string; worktree?: string | null; limit?: number; repo?: string | null };
    result: IFoundFile[];
  };
  /** Keep the `changes` of the worktrees on screen current for the next minute. */
  'worktree.watch': {
    args: { worktrees: string[] };
    result: INothing;
  };
  /** Comment on a line, a range, a notebook's cell or a whole file of a worktree. */
  'comment.add': {
    args: { worktree: string; path: string; text: string; line?: number | null; end_line?: number | null; cell?: number | null; side?: 'new' | 'old'; since?: string | null; until?: string | null; quote?: string | null; repo?: string | null; key?: string | null };
    result: IComment;
  };
  /** Comment on an element of a page, or on a notebook's output, as the user saw it. */
  'comment.annotate': {
    args: { worktree: string; path: string; text: string; cell?: number | null; quote?: string; selector?: string; html?: string; css?: string; view?: string; picture?: string | null };
    result: IComment;
  };
  /** Give the picture of a comment's element, as a PNG in base64. */
  'comment.picture': {
    args: { id: string };
    result: IText;
  };
  /** List a worktree's comments, and whether the code of each has changed. */
  'comment.list': {
    args: { worktree: string; repo?: string | null };
    result: IComment[];
  };
  /** Reword a comment. One that was sent becomes a draft again. */
  'comment.edit': {
    args: { id: string; text: string };
    result: IComment;
  };
  /** Mark a comment as dealt with. */
  'comment.resolve': {
    args: { id: string; reopen?: boolean };
    result: IComment;
  };
  /** Delete a comment. */
  'comment.remove': {
    args: { id: string };
    result: INothing;
  };
  /** Give the drafts to the worktree's agent as one prompt. This finishes a review. */
  'comment.send': {
    args: { worktree: string; agent?: string | null; repo?: string | null; key?: string | null };
    result: IComment[];
  };
  /** Show a worktree's viewed files and comments. */
  'review.show': {
    args: { worktree: string; repo?: string | null; since?: string | null; until?: string | null };
    result: IReview;
  };
  /** Mark a file as viewed, until it changes again. */
  'review.mark': {
    args: { worktree: string; path: string; viewed?: boolean; version?: string | null; repo?: string | null };
    result: IReview;
  };
  /** Remember the files as they are, so that `diff --since review` shows only what is new. */
  'review.finish': {
    args: { worktree: string; repo?: string | null };
    result: IReview;
  };
  /** Send each lane its own score and your note. They are scored again when that turn ends. */
  'race.refine': {
    args: { race: string; text?: string; lanes?: string[]; key?: string | null };
    result: IRace;
  };
  /** Start new lanes from the best one's files. The baseline stays yours. */
  'race.next_round': {
    args: { race: string; text?: string; agents?: (string | IEntrant)[]; lane?: string | null; key?: string | null };
    result: IRace;
  };
  /** Show what a commit and a push would publish, and what you may not expect among it. */
  'ship.preview': {
    args: { worktree: string; paths?: string[] | null; exclude?: string[]; include?: string[]; staged?: boolean; squash?: boolean; remote?: string | null; branch?: string | null; base?: string | null; force?: boolean; repo?: string | null };
    result: IShipment;
  };
  /** Stage a worktree's files for `ship commit --staged`, and list what is staged. */
  'ship.stage': {
    args: { worktree: string; paths?: string[] | null; unstage?: boolean; repo?: string | null };
    result: IShippedFile[];
  };
  /** Have an agent write a message for what would be committed. Nothing is committed. */
  'ship.draft': {
    args: { worktree: string; agent?: string | null; paths?: string[] | null; exclude?: string[]; staged?: boolean; squash?: boolean; repo?: string | null };
    result: IText;
  };
  /** Commit a worktree's work, with your hooks and signing. A lane's becomes a branch. */
  'ship.commit': {
    args: { worktree: string; message?: string | null; draft_message?: boolean; paths?: string[] | null; exclude?: string[]; include?: string[]; staged?: boolean; squash?: boolean; branch?: string | null; repo?: string | null };
    result: IShipped;
  };
  /** Commit what is uncommitted in a worktree or lane, and push its branch. */
  'ship.push': {
    args: { worktree: string; message?: string | null; draft_message?: boolean; paths?: string[] | null; exclude?: string[]; include?: string[]; staged?: boolean; squash?: boolean; remote?: string | null; branch?: string | null; base?: string | null; force?: boolean; confirm?: string | null; repo?: string | null };
    result: IShipped;
  };
  /** Show what the repository's orca.yaml would run, and approve it. */
  'approve': {
    args: { yes?: boolean; digests?: string[]; repo?: string | null };
    result: IApproval[];
  };
  /** Check git, the configuration and the agents. */
  'doctor': {
    args: { repo?: string | null };
    result: IFinding[];
  };
  /** Show the processes that serve this home. */
  'status': {
    args: Record<string, never>;
    result: IEngineStatus;
  };
  /** Stop the engine, unless a Jupyter server holds it. Agents go on running. */
  'shutdown': {
    args: { terminals?: boolean };
    result: INothing;
  };
  /** An editor's answer to a `save_documents` event. */
  'documents.saved': {
    args: { request: string; unsaved?: string[] };
    result: INothing;
  };
  /** List a repository's terminals, running and ended, oldest first. */
  'terminal.list': {
    args: { worktree?: string | null; running?: boolean; repo?: string | null };
    result: IListedTerminal[];
  };
  /** Open a terminal in a worktree, with that worktree's Python environment. */
  'terminal.create': {
    args: { worktree: string; command?: string | null; repo?: string | null; title?: string | null };
    result: ITerminal;
  };
  /** Read a terminal's screen and recent lines, also after it has ended. */
  'terminal.read': {
    args: { terminal: string; limit?: number | null; cursor?: number; screen?: boolean };
    result: ITerminalText;
  };
  /** Type into a terminal, for instance to answer an agent's dialog. */
  'terminal.send': {
    args: { terminal: string; text?: string; enter?: boolean; interrupt?: boolean };
    result: ITerminalAt;
  };
  /** Wait until a terminal's program exits, prints a text or goes quiet. */
  'terminal.wait': {
    args: { terminal: string; until?: 'exit' | 'text' | 'quiet' | null; text?: string | null; quiet?: number | null; cursor?: number; timeout?: number | null };
    result: ITerminalAt;
  };
  /** Put files, images or notebook cells at a terminal's prompt, without submitting it. */
  'terminal.attach': {
    args: { terminal: string; paths?: string[]; cells?: Record<string, unknown>[]; upload?: IUpload | null };
    result: IAttached;
  };
  /** Tell which words of a terminal's output name files of its worktree. */
  'terminal.links': {
    args: { terminal: string; words: string[] };
    result: IFileLinks;
  };
  /** End a terminal's program and every process it started. Its output stays. */
  'terminal.close': {
    args: { terminal: string };
    result: ITerminal;
  };
  /** Search a service's issues or pull requests. */
  'ticket.list': {
    args: { search?: string; kind?: 'issue' | 'pull'; service?: 'github' | 'gitlab' | 'bitbucket' | 'linear' | 'jira' | null; project?: string | null; mine?: boolean; closed?: boolean; limit?: number; repo?: string | null };
    result: ITicketList;
  };
  /** Show a board's columns with their tickets. */
  'ticket.board': {
    args: { name?: string | null; search?: string; service?: 'github' | 'gitlab' | 'bitbucket' | 'linear' | 'jira' | null; project?: string | null; limit?: number; repo?: string | null };
    result: ITicketBoard;
  };
  /** Show a ticket, with the branch and the prompt that work on it would get. */
  'ticket.show': {
    args: { ticket: string; service?: 'github' | 'gitlab' | 'bitbucket' | 'linear' | 'jira' | null; repo?: string | null };
    result: IFullTicket;
  };
  /** List the services that a repository's tickets can come from. */
  'ticket.sources': {
    args: { repo?: string | null };
    result: ITicketSources;
  };
  /** Change how a repository's tickets are handled. */
  'ticket.set': {
    args: { progress?: boolean | null; repo?: string | null };
    result: ITicketSources;
  };
  /** List the tickets behind the repository's worktrees and races. */
  'ticket.links': {
    args: { repo?: string | null };
    result: ITicketLink[];
  };
  /** Move the Linear or Jira ticket of a worktree or race forward now. */
  'ticket.report': {
    args: { work: string; progress?: 'started' | 'in_review' | 'done' | null; repo?: string | null };
    result: ITicketLink;
  };
  /** The prompt that a worktree's first agent gets; empty if there is none. */
  'ticket.prompt': {
    args: { worktree: string };
    result: IText;
  };
  /** Create a worktree for a ticket from any service, or for a pull request. */
  'worktree.from_ticket': {
    args: { ticket: string; service?: 'github' | 'gitlab' | 'bitbucket' | 'linear' | 'jira' | null; name?: string | null; base?: string | null; agent?: string | null; prompt?: string; trust?: Trust | null; repo?: string | null; parent?: string | null; current_files?: boolean; data?: string[] | Record<string, 'auto' | 'copy' | 'mount' | 'link'> | null; host?: string | null; background?: boolean };
    result: ITicketWorktree;
  };
  /** Create a worktree for a GitHub or GitLab issue. */
  'worktree.from_issue': {
    args: { issue: string | number; repo?: string | null; name?: string | null; base?: string | null; agent?: string | null; prompt?: string; trust?: Trust | null };
    result: ITicketWorktree;
  };
  /** Create a worktree for a Linear issue, on the branch that Linear names. */
  'worktree.from_linear': {
    args: { task: string | number; project?: string | null; repo?: string | null; name?: string | null; base?: string | null; agent?: string | null; prompt?: string; trust?: Trust | null };
    result: ITicketWorktree;
  };
  /** Stop a worktree's terminals and move it to the trash. */
  'worktree.remove': {
    args: { worktree: string; repo?: string | null; script?: boolean };
    result: IRemoval;
  };
  /** Free a worktree's folder, but keep its branch, its history and its place in the list. */
  'worktree.archive': {
    args: { worktree: string; repo?: string | null; script?: boolean };
    result: IRemoval;
  };
  /** Bring a removed or archived worktree back, with its commits, edits and ignored files. */
  'worktree.restore': {
    args: { worktree: string; repo?: string | null };
    result: IWorktree;
  };
  /** List the repository's removed worktrees, or outside a repository all of them. */
  'trash.list': {
    args: { repo?: string | null };
    result: IWorktree[];
  };
  /** Delete the repository's removed worktrees for good. */
  'trash.empty': {
    args: { repo?: string | null; worktree?: string | null };
    result: ITrashEmptied;
  };
  /** Start an agent on a ready task. If the queue has no place for it yet, it waits there. */
  'orchestration.worker_start': {
    args: { task: string; agent?: string | null; worktree?: string | null; name?: string | null; model?: string | null; effort?: string | null; trust?: Trust | null; retry_of?: string | null; terminal?: string | null; base_branch?: string | null; display_name?: string | null; comment?: string | null; setup?: 'run' | 'skip' | 'inherit' | null; host?: string | null; on?: string | null; timeout_ms?: number; repo?: string | null; run?: string | null; sender?: string | null; retry_request?: string | null };
    result: IDispatch;
  };
  /** Give a ready task to an agent that is running already, as a message. */
  'orchestration.dispatch': {
    args: { task: string; to: string; inject?: boolean; dry_run?: boolean; return_preamble?: boolean; timeout_ms?: number; run?: string | null; sender?: string | null; retry_request?: string | null };
    result: IDispatch;
  };
  /** Show the latest attempt at a task. */
  'orchestration.dispatch_show': {
    args: { task: string; preamble?: boolean; run?: string | null; sender?: string | null };
    result: IDispatch;
  };
  /** Show a worker, with the files that it has changed and where others changed them too. */
  'orchestration.worker_show': {
    args: { dispatch: string; run?: string | null; sender?: string | null };
    result: IDispatch;
  };
  /** List a run's workers. */
  'orchestration.worker_list': {
    args: { terminal_state?: 'active' | 'reclaimable' | 'retained' | 'released' | null; run?: string | null; sender?: string | null };
    result: IDispatch[];
  };
  /** Read a worker's conversation or terminal, also after it was released. */
  'orchestration.worker_read': {
    args: { dispatch: string; source?: 'auto' | 'transcript' | 'terminal'; cursor?: number | null; limit?: number; run?: string | null; sender?: string | null };
    result: IWorkerOutput;
  };
  /** End a worker and block its task. Its worktree stays. */
  'orchestration.worker_stop': {
    args: { dispatch: string; run?: string | null; sender?: string | null; retry_request?: string | null };
    result: IDispatch;
  };
  /** Take a task from its worker and block it, but leave the agent running. */
  'orchestration.worker_abandon': {
    args: { dispatch: string; run?: string | null; sender?: string | null; retry_request?: string | null };
    result: IDispatch;
  };
  /** End the agent of a worker that has finished. Its output and its worktree stay. */
  'orchestration.worker_release': {
    args: { dispatch: string; run?: string | null; sender?: string | null; retry_request?: string | null };
    result: IDispatch;
  };
  /** Keep a worker's agent running when it is idle, until it is released. */
  'orchestration.worker_retain': {
    args: { dispatch: string; run?: string | null; sender?: string | null; retry_request?: string | null };
    result: IDispatch;
  };
  /** Create a worktree on a new branch. */
  'worktree.create': {
    args: { name: string; base?: string | null; parent?: string | null; repo?: string | null; current_files?: boolean; data?: string[] | Record<string, 'auto' | 'copy' | 'mount' | 'link'> | null; background?: boolean; host?: string | null; key?: string | null };
    result: IWorktree;
  };
  /** Wait until a worktree's creation and its setup script have ended. */
  'worktree.wait': {
    args: { worktree: string; timeout?: number | null; repo?: string | null };
    result: IWorktree;
  };
  /** Give up a creation that is under way or has failed. Nothing of it is left. */
  'worktree.cancel': {
    args: { worktree: string; repo?: string | null };
    result: IWorktree;
  };
  /** Try a failed creation, or a failed setup script, again in the background. */
  'worktree.retry': {
    args: { worktree: string; repo?: string | null };
    result: IWorktree;
  };
  /** Rename, pin, comment on or nest a worktree. Its folder and branch stay as they are. */
  'worktree.set': {
    args: { worktree: string; name?: string | null; comment?: string | null; pinned?: boolean | null; parent?: string | null; repo?: string | null };
    result: IWorktree;
  };
}

/** One login of an agent's CLI, which is one folder of settings. `login` is the shell command that logs in to it. The variables in `left_out` would override its login, so its agents don't get them. */
export interface IAccount {
  agent: string;
  name: string;
  folder: string;
  login: string;
  left_out: string[];
  notes: string[];
}

/** A CLI in a terminal. `detail` is what it is doing or asking, or its last message. `since` is when the status began, and `guess` says that the CLI did not report it. `revision` goes up when its conversation changes. `worktree_name` is given in a list. */
export interface IAgent {
  id: string;
  name: string;
  status: Status;
  detail: string;
  terminal: string | null;
  worktree: string;
  exit_code: number | null;
  started_at: number;
  running: boolean;
  task: string;
  last_message: string;
  question: IQuestion | null;
  since: number;
  guess: boolean;
  stalled: boolean;
  unread: boolean;
  can_resume: boolean;
  model: string | null;
  effort: string | null;
  account: string | null;
  tokens: ITokens | null;
  revision: number;
  worktree_name?: string;
}

/** An agent that can be asked for by name. It can't be held to less than `least_trust`. `efforts` is empty if it takes none, and `accounts` is null if it can't have any. */
export interface IAgentChoice {
  name: string;
  label: string;
  installed: boolean;
  least_trust: Trust;
  efforts: string[];
  accounts: string[] | null;
}

/** `id` is the question's, and `message_id` the reply's. */
export interface IAnswer {
  id: string;
  answer: string;
  answered_by: string;
  message_id: string;
  thread_id: string;
}

/** Something in `orca.yaml` that would run, with the script files it names. */
export interface IApproval {
  digest: string;
  subject: string;
  text: string;
  files: Record<string, string>;
  approved: boolean;
}

/** The `text` that was put at the prompt, and the `paths` of the files that it names. */
export interface IAttached {
  text: string;
  paths: string[];
}

/** Work on a schedule. `schedule` is that in words, and `upcoming` has its next times. */
export interface IAutomation {
  id: string;
  name: string;
  repo: string;
  kind: 'prompt' | 'race' | 'recipe';
  enabled: boolean;
  schedule: string;
  upcoming: number[];
  last_run: IAutomationRun | null;
  trigger: string;
  time: string;
  day: string;
  timezone: string;
  missed_run_grace_minutes: number;
  max_backlog: number;
  prompt: string;
  provider: string;
  model: string;
  effort: string;
  account: string;
  agents: string[];
  check: string;
  minimize: string;
  maximize: string;
  protect: string[] | null;
  recipe: string;
  inputs: Record<string, string>;
  trust: Trust | null;
  allow: string[];
  network: boolean;
  data: string[] | Record<string, 'auto' | 'copy' | 'mount' | 'link'> | null;
  workspace: string;
  base_branch: string;
  host: string;
  reuse_session: boolean;
  precheck: string;
  precheck_timeout: number;
  notes: string[];
}

/** One run of an automation, with the ids of what it started. `output` is the end of what the agent or the precheck said. While it is `dispatched`, `needs_you` says that it waits for an answer. */
export interface IAutomationRun {
  id: string;
  automation: string;
  name: string;
  status: 'pending' | 'dispatching' | 'dispatched' | 'completed' | 'failed' | 'stopped' | 'dispatch_failed' | 'skipped_precheck' | 'skipped_missed' | 'skipped_overlap' | 'skipped_backlog' | 'skipped_unavailable';
  needs_you: boolean;
  cause: 'schedule' | 'catch_up' | 'manual';
  scheduled_at: number;
  started_at: number;
  ended_at: number | null;
  detail: string;
  output: string;
  worktree: string | null;
  agent: string | null;
  race: string | null;
  plan: string | null;
  tokens: ITokens | null;
  notes: string[];
}

/** A scoreboard's parts as HTML, in which all of a race's own text is escaped. */
export interface IBoard {
  styles: string;
  heading: string;
  titles: Record<string, string>;
  rows: IBoardRow[];
  chart: string;
  outcome: string;
}

/** A lane or the baseline. `cells`, by column, and `detail` are HTML; `mod` is its look. */
export interface IBoardRow {
  name: string;
  mod: string;
  cells: Record<string, string>;
  detail: string;
}

/** One cell of a notebook in the base, which comes first, and in each lane. */
export interface ICellComparison {
  race: string;
  name: string;
  path: string;
  language: string;
  versions: ICellVersion[];
}

/** A changed cell. Indexes count from 0; outputs are nbformat's, and are not to be trusted. A cell that `moved` may be `modified` too. The outputs' sizes are in bytes, and 0 without any. `outputs_patch` compares the start of their text. */
export interface ICellDiff {
  status: 'added' | 'removed' | 'modified' | 'moved';
  id: string | null;
  cell_type: string;
  old_index: number | null;
  new_index: number | null;
  moved: boolean;
  changes: ('source' | 'outputs' | 'metadata')[];
  before: string;
  after: string;
  patch: string;
  metadata: IMetadataChange[];
  outputs_size_before: number;
  outputs_size_after: number;
  outputs_patch?: string;
  outputs_before?: Record<string, unknown>[];
  outputs_after?: Record<string, unknown>[];
}

/** A cell's outputs and attachments on both sides: nbformat's, and not to be trusted. */
export interface ICellOutputs {
  before: Record<string, unknown>[];
  after: Record<string, unknown>[];
  attachments_before: Record<string, unknown>;
  attachments_after: Record<string, unknown>;
}

/** A changed cell, by the indexes that its `CellDiff` has. */
export interface ICellPlace {
  old_index: number | null;
  new_index: number | null;
}

/** A cell as the base (`lane` is null) or a lane has it. `patch` is against the base. Versions with the same `source_group` or `outputs_group` agree in that, and with the same `group` in everything; 0 is the base's, and -1 an unreadable one's. Outputs are nbformat's, and are not to be trusted. */
export interface ICellVersion {
  lane: string | null;
  status: 'unchanged' | 'modified' | 'added' | 'removed' | 'absent' | 'unreadable';
  index: number | null;
  cell_type: string;
  source: string;
  patch: string;
  outputs: Record<string, unknown>[];
  outputs_text: string;
  group: number;
  source_group: number;
  outputs_group: number;
  note: string | null;
}

/** The items that are new or different, and the ids of those that no longer exist. */
export interface IChanged {
  repositories: IRepository[];
  worktrees: IWorktree[];
  agents: IAgent[];
  terminals: ITerminal[];
  races: IRace[];
  plans: IPlanBrief[];
  pulls: IPullRequest[];
  links: ITicketLink[];
  hosts: IHost[];
  type: 'changed';
  gone: string[];
}

/** A worktree's files at one moment. */
export interface ICheckpoint {
  id: string;
  worktree: string;
  label: string;
  cause: 'turn' | 'manual' | 'restore' | 'merge' | 'review';
  created_at: number;
}

/** `jobs` are the turns, checks and scripts that are queued or running there. */
export interface ICluster {
  address: string;
  status: 'connected' | 'unreachable';
  detail: string;
  jobs: number;
  workers: IDaskWorker[];
}

/** A conflict that a trial merge foresees: with another `worktree`, or else with the target. `name` is that worktree's or that branch's, and `where` lists the cells or lines. */
export interface ICollision {
  worktree: string | null;
  name: string;
  path: string;
  where: string;
}

/** A column is `modified` if its summary or its value in a paired row changed. */
export interface IColumnDiff {
  name: string;
  status: 'added' | 'removed' | 'retyped' | 'modified' | 'unchanged';
  before: IColumnSummary | null;
  after: IColumnSummary | null;
}

/** One side of a column. Above a million rows, `distinct` is an estimate. */
export interface IColumnSummary {
  type: string;
  missing: number;
  distinct: number;
  min: string | null;
  max: string | null;
  mean: string | null;
}

/** A remark in Markdown, at the place where its code is now. Cells and lines count from 1, and lines within the cell if there is one. Without a line it is on the whole cell or file. `quote` is the code that it was written on, and `code` says what has become of that. A `waiting` comment is queued until its agent can take a prompt. With an `element`, `path` is a page's address or a notebook, and the comment stays in place. */
export interface IComment {
  id: string;
  worktree: string;
  path: string;
  side: 'new' | 'old';
  cell: number | null;
  line: number | null;
  end_line: number | null;
  text: string;
  quote: string;
  state: 'draft' | 'waiting' | 'sent' | 'resolved';
  code: 'unchanged' | 'changed' | 'removed';
  created_at: number;
  sent_at: number | null;
  element: IElement | null;
}

/** A cell that some lane changed: number `cell` of the base, or of the `lane` that added it. Cells count from 1. `groups` has one entry for each lane. `title` is its first line. */
export interface IComparedCell {
  cell: number;
  lane: string | null;
  cell_type: string;
  title: string;
  groups: (number | null)[];
}

/** A row of the grid, with one entry for each lane. `cells` is for a notebook. */
export interface IComparedFile {
  path: string;
  lanes: ILaneChange[];
  cells: IComparedCell[];
}

/** Lanes of one `group` are identical in every file. With a `note`, it could not be read. */
export interface IComparedLane {
  name: string;
  worktree: string;
  group: number | null;
  note: string | null;
}

/** One page of the `total` files that any lane of a race changed. */
export interface IComparison {
  race: string;
  name: string;
  lanes: IComparedLane[];
  files: IComparedFile[];
  total: number;
}

/** One cell, region or whole file that both sides changed. `id` holds until either changes it. `yours` is the target's version and `theirs` the worktree's; a side that lacks it has null. Those of a `binary` one only describe the file. `choices` is empty if no choice would help. `draft` is a text to start from, if it can be edited. `above` and `below` are nearby lines. */
export interface IConflict {
  id: string;
  path: string;
  kind: 'cell' | 'region' | 'file' | 'binary';
  where: string;
  cause: string;
  language: string | null;
  base: string | null;
  yours: string | null;
  theirs: string | null;
  above: string;
  below: string;
  choices: ('yours' | 'theirs' | 'both')[];
  draft: string | null;
}

/** A page's message or error, or something that the browser refused. */
export interface IConsoleEntry {
  level: string;
  text: string;
}

/** The latest entries that were asked for, oldest first; `earlier` more precede them. */
export interface IConversation {
  id: string;
  agent: string;
  account: string | null;
  repo: string;
  worktree_name: string;
  task: string;
  started_at: number;
  tokens: ITokens | null;
  handed_from: string | null;
  handed_to: string | null;
  entries: IEntry[];
  earlier: number;
  revision: number;
  can_reply: boolean;
  notes: string[];
}

/** `id` is the agent's, and `worktree_name` is RACE/LANE for a lane. */
export interface IConversationSummary {
  id: string;
  agent: string;
  account: string | null;
  repo: string;
  worktree_name: string;
  task: string;
  started_at: number;
  tokens: ITokens | null;
  handed_from: string | null;
  handed_to: string | null;
}

/** An account at its limit. Unless the time is `known`, it is when the next try is made. */
export interface ICooldown {
  account: string;
  until: number;
  known: boolean;
}

/** How many files differ from a worktree's base. */
export interface ICounts {
  added: number;
  modified: number;
  deleted: number;
}

/** One that has gone has no `threads`. `bases_sent` counts the bundles of a repository. */
export interface IDaskWorker {
  address: string;
  threads: number;
  bases_sent: number;
  bytes_sent: number;
}

/** Something in a run that waits for the user. A `gate` is resolved and a `question` replied to, by this `id`. The others are settled in the run's view. */
export interface IDecision {
  id: string;
  kind: 'gate' | 'question' | 'conflict' | 'check' | 'failure';
  task: string | null;
  title: string;
  text: string;
  options: string[];
  since: number;
}

/** A batch of messages. It comes again until `delivery_id` is acknowledged. Only then come the `remaining` ones. */
export interface IDelivery {
  delivery_id: string | null;
  messages: IMessage[];
  count: number;
  remaining: number;
  formatted: string | null;
  replayed: boolean;
  acknowledged: string | null;
  timed_out: boolean;
}

/** `terminal` has the program's output. */
export interface IDesktopProgram {
  display: string;
  xauthority: string;
  width: number;
  height: number;
  windows: string[];
  terminal: string;
}

/** One page of a worktree's `total` changed files. `since` and `until` are checkpoints' ids, and `against` is the id of the worktree called `against_name`. `live` is true if the new side is the files on disk. */
export interface IDiff {
  worktree: string;
  name: string;
  files: IFileDiff[];
  total: number;
  since: string | null;
  until: string | null;
  against: string | null;
  against_name: string | null;
  live: boolean;
}

/** The bytes that a worktree takes up, in its folder or in the trash. */
export interface IDiskUse {
  id: string;
  name: string;
  state: string;
  size: number;
}

/** One attempt at a task, and the worker that makes it. Messages reach it at `handle`. `conflicts` are files that its dependencies disagree about, which it was asked to settle. */
export interface IDispatch {
  id: string;
  run_id: string;
  task_id: string;
  handle: string;
  attempt: number;
  retry_of: string | null;
  status: 'pending' | 'dispatched' | 'completed' | 'failed' | 'circuit_broken';
  state: 'queued' | 'starting' | 'running' | 'succeeded' | 'failed' | 'stopped' | 'abandoned';
  detail: string;
  agent: string;
  model: string | null;
  effort: string | null;
  agent_id: string | null;
  agent_status: Status | null;
  terminal: string | null;
  terminal_state: 'active' | 'reclaimable' | 'retained' | 'released';
  worktree: string | null;
  path: string | null;
  branch: string | null;
  files_modified: string[];
  conflicts: string[];
  overlaps: IOverlap[];
  preamble: string | null;
  created_at: number;
  started_at: number | null;
  ended_at: number | null;
  heard_at: number | null;
}

/** Some of the `total` changed files as HTML, in which all of a lane's own text is escaped. */
export interface IDrawnDiff {
  html: string;
  total: number;
}

/** The part of a page, or the notebook's output, that a comment is about. `view` says how the page was shown, and `picture` is the path of a PNG file. */
export interface IElement {
  selector: string;
  html: string;
  css: string;
  view: string;
  picture: string | null;
}

/** The processes that serve this home. `host_pid` is null while no terminal host runs. */
export interface IEngineStatus {
  version: string;
  home: string;
  engine_pid: number;
  host_pid: number | null;
  headless: boolean;
  working_agents: number;
}

/** A lane with settings of its own. Its `prompt` is added to the race's. */
export interface IEntrant {
  agent: string;
  name?: string;
  model?: string;
  prompt?: string;
  trust?: Trust;
  effort?: string;
  account?: string;
  threads?: number;
  gpu?: string | number;
  host?: string;
  resources?: Record<string, number>;
}

/** One step. A reply is Markdown. A tool's `output` is None until the tool has ended. */
export interface IEntry {
  position: number;
  kind: 'prompt' | 'reply' | 'tool' | 'error' | 'note' | 'terminal';
  time: number;
  text: string;
  tool: string | null;
  output: string | null;
  failed: boolean;
}

/** What an expression gave, as JSON. */
export interface IEvaluated {
  value: unknown;
}

/** Something that you may not expect a push to publish, and what is done about it. What is uncommitted is `left_out` or `cleaned`, unless its path is given as `include`. What `commits` already hold is `published`. `detail` never has a secret's value. */
export interface IExposure {
  kind: 'own' | 'secret' | 'data' | 'large' | 'outputs' | 'commits' | 'remote';
  path: string | null;
  detail: string;
  treatment: 'left_out' | 'cleaned' | 'published';
  commits: string[];
}

/** A changed file. `note` says why it isn't shown as its kind usually is. `version` changes whenever either side does. A `renamed` file has its `old_path`, and may be edited too. `preview` says that it can also be seen as a table or as an image. A notebook has `cell_count` cells now. */
export interface IFileDiff {
  path: string;
  old_path: string | null;
  status: 'added' | 'deleted' | 'modified' | 'renamed';
  kind: 'text' | 'notebook' | 'binary';
  preview: 'table' | 'image' | null;
  version: string;
  additions: number;
  deletions: number;
  size_before: number | null;
  size_after: number | null;
  note: string | null;
  patch?: string;
  cells?: ICellDiff[];
  changed_cells?: number;
  cell_count?: number;
  table?: ITableDiff;
  before?: string;
  after?: string;
  language?: string;
}

/** For each word that names a file of the worktree, that file's path in it. */
export interface IFileLinks {
  files: Record<string, string>;
}

/** We changed these files (absolute paths), so editors should load them again. */
export interface IFilesWritten {
  type: 'files_written';
  paths: string[];
}

/** One thing that `doctor` looked at. */
export interface IFinding {
  subject: string;
  level: 'ok' | 'warning' | 'error';
  detail: string;
}

/** Where a worktree's files are. `shared` is where its declared links lead. */
export interface IFolder {
  name: string;
  path: string;
  is_lane: boolean;
  shared: string[];
}

/** The conflicts that a worktree is heading for. */
export interface IForecast {
  id: string;
  name: string;
  collisions: ICollision[];
}

/** A file in a worktree. `worktree` is an id, and `path` is relative. */
export interface IFoundFile {
  worktree: string;
  worktree_name: string;
  path: string;
}

/** With its text, and the branch and prompt that work on it gets. */
export interface IFullTicket {
  service: 'github' | 'gitlab' | 'bitbucket' | 'linear' | 'jira';
  kind: 'issue' | 'pull';
  key: string;
  title: string;
  url: string;
  state: string;
  closed: boolean;
  people: string[];
  labels: string[];
  updated: string;
  body: string;
  branch: string;
  prompt: string;
}

/** A decision that a task waits for. Only one that is `approved` lets it start. */
export interface IGate {
  id: string;
  run_id: string;
  task_id: string;
  question: string;
  options: string[];
  status: 'pending' | 'resolved';
  resolution: string | null;
  approved: boolean | null;
  for_user: boolean;
  created_at: number;
  resolved_at: number | null;
}

/** What a viewer did. `x` and `y` are fractions of the picture. A `size` has them in CSS pixels, and is `dense` on a screen with more pixels than that. */
export interface IGesture {
  type: 'move' | 'down' | 'up' | 'wheel' | 'key' | 'text' | 'copy' | 'size' | 'accept' | 'dismiss';
  x?: number;
  y?: number;
  dx?: number;
  dy?: number;
  button?: 'left' | 'middle' | 'right';
  clicks?: number;
  modifiers?: ('Alt' | 'Control' | 'Meta' | 'Shift')[];
  text?: string;
  dense?: boolean;
}

/** An SVG path from a task to one that needs it. */
export interface IGraphEdge {
  source: string;
  target: string;
  path: string;
}

/** A task in the graph. `svg` is drawn at `x`, `y`. */
export interface IGraphNode {
  id: string;
  x: number;
  y: number;
  svg: string;
}

/** A machine that runs worktrees. It is `idle` while nothing needs a connection to it. `detail` is the progress of its setup, or why it is unreachable. One with a `recipe` is short-lived. */
export interface IHost {
  id: string;
  name: string;
  destination: string;
  state: 'creating' | 'setting_up' | 'idle' | 'connected' | 'unreachable' | 'destroying' | 'failed';
  detail: string;
  python: string | null;
  recipe: string | null;
}

/** A host that is no longer used. `notes` say what was left there. */
export interface IHostRemoved {
  name: string;
  notes: string[];
}

/** Old lines that gave way to new ones, without context. Counted from 0, the ends excluded. */
export interface IHunk {
  old_start: number;
  old_end: number;
  new_start: number;
  new_end: number;
}

/** `data` is base64. Show it only as the `src` of an `img`, where an SVG can run nothing. */
export interface IImage {
  mime_type: string;
  data: string;
}

/** A side is null if it has no such file, or for the reason in `note`. */
export interface IImageDiff {
  before: IImage | null;
  after: IImage | null;
  note: string | null;
}

/** How to start a kernel. `env` may hold secrets, so it never goes to a browser. */
export interface IKernelLaunch {
  argv: string[];
  env: Record<string, string>;
}

/** A change written to a checkout. `message` says whether it was committed, or why not. With `conflicts` nothing was landed: those files were handed over to be resolved. */
export interface ILanding {
  committed: boolean;
  commit: string | null;
  branch: string | null;
  files: string[];
  conflicts: string[];
  message: string;
}

/** One agent of a race. `agent` and `worktree` are ids; `flags` are warnings about it. `verdict` compares it with the baseline, allowing for noise. `parent` is the lane of an earlier round that it began from. `seconds` and `tokens` are what its agents have spent, the former in finished turns; the current one began at `working_since`. Lanes with the same `digest` made the same change. */
export interface ILane {
  status: Status;
  detail: string;
  passed: boolean | null;
  metrics: Record<string, number>;
  score: number | null;
  spread: Record<string, number>;
  runs: number;
  plots: number;
  holdout: IResult | null;
  name: string;
  path: string;
  worktree: string;
  agent: string;
  agent_name: string;
  host: string | null;
  terminal: string | null;
  started_at: number;
  ended_at: number | null;
  flags: string[];
  model: string | null;
  effort: string | null;
  account: string | null;
  round: number;
  parent: string | null;
  verdict: 'better' | 'tie' | 'worse' | null;
  explanation: string;
  seconds: number;
  working_since: number | null;
  tokens: number | null;
  digest: string | null;
  history: IScorePoint[];
  question?: IQuestion | null;
}

/** What one lane did to a file. Lanes of one `group` have the same result; 0 is the base's. */
export interface ILaneChange {
  status: 'added' | 'deleted' | 'modified' | 'renamed' | null;
  group: number | null;
  additions: number;
  deletions: number;
}

/** The races with one `tag`, or without a tag all of them. The best agent comes first. Of the races in which lanes could be `compared`, they made the same change in `agreed`. */
export interface ILeaderboard {
  tag: string | null;
  races: number;
  with_winner: number;
  compared: number;
  agreed: number;
  agents: IStanding[];
}

/** A message in a run's inbox. */
export interface ILetter {
  id: string;
  type: string;
  task: string | null;
  sender: string;
  subject: string;
  body: string;
  time: number;
}

/** What a CLI said at `seen_at` about a limit of an account; None is the usual login. */
export interface ILimit {
  agent: string;
  account: string | null;
  window: string;
  used_percent: number | null;
  reached: boolean;
  resets_at: number | null;
  seen_at: number;
}

/** A terminal with its worktree's name, and the id of the `agent` whose terminal it is now. */
export interface IListedTerminal {
  id: string;
  title: string;
  worktree: string;
  running: boolean;
  exit_code: number | null;
  worktree_name: string;
  agent: string | null;
}

/** A TCP port of one of a worktree's processes. `address` is where it answers. On an SSH host the process listens on `own_port`, and `port` is forwarded to that. */
export interface IListeningPort {
  port: number;
  own_port: number;
  address: string;
  url: string;
  pid: number;
  program: string;
}

/** A question has a `question_status`, and `for_user` if it is the person's to answer. In a report `files_modified` comes from git, and `files_claimed` from the worker. */
export interface IMessage {
  id: string;
  run_id: string;
  type: 'status' | 'dispatch' | 'worker_done' | 'merge_ready' | 'escalation' | 'handoff' | 'decision_gate' | 'question' | 'heartbeat';
  sender: string;
  to: string;
  subject: string;
  body: string;
  priority: 'normal' | 'high' | 'urgent';
  thread_id: string;
  payload: string | null;
  task_id: string | null;
  dispatch_id: string | null;
  outcome: 'succeeded' | 'failed' | null;
  files_modified: string[];
  files_claimed: string[];
  overlaps: IOverlap[];
  report_path: string | null;
  phase: string | null;
  options: string[];
  question_status: 'pending' | 'answered' | 'closed' | null;
  answer: string | null;
  for_user: boolean;
  acknowledged: boolean;
  created_at: number;
}

/** One key of a cell's metadata, or `attachments/NAME`. Values are JSON text, cut if long. */
export interface IMetadataChange {
  key: string;
  before: string | null;
  after: string | null;
}

/** A cell as it is, changed or not. `outputs_size` is in bytes. */
export interface INotebookCell {
  index: number;
  id: string | null;
  cell_type: string;
  source: string;
  outputs_size: number;
}

/** The result of an operation that has nothing to report. */
export type INothing = Record<string, never>;

/** What became of one worktree in a batch. */
export interface IOutcome {
  id: string;
  name: string;
  ok: boolean;
  message: string;
}

/** A file that several tasks changed, none of which started from the others' results. */
export interface IOverlap {
  path: string;
  task_ids: string[];
}

/** An alert or a question that a page has opened. */
export interface IPageDialog {
  kind: string;
  message: string;
  default: string;
}

/** The page's accessibility tree. Each `[ref=…]` in it can be given as `element`. */
export interface IPageOutline {
  url: string;
  title: string;
  device: 'fit' | 'desktop' | 'tablet' | 'phone';
  snapshot: string;
  picture: string | null;
  png: string | null;
}

/** A file, hunk or cell that can be taken or dropped by its `id`, until the file changes. */
export interface IPart {
  id: string;
  path: string;
  kind: 'file' | 'hunk' | 'cell';
  summary: string;
}

/** A race that has ended. Its `winner` is the lane that was picked, or else the best one. `agreed` says whether its lanes all made the same change, and is null unless two made one. `seconds` and `tokens` are sums over its lanes; `tokens` is null if one lane's are unknown. */
export interface IPastRace {
  id: string;
  name: string;
  repo: string;
  created_at: number;
  task: string;
  tags: string[];
  state: string;
  agents: string[];
  metric: string | null;
  baseline: number | null;
  score: number | null;
  winner: string | null;
  winning_agent: string | null;
  agreed: boolean | null;
  seconds: number;
  tokens: number | null;
}

/** `box` is left, top, width and height as fractions of the view. `picture` is base64. */
export interface IPickedElement {
  page: string;
  label: string;
  box: number[];
  selector: string;
  html: string;
  css: string;
  view: string;
  picture: string | null;
}

/** A PNG file. `png` has it in base64, if that was asked for. */
export interface IPicture {
  path: string;
  width: number;
  height: number;
  png: string | null;
}

/** The same in full. `inbox` has the latest messages, oldest first. */
export interface IPlan {
  id: string;
  name: string;
  repo: string;
  state: 'planning' | 'draft' | 'running' | 'needs_you' | 'review' | 'done' | 'failed' | 'stopped' | 'discarded';
  summary: string;
  run: string | null;
  planner: string | null;
  workers: string[];
  worktree: string | null;
  finished: number;
  total: number;
  asking: number;
  decisions: IDecision[];
  created_at: number;
  revision: string;
  objective: string;
  agents: string[];
  check: string | null;
  protected: string[];
  branch: string | null;
  tasks: IStep[];
  inbox: ILetter[];
  notes: string[];
}

/** A plan, or a run that was made without one, which then has the run's id. `worktree` is where the results are merged, and `workers` has each task's latest agent. `asking` counts its agents that are at a dialog, and `revision` differs after any change. */
export interface IPlanBrief {
  id: string;
  name: string;
  repo: string;
  state: 'planning' | 'draft' | 'running' | 'needs_you' | 'review' | 'done' | 'failed' | 'stopped' | 'discarded';
  summary: string;
  run: string | null;
  planner: string | null;
  workers: string[];
  worktree: string | null;
  finished: number;
  total: number;
  asking: number;
  decisions: IDecision[];
  created_at: number;
  revision: string;
}

/** An image in base64, from the notebook's `cell`, counted from 1. */
export interface IPlot {
  cell: number;
  mime_type: 'image/png' | 'image/jpeg' | 'image/svg+xml';
  data: string;
}

/** How far the request with this `call` id has come. */
export interface IProgress {
  type: 'progress';
  call: string;
  message: string;
}

/** A repository with its agents and the defaults for a new race. */
export interface IProject {
  path: string;
  name: string;
  branch: string | null;
  branches: string[];
  default_base: string | null;
  agents: IAgentChoice[];
  default_agent: string;
  check: string | null;
  minimize: string | null;
  maximize: string | null;
  data: string[];
}

/** A task as it is written in a plan. `needs` has the names of those that come first. */
export interface IProposal {
  name: string;
  title?: string;
  spec?: string;
  needs?: string[];
  agent?: string | null;
}

/** A check of a pull request's latest commit. */
export interface IPullCheck {
  id: string;
  name: string;
  state: 'pending' | 'passed' | 'failed' | 'skipped';
  url: string | null;
}

/** What someone wrote on a pull request. Without a `path` it is on the whole. */
export interface IPullComment {
  id: string;
  author: string;
  body: string;
  path: string | null;
  line: number | null;
  resolved: boolean;
}

/** With its comments, and the ways to merge it that the project allows, the usual one first. */
export interface IPullDetails {
  id: string;
  worktree: string;
  worktree_name: string;
  number: number;
  label: string;
  url: string;
  title: string;
  author: string;
  state: 'open' | 'merged' | 'closed';
  draft: boolean;
  branch: string;
  base: string;
  head: string;
  checks: IPullCheck[];
  reviews: IPullReview[];
  comment_count: number;
  conflicts: boolean | null;
  problem: string;
  notes: string[];
  comments: IPullComment[];
  methods: ('merge' | 'squash' | 'rebase')[];
}

/** A worktree's pull request, as the service last told of it. `head` is its latest commit. `label` is `#12`, or `!12` on GitLab. `problem` says why it may be out of date. */
export interface IPullRequest {
  id: string;
  worktree: string;
  worktree_name: string;
  number: number;
  label: string;
  url: string;
  title: string;
  author: string;
  state: 'open' | 'merged' | 'closed';
  draft: boolean;
  branch: string;
  base: string;
  head: string;
  checks: IPullCheck[];
  reviews: IPullReview[];
  comment_count: number;
  conflicts: boolean | null;
  problem: string;
  notes: string[];
}

/** A reviewer's latest verdict. */
export interface IPullReview {
  author: string;
  verdict: 'comment' | 'approve' | 'request_changes';
}

/** A dialog that an agent shows. `id` is new for each one. If it is `answerable`, a permission takes approve or deny, and a question one of its `choices`, a text or deny. Any other has to be answered in the terminal. */
export interface IQuestion {
  id: string;
  text: string;
  kind: 'permission' | 'question' | 'other';
  choices: string[];
  answerable: boolean;
}

/** Work that runs or waits. `id` is its agent's, or that of a task which has none yet. `reason` says what it waits for. One that is `lending` runs, but takes no place, because it waits for other work in the queue. */
export interface IQueueEntry {
  id: string;
  kind: 'lane' | 'worker' | 'automation' | 'task';
  title: string;
  state: 'running' | 'lending' | 'waiting';
  agent: string;
  account: string;
  host: string | null;
  since: number;
  reason: string;
}

/** The places of a machine, an agent or an account. */
export interface IQueueLimit {
  name: string;
  used: number;
  limit: number;
}

/** What runs, and then what waits, in the order in which it would start. */
export interface IQueueStatus {
  entries: IQueueEntry[];
  limits: IQueueLimit[];
  cooldowns: ICooldown[];
  notes: string[];
}

/** One prompt given to several agents. `notes` are things the user should read. `artefacts` are the largest of the winner's files that `race.collect` would copy. `tied` are the other lanes within the noise of `best`. `withheld` are the holdout's files. `packages` are what the winner installed, and `install_commands` get them. `modules` are the absolute paths of the Python files that a pick or an undo changed, which a kernel should reload. */
export interface IRace {
  id: string;
  name: string;
  repo: string;
  prompt: string;
  state: 'running' | 'finished' | 'picked' | 'discarded';
  check: string | null;
  metric: string | null;
  goal: 'minimize' | 'maximize' | null;
  protected: string[];
  baseline: IScore | null;
  lanes: ILane[];
  best: string | null;
  picked: string | null;
  landing: ILanding | null;
  artefacts: string[];
  summary: string;
  notes: string[];
  created_at: number;
  checkout: string;
  tags: string[];
  criteria: string[];
  repeats: number;
  tied: string[];
  holdout: string | null;
  withheld: string[];
  round: number;
  rounds: number;
  packages: string[];
  install_commands: string[];
  modules: string[];
}

/** Where notifications go. `name` has no secret; `problem` is why the last one didn't arrive. */
export interface IReceiver {
  id: string;
  kind: 'push' | 'apprise';
  name: string;
  details: boolean;
  problem: string;
  sent_at: number | null;
}

/** A file of tasks and gates. One that can't be read has a `problem`. */
export interface IRecipe {
  name: string;
  description: string;
  source: 'shipped' | 'user' | 'repository';
  path: string;
  inputs: IRecipeInput[];
  tasks: string[];
  problem: string;
}

/** A value that a recipe asks for. One without a `default` is required. */
export interface IRecipeInput {
  name: string;
  description: string;
  default: string | null;
}

/** A worktree that was archived or went to the trash. A branch with unmerged commits is kept. */
export interface IRemoval {
  id: string;
  name: string;
  branch: string | null;
  branch_kept: boolean;
  archived: boolean;
  notes: string[];
}

/** The file that was written, and its `size` in bytes. */
export interface IReport {
  path: string;
  size: number;
}

/** A main checkout. */
export interface IRepository {
  path: string;
  name: string;
}

/** A check's outcome. `passed` is null until it has run; `score` is the ranking metric. Over several `runs`, `metrics` are means and `spread` has their standard deviations. `plots` counts what `race.plots` has. */
export interface IResult {
  status: Status;
  detail: string;
  passed: boolean | null;
  metrics: Record<string, number>;
  score: number | null;
  spread: Record<string, number>;
  runs: number;
  plots: number;
}

/** `viewed` files haven't changed since they were marked. `reviewed_at` is the last review. */
export interface IReview {
  worktree: string;
  viewed: string[];
  reviewed_at: number | null;
  comments: IComment[];
}

/** A changed row, with a value for each of the table's `columns`; null is a missing one. `changed` has the indexes of the columns in which a `modified` row differs. */
export interface IRowDiff {
  status: 'added' | 'removed' | 'modified';
  before: (string | null)[] | null;
  after: (string | null)[] | null;
  changed: number[];
}

/** Its tasks have their specs and reports cut short. `questions` are the open ones. */
export interface IRun {
  id: string;
  handle: string;
  objective: string;
  repo: string;
  coordinator: string | null;
  worktree: string | null;
  automatic: boolean;
  agents: string[];
  max_parallel: number | null;
  paused: boolean;
  counts: Record<string, number>;
  unread: number;
  created_at: number;
  tasks: ITask[];
  questions: IMessage[];
  gates: IGate[];
  overlaps: IOverlap[];
}

/** The parts of a run's view as HTML and SVG, in which all of the run's own text is escaped. */
export interface IRunBoard {
  plan: IPlan;
  styles: string;
  heading: string;
  width: number;
  height: number;
  nodes: IGraphNode[];
  edges: IGraphEdge[];
  outcome: string;
  words: Record<string, string>;
}

/** `coordinator` is an agent's id, or null for the person. Messages reach it at `handle`. If it is `automatic`, ready tasks are given to its `agents` unasked. `counts` has the tasks by status. */
export interface IRunSummary {
  id: string;
  handle: string;
  objective: string;
  repo: string;
  coordinator: string | null;
  worktree: string | null;
  automatic: boolean;
  agents: string[];
  max_parallel: number | null;
  paused: boolean;
  counts: Record<string, number>;
  unread: number;
  created_at: number;
}

/** Editors save what they have open under `folder`, then call `documents.saved`. */
export interface ISaveDocuments {
  type: 'save_documents';
  request: string;
  folder: string;
}

/** The outcome of the check, with that of the holdout if there is one to run. */
export interface IScore {
  status: Status;
  detail: string;
  passed: boolean | null;
  metrics: Record<string, number>;
  score: number | null;
  spread: Record<string, number>;
  runs: number;
  plots: number;
  holdout: IResult | null;
}

/** One of a lane's scores, at the `time` when it was made. */
export interface IScorePoint {
  time: number;
  passed: boolean;
  score: number | null;
  spread: number | null;
}

/** A browser or display. With `agent`, it is that sandboxed agent's own. */
export interface IScreen {
  kind: 'browser' | 'display';
  agent: string | null;
}

/** `picture` is a JPEG in base64, unless it is the one that was `seen`. */
export interface IScreenFrame {
  state: IScreenState;
  picture: string | null;
  seen: string;
}

/** `notice` is the latest thing that the user should know, such as a restart. `copied` is the `text` of the latest `copy` gesture, followed by what was selected then. */
export interface IScreenState {
  url: string;
  title: string;
  device: 'fit' | 'desktop' | 'tablet' | 'phone';
  width: number;
  height: number;
  loading: boolean;
  notice: string;
  dialog: IPageDialog | null;
  copied: string;
}

/** A changed file, or else some of its hunks or cells, as the diff showed it at `version`. */
export interface ISelection {
  path: string;
  version: string;
  old_path?: string | null;
  hunks?: IHunk[];
  cells?: ICellPlace[];
}

/** What a lane was told. Without `sent_at` it is queued, and this is what it would get now. */
export interface ISentPrompt {
  lane: string;
  text: string;
  sent_at: number | null;
}

/** Sent to browsers by the Jupyter server: the real path of its root folder. */
export interface IServerInfo {
  type: 'server';
  root: string;
}

/** What shipping would do: commit `files`, then push `commits` and that one to `url`. `confirmation` stands for exactly this, and must be given back if it `needs_confirmation`. A remote branch that has `diverged` has commits that only `force` replaces. `message` and `title` are what is used unless you give your own. */
export interface IShipment {
  worktree: string;
  branch: string;
  remote: string | null;
  url: string | null;
  base: string | null;
  diverged: boolean;
  commits: IShippedCommit[];
  files: IShippedFile[];
  exposures: IExposure[];
  confirmation: string;
  needs_confirmation: boolean;
  message: string;
  title: string;
  notes: string[];
}

/** `commit` was made from `files`, if any. With a `remote`, `head` is now its `branch` there. */
export interface IShipped {
  worktree: string;
  branch: string;
  head: string;
  commit: string | null;
  files: IShippedFile[];
  remote: string | null;
  notes: string[];
}

/** A commit, with the first line of its message. */
export interface IShippedCommit {
  id: string;
  subject: string;
  author: string;
}

/** A file of a commit. */
export interface IShippedFile {
  path: string;
  status: 'added' | 'modified' | 'deleted';
}

/** `input` includes `cached`, and `cost` is in dollars. Each figure is the sum of what is known. `uncounted` of its `agents` report no tokens, and `unpriced` tokens have no known cost. */
export interface ISpending {
  agents: number;
  input: number | null;
  cached: number | null;
  output: number | null;
  cost: number | null;
  uncounted: number;
  unpriced: number;
}

/** How an agent did. `contests` are its races against other agents, and `wins` count in those. `seconds` and `tokens` are the medians of its lanes. */
export interface IStanding {
  agent: string;
  races: number;
  contests: number;
  wins: number;
  seconds: number;
  tokens: number | null;
}

/** Everything there is. It replaces what the subscriber knew. */
export interface IState {
  repositories: IRepository[];
  worktrees: IWorktree[];
  agents: IAgent[];
  terminals: ITerminal[];
  races: IRace[];
  plans: IPlanBrief[];
  pulls: IPullRequest[];
  links: ITicketLink[];
  hosts: IHost[];
  type: 'state';
}

/** A task as it stands. `id` is its name until the plan starts, and `needs` has such ids. `worker` is the id of its latest agent. `overlaps` has, for each task that works beside it, the files that both have changed. */
export interface IStep {
  id: string;
  name: string;
  title: string;
  spec: string;
  needs: string[];
  kind: 'agent' | 'gate' | 'ticket' | 'pull_request' | 'report';
  agent: string | null;
  status: 'draft' | 'pending' | 'ready' | 'working' | 'needs_you' | 'blocked' | 'declined' | 'failed' | 'completed' | 'checking' | 'conflict' | 'check_failed' | 'merged' | 'left_out';
  detail: string;
  result: string;
  worker: string | null;
  worktree: string | null;
  attempts: number;
  files: string[];
  overlaps: Record<string, string[]>;
  passed: boolean | null;
  metrics: Record<string, number>;
}

/** How a CSV, TSV or Parquet file changed. `rows` is a sample. Rows are compared in the columns that both sides have, and paired by the column `key` if there is one. If the file can't be read as a table, `error` says why and the rest is empty. */
export interface ITableDiff {
  error: string | null;
  notes: string[];
  rows_before: number | null;
  rows_after: number | null;
  rows_added: number;
  rows_removed: number;
  rows_modified: number;
  key: string | null;
  columns: IColumnDiff[];
  rows: IRowDiff[];
}

/** `detail` says why it is blocked or has failed, and `result` is its report. The ids of a dispatch, an agent and a worktree are those of its latest attempt. `files_modified` comes from git. */
export interface ITask {
  id: string;
  run_id: string;
  title: string;
  spec: string;
  status: 'pending' | 'ready' | 'dispatched' | 'completed' | 'failed' | 'blocked';
  detail: string;
  deps: string[];
  parent: string | null;
  agent: string | null;
  attempts: number;
  dispatch_id: string | null;
  worker_state: 'queued' | 'starting' | 'running' | 'succeeded' | 'failed' | 'stopped' | 'abandoned' | null;
  agent_id: string | null;
  worktree: string | null;
  result: string;
  files_modified: string[];
  created_at: number;
  ended_at: number | null;
}

/** One PTY. `worktree` is an id. */
export interface ITerminal {
  id: string;
  title: string;
  worktree: string;
  running: boolean;
  exit_code: number | null;
}

/** A terminal, and a `cursor` in its output from which to read or wait. */
export interface ITerminalAt {
  id: string;
  title: string;
  worktree: string;
  running: boolean;
  exit_code: number | null;
  cursor: number;
}

/** Output up to `cursor`. It is `truncated` if earlier lines were left out or are gone. */
export interface ITerminalText {
  id: string;
  title: string;
  worktree: string;
  running: boolean;
  exit_code: number | null;
  cursor: number;
  text: string;
  truncated: boolean;
}

/** Plain text, without escape sequences. */
export interface IText {
  text: string;
}

/** An issue, or a pull or merge request. */
export interface ITicket {
  service: 'github' | 'gitlab' | 'bitbucket' | 'linear' | 'jira';
  kind: 'issue' | 'pull';
  key: string;
  title: string;
  url: string;
  state: string;
  closed: boolean;
  people: string[];
  labels: string[];
  updated: string;
}

/** A board, and the names of all that there are. `name` is None if there are none. */
export interface ITicketBoard {
  service: 'github' | 'gitlab' | 'bitbucket' | 'linear' | 'jira';
  name: string | null;
  boards: string[];
  columns: ITicketColumn[];
  more: boolean;
}

/** One column of a board. */
export interface ITicketColumn {
  name: string;
  tickets: ITicket[];
}

/** The ticket behind a worktree or race. `problem` says why progress didn't get there. */
export interface ITicketLink {
  id: string;
  work: string;
  ticket: ITicket;
  progress: 'started' | 'in_review' | 'done' | null;
  problem: string | null;
}

/** The latest tickets that match. `more` is set if the limit left some out. */
export interface ITicketList {
  service: 'github' | 'gitlab' | 'bitbucket' | 'linear' | 'jira';
  tickets: ITicket[];
  more: boolean;
}

/** A service that a repository's tickets can come from. */
export interface ITicketSource {
  service: 'github' | 'gitlab' | 'bitbucket' | 'linear' | 'jira';
  place: string;
  kinds: ('issue' | 'pull')[];
}

/** A repository's services, and whether progress goes back to Linear and Jira. */
export interface ITicketSources {
  sources: ITicketSource[];
  progress: boolean;
  notes: string[];
}

/** A worktree made from a ticket, with the prompt for it and the agent, if one was started. */
export interface ITicketWorktree {
  id: string;
  name: string;
  path: string;
  branch: string | null;
  target: string | null;
  repo: string;
  parent: string | null;
  race: string | null;
  host: string | null;
  unreachable: string | null;
  state: 'creating' | 'failed' | 'ready' | 'broken' | 'archived' | 'removed';
  detail: string;
  external: boolean;
  pinned: boolean;
  comment: string;
  reviewed: number;
  edited: number;
  collisions: ICollision[];
  setup: 'running' | 'done' | 'failed' | null;
  ports: number[];
  links: string[];
  conflicts: string[];
  can_undo: boolean;
  changes: ICounts | null;
  created_at: number;
  notes: string[];
  ticket: ITicket;
  prompt: string;
  agent: string | null;
}

/** `input` includes `cached`. `cost` is in dollars, if it is known. */
export interface ITokens {
  input: number;
  cached: number;
  output: number;
  cost: number | null;
}

/** The worktrees that were deleted for good. */
export interface ITrashEmptied {
  names: string[];
}

/** Sent to browsers by the Jupyter server when it can't reach an engine. */
export interface IUnavailable {
  type: 'unavailable';
  message: string;
}

/** A file from the browser, with its content in base64. */
export interface IUpload {
  name: string;
  content: string;
}

/** Tokens and cost, from the CLIs' own transcripts. */
export interface IUsage {
  by: 'agent' | 'race' | 'account' | 'day' | 'model';
  rows: IUsageRow[];
  total: ISpending;
  limits: ILimit[];
  notes: string[];
}

/** `key` is an agent's or a race's id, AGENT/ACCOUNT, a day or a model. */
export interface IUsageRow {
  agents: number;
  input: number | null;
  cached: number | null;
  output: number | null;
  cost: number | null;
  uncounted: number;
  unpriced: number;
  key: string;
  label: string;
}

/** An agent that can have accounts. */
export interface IVendor {
  name: string;
  label: string;
}

/** Set DISPLAY and XAUTHORITY to these to show a program on it. */
export interface IVirtualDisplay {
  display: string;
  xauthority: string;
  width: number;
  height: number;
  windows: string[];
}

/** Where a browser is now. */
export interface IWebPage {
  url: string;
  title: string;
  device: 'fit' | 'desktop' | 'tablet' | 'phone';
}

/** `cursor` asks for what comes after this. */
export interface IWorkerOutput {
  dispatch_id: string;
  source: 'transcript' | 'terminal';
  text: string;
  cursor: number;
}

/** One task's folder and branch. A lane has a `race` and no `branch`. `detail` is the progress of its creation, or why that failed. `external` ones were made with plain git. `links` are writable paths that lead to your own files. `conflicts` were handed to it by a merge. `changes` is the last known count. `reviewed` rises when its comments or viewed marks change, and `edited` when its files do. `collisions` are the conflicts last foreseen. With a `host`, its programs run there and `path` is its mirror; `unreachable` says why that may be behind. */
export interface IWorktree {
  id: string;
  name: string;
  path: string;
  branch: string | null;
  target: string | null;
  repo: string;
  parent: string | null;
  race: string | null;
  host: string | null;
  unreachable: string | null;
  state: 'creating' | 'failed' | 'ready' | 'broken' | 'archived' | 'removed';
  detail: string;
  external: boolean;
  pinned: boolean;
  comment: string;
  reviewed: number;
  edited: number;
  collisions: ICollision[];
  setup: 'running' | 'done' | 'failed' | null;
  ports: number[];
  links: string[];
  conflicts: string[];
  can_undo: boolean;
  changes: ICounts | null;
  created_at: number;
  notes: string[];
}

/** A worktree with its agents and the number of files that differ from its base. */
export interface IWorktreeActivity {
  id: string;
  name: string;
  path: string;
  branch: string | null;
  target: string | null;
  repo: string;
  parent: string | null;
  race: string | null;
  host: string | null;
  unreachable: string | null;
  state: 'creating' | 'failed' | 'ready' | 'broken' | 'archived' | 'removed';
  detail: string;
  external: boolean;
  pinned: boolean;
  comment: string;
  reviewed: number;
  edited: number;
  collisions: ICollision[];
  setup: 'running' | 'done' | 'failed' | null;
  ports: number[];
  links: string[];
  conflicts: string[];
  can_undo: boolean;
  changes: ICounts | null;
  created_at: number;
  notes: string[];
  added: number;
  modified: number;
  deleted: number;
  agents: IAgent[];
}
