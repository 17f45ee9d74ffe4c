import * as React from 'react';

import type { IConflict } from '../api/generated';
import { TextDiff } from '../diff/text';
import { Chip } from '../ui/badge';
import type { IAnswer } from './answers';

const LABELS = { yours: 'Yours', theirs: 'Theirs', both: 'Both', edit: 'Edit' };
const MOST_ROWS = 24;

interface ICardProps {
  conflict: IConflict;
  theirName: string;
  answer?: IAnswer;
  onAnswer: (answer: IAnswer) => void;
}

/** One conflict: its three versions, and the choice between them. */
export function Card({ conflict, theirName, answer, onAnswer }: ICardProps): React.ReactElement {
  const { id, path, where, cause, draft, above, below } = conflict;
  const choices = [...conflict.choices, ...(draft === null ? [] : (['edit'] as const))];
  const text = answer?.text ?? draft ?? '';
  const fate = (side: string) =>
    !answer || answer.choice === 'edit' ? undefined : [side, 'both'].includes(answer.choice);
  return (
    <section className="jp-orca-conflict" aria-label={`${path}, ${where}`}>
      <header>
        <h3 className="jp-orca-name" title={path}>
          {path}
        </h3>
        <span className="jp-orca-conflict-cause" title={cause}>
          {where}: {cause}
        </span>
        <Chip look={answer ? ['Settled', '✓', 'done'] : ['Open', '?', 'needs_you']} />
      </header>
      {above.trim() && <pre className="jp-orca-nearby">{above}</pre>}
      <div className="jp-orca-versions">
        <Version of={conflict} side="base" title="Base" />
        <Version of={conflict} side="yours" title="Yours" kept={fate('yours')} />
        <Version
          of={conflict}
          side="theirs"
          title={`Theirs (${theirName})`}
          kept={fate('theirs')}
        />
      </div>
      {below.trim() && <pre className="jp-orca-nearby">{below}</pre>}
      {choices.length === 0 ? (
        <p className="jp-orca-problem">No choice settles this: {cause}. Then refresh.</p>
      ) : (
        <div className="jp-orca-keep" role="radiogroup" aria-label="Keep">
          <span aria-hidden>Keep</span>
          {choices.map(choice => (
            <label key={choice}>
              <input
                type="radio"
                name={`jp-orca-conflict-${id}`}
                checked={answer?.choice === choice}
                onChange={() => onAnswer({ ...answer, choice })}
              />
              {LABELS[choice]}
            </label>
          ))}
        </div>
      )}
      {answer?.choice === 'edit' && (
        <textarea
          aria-label="Your own version"
          spellCheck={false}
          wrap="off"
          rows={Math.min(text.split('\n').length + 1, MOST_ROWS)}
          value={text}
          onChange={event => onAnswer({ choice: 'edit', text: event.target.value })}
        />
      )}
    </section>
  );
}

/** Each side is shown as what it did to the base. */
const Version = React.memo(function Version(props: {
  of: IConflict;
  side: 'base' | 'yours' | 'theirs';
  title: string;
  kept?: boolean;
}) {
  const { of: conflict, side, title, kept } = props;
  const text = conflict[side];
  const absent = side === 'base' || conflict.base === null ? 'Not there' : 'Deleted';
  return (
    <figure className={kept === false ? 'jp-mod-unkept' : ''} aria-label={title}>
      <figcaption>
        <span className="jp-orca-item">{title}</span>
        {kept && <span className="jp-orca-best">Kept</span>}
      </figcaption>
      {!text || conflict.kind === 'binary' ? (
        <p className="jp-orca-empty">{text === null ? absent : text || 'Nothing'}</p>
      ) : (
        <TextDiff
          before={conflict.base ?? ''}
          after={text}
          language={conflict.language ?? conflict.path}
        />
      )}
    </figure>
  );
});
