# presets.py explains the keys. `start` and `resume` follow the program. {options} is the trust
# level, the model, the effort and what the adapter adds. A prompt is pasted where there is no
# {prompt}. A word `$NAME=value` sets a variable.
#
# A `resume` without {session} must continue the latest conversation of the working folder, and
# never fall back on another folder's.
#
# List a trust level only if the CLI does no more than this unasked:
#   suggest: read      auto-edit: also edit the worktree      full: anything

claude:
  label: Claude Code
  aliases: [claude-code]
  claims_name: true
  program: claude
  install: npm install -g @anthropic-ai/claude-code
  tested: 2.1.358
  start: [--session-id, "{session}", "{options}", --, "{prompt}"]
  resume: [--resume, "{session}", "{options}", --, "{prompt}"]
  once: [--print, --no-session-persistence, --strict-mcp-config, --tools=]
  trust:
    suggest: [--permission-mode, manual]
    auto-edit: [--permission-mode, acceptEdits]
    full: [--dangerously-skip-permissions]
  # It refuses to skip permissions as root, which is who runs many notebook containers.
  trust_as_root:
    full: [--permission-mode, acceptEdits, --allowedTools, "Bash,WebFetch,WebSearch"]
  model: &model ["--model={model}"]
  effort: &effort ["--effort={effort}"]
  efforts: [low, medium, high, xhigh, max]
  account_variable: CLAUDE_CONFIG_DIR
  reports: signals
  command_marks: /
  clear: "\x03"
  approve:
    # Not "Yes, and ...", which would allow more than this once.
    - {shown: '1\. Yes$', keys: "1"}
    - {shown: '^❯ (\d\. )?No, exit', keys: "\e[B", moves: true}
    - {shown: '^❯ (\d\. )?Yes, I trust', keys: "\r"}
  deny:
    - {shown: '(?i)esc to (cancel|exit)|\d\. No', keys: "\e"}

codex:
  label: Codex
  claims_name: true
  program: codex
  install: npm install -g @openai/codex
  tested: 0.177.4
  # Its shared daemon would run every agent's commands in the first agent's environment.
  start: [--no-daemon, "{options}", --, "{prompt}"]
  resume: [resume, --no-daemon, "{options}", --, "{session}", "{prompt}"]
  once: [exec, --skip-git-repo-check, --ephemeral, -s, read-only]
  trust:
    suggest: [-s, read-only, -a, on-request]
    auto-edit: [-s, workspace-write, -a, on-request]
    full: [--dangerously-bypass-approvals-and-sandbox]
  model: *model
  effort: [-c, 'model_reasoning_effort="{effort}"']
  account_variable: CODEX_HOME
  reports: signals
  command_marks: ""
  screens:
    question: '(?s)\A.*^(Would you like to .*?)\n(?:› )?1\. Yes'
  approve:
    - {shown: '1\. Yes, .*\(y\)$', keys: "y"}
    - {shown: '(?s)Trust this folder.*^› 1\. ', keys: "\r"}
  deny:
    # Not Esc: one that comes as the dialog opens leaves it deaf to keys.
    - {shown: '\d\. No, .*\(esc\)$', keys: "n"}
    - {shown: '(?s)Trust this folder.*2\. ', keys: "2"}

gemini:
  label: Gemini CLI
  program: gemini
  install: npm install -g @google/gemini-cli
  tested: 0.72.0
  start: [--session-id, "{session}", "{options}", "--prompt-interactive={prompt}"]
  # Loading the conversation drops a prompt from the command line.
  resume: [--resume, "{session}", "{options}"]
  once: [--skip-trust, --approval-mode, default]
  trust:
    suggest: [--approval-mode, default]
    auto-edit: [--approval-mode, auto_edit]
    full: [--approval-mode, yolo]
  model: *model
  account_variable: GEMINI_CLI_HOME
  reports: titles
  sticks_at_limit: true
  silence_seconds: 15
  screens:
    ready: 'Type your message'
    # It draws the input box first, and drops keys until the old messages are above it.
    resumed: '\A(?![\s\S]*Resuming session)(?:[\s\S]*^[✦>] .*\n|(?:.*\n){30})[\s\S]*Type your message'
    question: '(?s)\A.*^\? (.*?)\n(?:● )?1\. '
    dialog: '^● \d\. (?![\s\S]*Type your message)'
    limit: '^(Usage limit reached.*)$(?=[\s\S]*\d\. Stop$)(?![\s\S]*Type your message)'
    endings:
      # A reply, or else a prompt above the input box that got none in words.
      done: '^✦ ((?s:.*?))(?=^[✦✕⚠ℹ─]|^\? for shortcuts|\Z)|^─\n(?=> [\s\S]*^─\n> )'
      idle: '^ℹ Request cancelled'
      error: '^✕ ((?s:.*?))(?=^[✦✕⚠ℹ─]|^\? for shortcuts|\Z)'
  approve:
    - {shown: '1\. Allow once$', keys: "1"}
  deny:
    - {shown: '\d\. No, .*\(esc\)$', keys: "\e"}

