import * as React from 'react';

import type { ICellVersion, IRace } from '../api/generated';
import { DiffContext, type IDiffSubject } from '../diff/context';
import { Markdown, Outputs } from '../diff/outputs';
import { useRevision } from '../diff/revision';
import { TextDiff } from '../diff/text';
import { LinkNotice, Pending, useOrca } from '../ui/context';
import { useLatest, useNear } from '../ui/loading';
import { Notes } from '../ui/notes';
import { Best, Score } from '../ui/score';
import { twinsOf } from './group';
import type { ICellChoice } from './view';

const ASPECTS = [
  ['source_group', 'Same source as'],
  ['outputs_group', 'Same output as']
] as const;

function exists({ status }: ICellVersion): boolean {
  return status === 'unchanged' || status === 'modified' || status === 'added';
}

/** One cell's source and outputs in the base and in every lane. */
export function Versions(props: {
  race: IRace;
  cell: ICellChoice;
  tools: Omit<IDiffSubject, 'worktree'>;
}): React.ReactElement {
  const { engine } = useOrca();
  const { race, tools } = props;
  const { path, cell, lane } = props.cell;
  const host = React.useRef<HTMLDivElement>(null);
  const [revision] = useRevision(...race.lanes.map(it => it.worktree));
  const load = React.useCallback(
    () => engine.call('race.compare_cell', { race: race.id, path, cell, lane }),
    [engine, race.id, path, cell, lane]
  );
  const { value, error } = useLatest(load, revision, useNear(host));
  const versions = value?.versions ?? [];
  const names = versions.map(version => version.lane ?? 'the base');

  const card = (version: ICellVersion, index: number) => {
    const { status, cell_type, source, outputs } = version;
    const scored = race.lanes.find(({ name }) => name === version.lane);
    const same = (aspect: 'group' | (typeof ASPECTS)[number][0]) =>
      twinsOf(
        names,
        versions.map(it => (exists(it) ? it[aspect] : null)),
        index
      );
    const identical = same('group');
    const likenesses = ASPECTS.slice(0, outputs.length > 0 ? 2 : 1).map(
      ([aspect, words]) => [words, same(aspect).filter(name => !identical.includes(name))] as const
    );
    return (
      <section key={index} className="jp-orca-cell" aria-label={names[index]}>
        <header className="jp-orca-line">
          <span className="jp-orca-name">{version.lane ?? 'Base'}</span>
          {scored && <span className={`jp-orca-change jp-mod-${status}`}>{status}</span>}
          {scored && race.best === scored.name && <Best />}
          {scored && <Score of={scored} />}
        </header>
        <div>
          <Notes of={version.note ? [version.note] : []} />
          {exists(version) &&
            [['Identical to', identical] as const, ...likenesses]
              .filter(([, others]) => others.length > 0)
              .map(([words, others]) => (
                <p key={words} className="jp-orca-likeness">
                  = {words} {others.join(', ')}
                </p>
              ))}
        </div>
        {exists(version) ? (
          <TextDiff
            before={versions[0].source}
            after={source}
            patch={index === 0 ? '' : version.patch}
            language={cell_type === 'code' ? value?.language : cell_type}
          />
        ) : (
          <p className="jp-orca-empty">No such cell</p>
        )}
        <div className="jp-orca-outputs">
          {outputs.length > 0 && <Outputs label="Output" outputs={outputs} />}
          {cell_type === 'markdown' && exists(version) && (
            <figure>
              <Markdown source={source} />
            </figure>
          )}
        </div>
      </section>
    );
  };
  return (
    <DiffContext.Provider value={{ ...tools, worktree: '', sideBySide: false }}>
      <LinkNotice />
      {(!value || !!error) && <Pending error={error} />}
      <div className="jp-orca-cell-versions" ref={host}>
        {versions.map(card)}
      </div>
    </DiffContext.Provider>
  );
}
