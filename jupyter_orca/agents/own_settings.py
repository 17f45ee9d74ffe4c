"""The files in a worktree that tell an agent CLI what to run."""

import re

# Where agent CLIs are known to find hooks and servers to run.
SETTINGS = re.compile(
    r"(?i)(\.(agents|claude|codex|cursor|factory|gemini|github/hooks|grok|kilo(code)?|kiro|omp"
    r"|opencode|pi|qwen|mcp\.json)|(opencode|kilo|kilocode|mimocode|\.?crush)\.jsonc?)(/|$)"
)
