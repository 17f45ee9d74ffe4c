import * as React from 'react';

import { isOpen } from '../api/fleet';
import type { ILane, IRace } from '../api/generated';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { useOrca, useView } from '../ui/context';
import { Detail, Notes } from '../ui/notes';
import { Best, Score } from '../ui/score';
import { Asking } from './agent';
import { Gone, Page, useAttempt } from './parts';

const PICKING =
  'Its change lands in your checkout, and all lanes go to the trash. Undo takes it back.';

export function RacePage({ id }: { id: string }): React.ReactElement {
  const { engine } = useOrca();
  const { fleet, epoch } = useView();
  const { busy, problem, attempt } = useAttempt();
  const [told, setTold] = React.useState<string[]>([]);
  // It has lanes whose files have changed checked again. The outcome comes as events.
  React.useEffect(
    () => void engine.call('race.show', { race: id }).catch(() => undefined),
    [engine, id, epoch]
  );
  const race = fleet.races.get(id);
  if (!race) {
    return <Gone what="Race" />;
  }
  const change = (work: () => Promise<IRace>) =>
    attempt(() => work().then(after => setTold(after.notes)));
  const pick = (lane: ILane) =>
    confirm([`Pick ${lane.name}?`, ...lane.flags, PICKING].join('\n\n')) &&
    change(() => engine.call('race.pick', { race: id, lane: lane.name }));
  return (
    <Page title={race.name}>
      <Detail text={race.prompt} />
      <p role="status">{race.summary}</p>
      <Notes of={[...new Set([...race.notes, ...told])]} />
      {problem}
      {!isOpen(race) && (
        <Button
          label="Undo"
          waiting={busy}
          onClick={() => change(() => engine.call('race.undo', { race: id }))}
        />
      )}
      {race.lanes.map((lane, place) => {
        const agent = fleet.agents.get(lane.agent);
        return (
          <article key={lane.name} aria-label={lane.name}>
            <div className="jp-orca-line">
              <h2 className="jp-orca-name">{lane.name}</h2>
              <Badge status={lane.status} />
              {race.best === lane.name && <Best />}
              <Score of={lane} />
            </div>
            {agent?.question ? (
              <Asking agent={agent} place={place} />
            ) : (
              <Detail text={lane.explanation || lane.detail} />
            )}
            <Notes of={lane.flags} />
            <div className="jp-orca-buttons">
              {agent && <a href={`#agent/${agent.id}`}>Output</a>}
              <a href={`#diff/${lane.worktree}`}>Changes</a>
              {isOpen(race) && (
                <Button
                  label="Pick"
                  primary={race.best === lane.name}
                  waiting={busy}
                  onClick={() => pick(lane)}
                />
              )}
            </div>
          </article>
        );
      })}
      {race.baseline && (
        <article aria-label="baseline" className="jp-orca-line">
          <span>Baseline{race.metric && `, ${race.metric}`}</span>
          <Score of={race.baseline} />
        </article>
      )}
    </Page>
  );
}