opencode:
  label: OpenCode
  program: opencode
  install: npm install -g opencode-ai
  tested: 1.19.5
  start: ["{options}", "--prompt={prompt}"]
  resume: [--session, "{session}", "{options}"]
  once: [run, --agent, plan]
  # Its adapter sets the permissions.
  trust: {suggest: [], auto-edit: [], full: [--auto]}
  model: *model
  account_variable: XDG_DATA_HOME
  reports: signals
  silence_seconds: 30
  sticks_at_limit: true
  first_starts_alone: true
  screens:
    ready: '^╹'
  approve:
    - {shown: 'Allow once Allow always Reject', keys: "\r"}
  deny:
    - {shown: 'Allow once Allow always Reject|esc dismiss', keys: "\e"}
  interrupt: ["\e", "\e"]

pi:
  label: Pi
  program: pi
  install: npm install -g @mariozechner/pi-coding-agent
  tested: 0.73.1
  start: ["{options}", "{prompt}"]
  resume: [--session, "{session}", "{options}", "{prompt}"]
  once: [--print, --no-session, --no-tools]
  # Pi never asks. Our extension does, and without it Pi refuses this option.
  trust:
    suggest: [--orca-trust=suggest]
    auto-edit: [--orca-trust=auto-edit]
    full: [--orca-trust=full]
  model: [--model, "{model}"]
  effort: [--thinking, "{effort}"]
  efforts: ["off", minimal, low, medium, high, xhigh]
  account_variable: PI_CODING_AGENT_DIR
  reports: signals
  silence_seconds: 15
  approve:
    - {shown: '^→ Allow once$', keys: "\r"}
  deny:
    - {shown: '^(→ )?Allow once$', keys: "\e"}

# The rest follow documentation, and were not run.

aider:
  label: Aider
  program: aider
  resume: [--restore-chat-history, "{options}"]
  trust: {full: [--yes-always]}
  model: *model
  effort: &reasoning ["--reasoning-effort={effort}"]

amp:
  label: Amp
  program: amp
  trust: {full: [--dangerously-allow-all]}

antigravity:
  label: Antigravity
  aliases: [agy]
  program: agy
  start: ["{options}", "--prompt-interactive={prompt}"]
  resume: [--continue, "{options}"]
  trust:
    suggest: []
    auto-edit: [--mode=accept-edits]
    full: [--dangerously-skip-permissions]
  model: *model
  effort: *effort

auggie:
  label: Auggie
  aliases: [aug]
  program: auggie
  # Its --continue looks in every workspace.
  trust: {full: []}
  model: *model
  effort: *reasoning

autohand:
  label: Autohand
  program: autohand
  trust: {full: [--unrestricted]}
  model: *model

cline:
  label: Cline
  program: cline
  install: npm install -g cline
  trust:
    suggest: [--auto-approve, "false"]
    full: [--auto-approve, "true"]
  model: *model
  effort: [--thinking, "{effort}"]
  efforts: [none, low, medium, high, xhigh]

codebuff:
  label: Codebuff
  program: codebuff
  trust: {full: []}

command-code:
  label: Command Code
  program: command-code
  start: ["{options}", "{prompt}"]
  resume: [--continue, "{options}"]
  trust: {suggest: [], auto-edit: [--auto-accept], full: [--yolo]}
  model: [-m, "{model}"]

continue:
  label: Continue
  aliases: [cn]
  program: cn
  # Its --resume takes the latest conversation of any folder.
  trust:
    suggest: [--ask, Write, --ask, Edit, --ask, MultiEdit, --ask, Bash]
    auto-edit: [--allow, Write, --allow, Edit, --allow, MultiEdit, --ask, Bash]
    full: [--allow, "*"]

copilot:
  label: GitHub Copilot
  program: copilot
  install: npm install -g @github/copilot
  start: &copilot [--session-id, "{session}", "{options}", "--interactive={prompt}"]
  resume: *copilot
  trust: {suggest: [], auto-edit: [--allow-tool=write], full: [--yolo]}
  model: *model
  effort: *effort
  account_variable: COPILOT_HOME

crush:
  label: Crush
  program: crush
  # It shares the conversations of a .crush folder above the worktree.
  trust: {suggest: [], full: [--yolo]}

cursor:
  label: Cursor
  aliases: [cursor-agent]
  program: cursor-agent
  start: ["{options}", "{prompt}"]
  trust: {suggest: [--mode=ask], auto-edit: [], full: [--yolo]}
  model: *model

devin:
  label: Devin
  program: devin
  start: ["{options}", --, "{prompt}"]
  resume: [--continue, "{options}", --, "{prompt}"]
  trust:
    suggest: [--permission-mode, normal]
    auto-edit: [--permission-mode, accept-edits]
    full: [--permission-mode, bypass]
  model: *model

