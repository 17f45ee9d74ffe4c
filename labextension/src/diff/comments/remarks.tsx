import * as React from 'react';

import type { IComment } from '../../api/generated';
import { Button } from '../../ui/button';
import { useOrca } from '../../ui/context';
import { confirm, showError } from '../../ui/dialogs';
import { useDiff } from '../context';
import { type IWriting, useReview } from '../desk';
import { Editing } from '../editor';
import { Markdown } from '../outputs';
import { Composer } from './composer';
import { ElementPicture } from './element';
import { describe, type IPlaced, isWriting } from './places';

const STATES: Record<IComment['state'], string> = {
  draft: 'Not sent',
  waiting: 'Waiting for the agent',
  sent: 'Sent',
  resolved: 'Resolved'
};

export function Remarks({ of }: { of: IPlaced[] }): React.ReactElement {
  return (
    <>
      {of.map(placed => (
        <Remark key={placed.remark.id} placed={placed} />
      ))}
    </>
  );
}

export function Remark({ placed }: { placed: IPlaced }): React.ReactElement {
  const { remark } = placed;
  // One that could not be put beside its code says where that was, and quotes it.
  const adrift = placed.line === null && placed.cell === null;
  const where = describe(adrift ? remark : placed);
  if (!isWriting(remark)) {
    const about = remark.element ? remark.element.selector || `the output of ${where}` : where;
    return <Comment comment={remark} where={about} adrift={adrift} />;
  }
  return remark.kind === 'edit' ? (
    <Editing edit={remark} />
  ) : (
    <NewComment draft={remark} where={where} />
  );
}

function NewComment({ draft, where }: { draft: IWriting; where: string }): React.ReactElement {
  const { engine } = useOrca();
  const { worktree } = useDiff();
  const { desk } = useReview();
  const { id, path, side, cell, line, end_line, since, until } = draft;
  const quote = cell === null && line === null ? undefined : draft.quote;
  const number = cell === null ? null : cell + 1;
  const target = { worktree, path, side, cell: number, line, end_line, since, until, quote };
  return (
    <Composer
      id={id}
      title={`Comment on ${where}`}
      onSave={text => engine.call('comment.add', { ...target, text })}
      onEnd={() => desk.end(id)}
    />
  );
}

function Comment(props: { comment: IComment; where: string; adrift: boolean }): React.ReactElement {
  const { engine } = useOrca();
  const { desk } = useReview();
  const { id, text, state, code, quote, element } = props.comment;
  const [editing, setEditing] = React.useState(desk.typed.has(id));
  const title = `Comment on ${props.where}`;

  if (editing) {
    const end = () => {
      desk.typed.delete(id);
      setEditing(false);
    };
    const save = (text: string) => engine.call('comment.edit', { id, text });
    return <Composer id={id} title={title} saved={text} onSave={save} onEnd={end} />;
  }

  const edit = () => {
    desk.carets.set(id, [text.length, text.length]);
    setEditing(true);
  };
  const report = (error: unknown) => showError('Comment', error);
  const reopen = state === 'resolved';
  const resolve = () => engine.call('comment.resolve', { id, reopen }).catch(report);
  const remove = async () =>
    (await confirm('Delete this comment?', 'That can’t be undone.', 'Delete')) &&
    engine.call('comment.remove', { id }).catch(report);
  return (
    <article
      className={`jp-orca-remark jp-mod-${state}`}
      aria-label={title}
      data-stop
      tabIndex={-1}
    >
      <header className="jp-orca-line">
        <span className={`jp-orca-badge jp-mod-${state}`}>{STATES[state]}</span>
        {!element && (code !== 'unchanged' || state === 'sent') && (
          <span className={`jp-orca-badge jp-mod-code-${code}`}>Code {code}</span>
        )}
        <small className="jp-orca-item">on {props.where}</small>
        {state !== 'waiting' && (
          <>
            {!reopen && <Button label="Edit" onClick={edit} />}
            <Button label={reopen ? 'Reopen' : 'Resolve'} onClick={resolve} />
            <Button label="Delete" onClick={remove} />
          </>
        )}
      </header>
      {quote && !reopen && (props.adrift || code !== 'unchanged') && (
        <pre className="jp-orca-quote" title="The code that the comment was written on">
          {quote}
        </pre>
      )}
      {element?.picture && !reopen && <ElementPicture comment={props.comment} />}
      <Markdown source={text} />
    </article>
  );
}
