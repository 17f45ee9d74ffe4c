import type { Engine } from '../api/engine';
import type { IDecision } from '../api/generated';

export function choicesOf({ kind, options }: IDecision): string[] {
  return kind === 'gate' && options.length === 0 ? ['Yes', 'No'] : options;
}

/** Answer a gate or a question. `approve` lets a gate's task start, whatever the words. */
export function decide(
  engine: Engine,
  { id, kind }: IDecision,
  words: string,
  approve?: boolean
): Promise<unknown> {
  return kind === 'gate'
    ? engine.call('orchestration.gate_resolve', { id, resolution: words, approve })
    : engine.call('orchestration.reply', { id, body: words });
}