droid:
  label: Droid
  program: droid
  install: npm install -g droid
  start: ["{options}", "{prompt}"]
  resume: ["{options}", resume, --last]
  trust: {full: [--auto, high]}

goose:
  label: Goose
  program: goose
  start: [session, --name, "{session}", "{options}"]
  resume: [session, --resume, --name, "{session}", "{options}"]
  trust: {suggest: [$GOOSE_MODE=approve], full: [$GOOSE_MODE=auto]}
  model: ["$GOOSE_MODEL={model}"]

grok:
  label: Grok Build
  program: grok
  start: [--session-id, "{session}", "{options}", --, "{prompt}"]
  resume: [--resume, "{session}", "{options}", --, "{prompt}"]
  trust:
    suggest: [--permission-mode, default]
    auto-edit: [--permission-mode, acceptEdits]
    full: [--permission-mode, bypassPermissions]
  model: *model
  effort: *effort
  account_variable: GROK_HOME

hermes:
  label: Hermes
  program: hermes
  start: [chat, --tui, --continue, "{session}", --create-if-missing, "{options}", "--query={prompt}"]
  resume: [chat, --tui, --continue, "{session}", "{options}", "--query={prompt}"]
  # It asks only about commands that look dangerous.
  trust: {full: [--yolo]}
  model: *model
  account_variable: HERMES_HOME

kilocode:
  label: Kilo Code
  aliases: [kilo]
  program: kilo
  install: npm install -g @kilocode/cli
  resume: [--session, "{session}", "{options}"]
  trust:
    suggest: ['$KILO_PERMISSION={"bash":"ask","edit":"ask"}']
    auto-edit: ['$KILO_PERMISSION={"bash":"ask"}']
    full: ['$KILO_PERMISSION={"*":"allow"}']
  model: *model

kimi:
  label: Kimi Code
  program: kimi
  resume: [--continue, "{options}"]
  # With --yolo it still asks about what it finds risky.
  trust: {suggest: [], full: [--auto]}
  model: *model

kiro:
  label: Kiro
  program: kiro-cli
  start: [chat, --tui, "{options}"]
  resume: [chat, --tui, --resume, "{options}"]
  trust: {suggest: [], full: [--trust-all-tools]}
  model: *model
  effort: *effort

mimo-code:
  label: MiMo Code
  aliases: [mimo]
  program: mimo
  start: ["{options}", "--prompt={prompt}"]
  resume: [--session, "{session}", "{options}"]
  trust:
    suggest: ['$MIMOCODE_PERMISSION={"bash":"ask","edit":"ask"}']
    auto-edit: ['$MIMOCODE_PERMISSION={"bash":"ask"}']
    full: ['$MIMOCODE_PERMISSION={"*":"allow"}']
  model: [-m, "{model}"]

mistral-vibe:
  label: Mistral Vibe
  aliases: [vibe]
  program: vibe
  install: uv tool install mistral-vibe
  start: [--session-id, "{session}", "{options}"]
  resume: [--resume, "{session}", "{options}"]
  trust:
    suggest: [--approval-policy, ask]
    auto-edit: [--approval-policy, accept-edits]
    full: [--approval-policy, auto-approve]
  # Its --model is for new conversations only.
  model: ["$VIBE_ACTIVE_MODEL={model}"]
  effort: [--thinking, "{effort}"]

oh-my-pi:
  label: oh-my-pi
  aliases: [omp]
  program: omp
  start: ["{options}", "{prompt}"]
  resume: [--resume, "{session}", "{options}", "{prompt}"]
  trust:
    suggest: [--approval-mode, always-ask]
    auto-edit: [--approval-mode, write]
    full: [--approval-mode, yolo]
  model: [--model, "{model}"]
  effort: [--thinking, "{effort}"]

openclaude:
  label: OpenClaude
  program: openclaude
  start: [--session-id, "{session}", "{options}", --, "{prompt}"]
  resume: [--resume, "{session}", "{options}", --, "{prompt}"]
  trust:
    suggest: [--permission-mode, default]
    auto-edit: [--permission-mode, acceptEdits]
    full: [--dangerously-skip-permissions]
  model: *model
  account_variable: OPENCLAUDE_CONFIG_DIR

qwen-code:
  label: Qwen Code
  aliases: [qwen]
  program: qwen
  start: [--session-id, "{session}", "{options}", "--prompt-interactive={prompt}"]
  resume: [--resume, "{session}", "{options}", "--prompt-interactive={prompt}"]
  trust:
    suggest: [--approval-mode, default]
    auto-edit: [--approval-mode, auto-edit]
    full: [--approval-mode, yolo]
  model: *model

rovo-dev:
  label: Rovo Dev
  aliases: [rovo]
  program: acli
  start: [rovodev, run, "{options}"]
  resume: [rovodev, run, "{options}", --restore]
  trust: {suggest: [], full: [--yolo]}

trae:
  label: Trae
  program: traecli
  start: ["{options}", --, "{prompt}"]
  trust: {full: [--yolo]}
  model: *model
