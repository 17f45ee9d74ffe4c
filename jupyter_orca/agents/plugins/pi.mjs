// A Pi extension for one launch. It reports Pi's state, and asks before what the trust excludes.
import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';

import { hook, report } from './report.mjs';

const READING = ['read', 'grep', 'find', 'ls'];
const EDITING = ['edit', 'write'];
const ALLOW = 'Allow once';
// What the shell would act on is all quoted. A `#` could hide a quote in a comment.
const ONLY_WORDS = /^(?:[^;&|<>`$()\n#'"\\]|\\.|'[^']*'|"(?:[^"`$\\]|\\.)*")*$/;
// Pi doesn't tell extensions whether it will retry an error. These are its defaults.
const RETRIES = 3;
const FIRST_RETRY_MS = 2000;

function resolved(file) {
  return existsSync(file)
    ? realpathSync(file)
    : path.join(resolved(path.dirname(file)), path.basename(file));
}

function isInside(folder, file) {
  // Pi expands a leading `~` and drops a leading `@`.
  if (typeof file !== 'string' || /^[~@]/.test(file)) return false;
  const [first] = path.relative(resolved(folder), resolved(path.resolve(folder, file))).split('/');
  return first !== '..' && first !== '.git' && first !== '.pi';
}

function isGranted(command) {
  const { exact, prefixes } = JSON.parse(process.env.ORCA_ALLOWED);
  const plain = !/[;&|<>`$()\n]/.test(command) || ONLY_WORDS.test(command);
  const begins = prefix => command === prefix || (plain && command.startsWith(`${prefix} `));
  return exact.includes(command) || prefixes.some(begins);
}

export default function (pi) {
  let failures = 0;
  let giveUp;
  let refused = false;

  function mayRun({ toolName, input }, folder) {
    const trust = pi.getFlag('orca-trust');
    if (trust === 'full' || READING.includes(toolName)) return true;
    if (toolName === 'bash') return isGranted(input.command.trim());
    return trust === 'auto-edit' && EDITING.includes(toolName) && isInside(folder, input.path);
  }

  pi.registerFlag('orca-trust', { description: 'suggest, auto-edit or full', type: 'string' });

  pi.on('session_start', (_, { sessionManager }) => {
    hook('SessionStart', {
      session_id: sessionManager.getSessionId(),
      transcript_path: sessionManager.getSessionFile()
    });
    report('idle');
  });

  pi.on('before_agent_start', () => {
    failures = 0;
  });

  pi.on('agent_start', () => {
    clearTimeout(giveUp);
    refused = false;
    report('working');
  });

  pi.on('tool_call', async (call, context) => {
    const { toolName, toolCallId: id, input } = call;
    if (!refused) {
      hook('PreToolUse', { tool_name: toolName, tool_input: input });
      if (mayRun(call, context.cwd)) return undefined;
      const message = `${toolName}: ${input.command ?? input.path ?? JSON.stringify(input)}`;
      const answer = context.ui.select(message, [ALLOW, 'Deny']);
      report('blocked', { id, kind: 'permission', message });
      refused = (await answer) !== ALLOW;
      report('clear', { id });
      if (!refused) return undefined;
      context.abort();
    }
    return { block: true, reason: 'The user did not allow this.' };
  });

  pi.on('agent_end', ({ messages }) => {
    const last = messages.findLast(({ role }) => role === 'assistant');
    if (refused || !last || last.stopReason === 'aborted') {
      report('idle');
    } else if (last.stopReason === 'error') {
      const wait = failures < RETRIES ? FIRST_RETRY_MS * 2 ** failures++ + 1000 : 0;
      giveUp = setTimeout(() => report('error', { message: last.errorMessage }), wait);
    } else {
      const texts = last.content.filter(({ type }) => type === 'text').map(({ text }) => text);
      report('done', { message: texts.join('\n') });
    }
  });
}
