// Between an automation's settings and the values of its form.
import type { Args } from '../api/engine';
import type { IAutomation } from '../api/generated';
import { linesOf, trustOf } from '../ui/fields';
import type { Values } from '../ui/form';

export const INPUT = 'input:';
export const PRESETS = {
  hourly: 'Every hour',
  daily: 'Every day',
  weekdays: 'Every weekday',
  weekly: 'Every week'
};

export function newValues(): Values {
  const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return { kind: 'prompt', preset: 'daily', time: '09:00', day: 'Monday', timezone };
}

export function valuesOf(automation: IAutomation): Values {
  const { trigger, time, data, inputs } = automation;
  const texts = Object.entries(automation).filter(([, value]) => typeof value === 'string');
  const pairs = (all: Record<string, string>) => Object.entries(all).map(pair => pair.join('='));
  return {
    ...Object.fromEntries(texts),
    preset: trigger in PRESETS ? trigger : '',
    trigger: trigger in PRESETS ? '' : trigger,
    time: time || '09:00',
    minute: trigger === 'hourly' ? time.slice(3) : '',
    day: automation.day || 'Monday',
    agents: automation.agents.join('\n'),
    metric: automation.minimize || automation.maximize,
    goal: automation.maximize ? 'maximize' : 'minimize',
    protect: automation.protect?.join('\n') ?? '',
    allow: automation.allow.join('\n'),
    data: (Array.isArray(data) ? data : pairs(data ?? {})).join('\n'),
    network: automation.network ? 'on' : undefined,
    reuse_session: automation.reuse_session ? 'on' : undefined,
    grace: String(automation.missed_run_grace_minutes),
    max_backlog: String(automation.max_backlog),
    precheck_timeout: String(automation.precheck_timeout),
    ...Object.fromEntries(Object.entries(inputs).map(([name, value]) => [INPUT + name, value]))
  };
}

function numberOf(text: string | undefined, label: string): number | undefined {
  if (text?.trim() && !/^\d+(\.\d+)?$/.test(text.trim())) {
    throw new Error(`“${label}” takes a number, in digits alone.`);
  }
  return text?.trim() ? Number(text) : undefined;
}

export function argumentsOf(values: Values, initial: Values): Args<'automations.create'> {
  const { kind, preset } = values;
  const text = (name: string) => values[name]?.trim() ?? '';
  // For these, an empty list means something else than none at all.
  const edited = (name: string) =>
    linesOf(values[name]).join() === linesOf(initial[name]).join()
      ? undefined
      : linesOf(values[name]);
  const protect = edited('protect');
  const agents = kind === 'prompt' ? [] : linesOf(values.agents);
  if (kind === 'race' && agents.length === 0) {
    throw new Error('The race has no lanes. Name at least one agent.');
  }
  const workspace = kind === 'prompt' ? text('workspace') : '';
  const inputs = Object.entries(values).flatMap(([name, value]) =>
    name.startsWith(INPUT) && value ? [[name.slice(INPUT.length), value] as const] : []
  );
  const time = preset === 'hourly' ? `00:${text('minute').padStart(2, '0')}` : text('time');
  return {
    name: text('name'),
    trigger: preset || text('trigger'),
    time: preset ? time : '',
    day: preset === 'weekly' ? text('day') : '',
    timezone: text('timezone'),
    missed_run_grace_minutes: numberOf(values.grace, 'Catch up within'),
    max_backlog: numberOf(values.max_backlog, 'Results that may wait'),
    precheck: text('precheck'),
    precheck_timeout: numberOf(values.precheck_timeout, 'Precheck’s time limit'),
    agents,
    recipe: kind === 'recipe' ? text('recipe') : '',
    trust: trustOf(values) ?? '',
    host: workspace ? '' : text('host'),
    ...(kind === 'recipe'
      ? { inputs: Object.fromEntries(inputs) }
      : {
          prompt: values.prompt ?? '',
          allow: linesOf(values.allow),
          network: !!values.network,
          data: workspace ? [] : edited('data')
        }),
    ...(kind === 'prompt'
      ? {
          provider: text('provider'),
          // One that is left as it is goes with its agent.
          model: text('model') === initial.model ? undefined : text('model'),
          workspace,
          base_branch: workspace ? '' : text('base_branch'),
          [workspace && values.reuse_session ? 'reuse_session' : 'fresh_session']: true
        }
      : { check: text('check'), protect: protect?.length === 0 ? '' : protect }),
    ...(kind === 'race' && { minimize: '', maximize: '', [values.goal!]: text('metric') })
  };
}
