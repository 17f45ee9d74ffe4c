import * as React from 'react';

import { count } from '../ui/wording';
import { useDiff } from './context';
import { covers, type IRange, useChoosing } from './text/choosing';
import { Code } from './text/code';
import { type IFoldRow, type ILineRow, layOut } from './text/layout';
import { type Edit, editsBetween, editsOf, Lines, type Side } from './text/lines';
import { useLanguage, useSyntax } from './text/syntax';
import { changedWords } from './text/words';

/** How many rows are drawn at first, and for each click on a fold or on the last row. */
const STEP = 400;
/** With no edit to stay close to, a text this short is shown whole. */
const SHORT = 30;
const SIDES = ['old', 'new'] as const;

/** Something that is shown under its last line. */
export interface IInset extends IRange {
  node: React.ReactElement;
}

export interface ITextProps {
  before: string;
  after: string;
  /** The engine's account of the change. Without it, the texts are compared here. */
  patch?: string;
  language?: string;
  insets?: IInset[];
  onComment?: (range: IRange, extend: boolean) => void;
  /** An edit's check box, and whether the edit is left out. */
  choice?: (edit: Edit) => { box: React.ReactNode; dropped: boolean };
}

export function TextDiff(props: ITextProps): React.ReactElement {
  const { before, after, patch, insets = [], onComment, choice } = props;
  const split = useDiff().sideBySide && !!before && !!after && before !== after;
  const { texts, edits } = React.useMemo(() => {
    const texts = { old: new Lines(before), new: new Lines(after) };
    const edits = patch === undefined ? editsBetween(texts.old, texts.new) : editsOf(patch);
    return { texts, edits };
  }, [before, after, patch]);
  const language = useLanguage(props.language);
  const syntax = { old: useSyntax(before, language), new: useSyntax(after, language) };
  const [chosen, handlers] = useChoosing(onComment);
  const [limit, setLimit] = React.useState(STEP);
  const [unfolded, setUnfolded] = React.useState<[start: number, stop: number][]>([]);

  const isWanted = (old: number, now: number) =>
    (edits.length === 0 && texts.old.count <= SHORT) ||
    unfolded.some(([start, stop]) => start <= old && old < stop) ||
    insets.some(inset => covers(inset, 'old', old + 1) || covers(inset, 'new', now + 1));
  const rows: (ILineRow | IFoldRow)[] = [];
  for (const row of layOut({ texts, edits, split, isWanted })) {
    if (rows.push(row) > limit) {
      break;
    }
  }
  const cut = rows.length > limit ? rows.pop() : undefined;

  const unfold = ({ old, hidden }: IFoldRow) =>
    React.startTransition(() => {
      setUnfolded([...unfolded, [old, old + Math.min(hidden, STEP)]]);
      setLimit(limit + Math.min(hidden, STEP));
    });

  const line = (row: ILineRow, side: Side) => {
    const { edit, [side]: index } = row;
    if (index === undefined) {
      return <div key={side} className="jp-orca-code-line jp-mod-absent" />;
    }
    const noted = [chosen, ...insets].some(range => covers(range, side, index + 1));
    const kind = !edit ? 'unchanged' : side === 'old' ? 'removed' : 'added';
    const Numbers = onComment ? 'button' : 'span';
    const numbers = split ? [index, undefined] : [row.old, row.new];
    const [first, second] = numbers.map(number => (number === undefined ? '' : number + 1));
    return (
      <div
        key={side}
        className={`jp-orca-code-line jp-mod-${kind}${noted ? ' jp-mod-noted' : ''}`}
        data-stop="line"
        data-side={side}
        data-line={index + 1}
        data-ending={edit && changedEnding(texts, edit, side, index)}
        tabIndex={-1}
      >
        <Numbers
          className="jp-orca-numbers"
          data-first={first}
          data-second={second}
          {...(onComment && {
            'aria-label': `Comment on ${side === 'old' ? 'old line' : 'line'} ${index + 1}`,
            'data-key': 'c',
            tabIndex: -1
          })}
        />
        <Code
          lines={texts[side]}
          index={index}
          syntax={syntax[side]}
          words={edit && changedWords(edit, texts)[side]}
        />
      </div>
    );
  };

  const placed = new Set<IInset>();
  const drawn = rows.flatMap(row => {
    if ('hidden' in row) {
      const label = `Show ${count(row.hidden, 'unchanged line')}`;
      return <Unfold key={row.key} label={label} onClick={() => unfold(row)} />;
    }
    const { box, dropped } = (row.edit && choice?.(row.edit)) ?? {};
    const below = insets.filter(({ side, end_line }) => row[side] === end_line - 1);
    below.forEach(inset => placed.add(inset));
    return [
      <div
        key={row.key}
        className={dropped ? 'jp-orca-code-row jp-mod-dropped' : 'jp-orca-code-row'}
        data-change={row.opensEdit ? '' : undefined}
        data-edit={row.edit?.old.start}
      >
        {choice && <span className="jp-orca-take">{row.opensEdit && box}</span>}
        {split ? SIDES.map(side => line(row, side)) : line(row, sideOf(row))}
      </div>,
      ...below.map(inset => inset.node)
    ];
  });

  const digits = String(Math.max(texts.old.count, texts.new.count, 10)).length;
  return (
    <div
      className={split ? 'jp-orca-text jp-mod-split' : 'jp-orca-text'}
      style={{ '--jp-orca-digits': `${digits}ch` } as React.CSSProperties}
      {...handlers}
    >
      {drawn}
      {cut && (
        <Unfold
          label="Show more of this change"
          onClick={() => React.startTransition(() => setLimit(limit + STEP))}
        />
      )}
      {insets.filter(inset => !placed.has(inset)).map(inset => inset.node)}
    </div>
  );
}

export function Unfold(props: { label: string; onClick: () => void }): React.ReactElement {
  const unfold = ({ currentTarget }: React.MouseEvent<HTMLElement>) => {
    // The button is about to go, and the keyboard's place would go with it.
    const beside = currentTarget.previousElementSibling ?? currentTarget.nextElementSibling;
    const stop = beside?.querySelector<HTMLElement>('[data-stop]');
    (stop ?? currentTarget.closest<HTMLElement>('section[data-stop]'))?.focus({
      preventScroll: true
    });
    props.onClick();
  };
  return (
    <button type="button" className="jp-orca-unfold" data-stop="fold" onClick={unfold}>
      {props.label}
    </button>
  );
}

function sideOf(row: ILineRow): Side {
  return row.new === undefined ? 'old' : 'new';
}

/** How a line ends, if that is all that tells it from its counterpart. */
function changedEnding(texts: Record<Side, Lines>, edit: Edit, side: Side, index: number) {
  const other = side === 'old' ? 'new' : 'old';
  const twin = edit[other].start + index - edit[side].start;
  const same = twin < edit[other].stop && texts[other].line(twin) === texts[side].line(index);
  const ending = texts[side].ending(index);
  return same && ending !== texts[other].ending(twin) ? ending : undefined;
}
