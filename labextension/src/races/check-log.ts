import type { Engine } from '../api/engine';
import type { IRace } from '../api/generated';
import { showLog } from '../ui/log';

export async function showCheckLog(engine: Engine, race: IRace, lane: string): Promise<void> {
  const { text } = await engine.call('race.log', { race: race.id, lane });
  await showLog(`Check log of ${lane}`, text, race.check);
}
