import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { Compartment } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from '@codemirror/view';
import { jupyterTheme } from '@jupyterlab/codemirror';
import * as React from 'react';

import { Button } from '../ui/button';
import { useOrca } from '../ui/context';
import { useSaving } from './comments/composer';
import { useDiff } from './context';
import { type IWriting, useReview } from './desk';
import { withoutMark } from './text/lines';
import { useLanguage } from './text/syntax';

const highlighting = new Compartment();

/** An editor that starts with `text`. Ctrl+S and Ctrl+Enter call `onSave`. */
function SourceEditor(props: {
  text: string;
  language?: string;
  label?: string;
  /** It takes the focus, with the caret on this line. */
  focusAt?: number;
  onChange: (text: string) => void;
  onSave?: () => unknown;
}): React.ReactElement {
  const host = React.useRef<HTMLDivElement>(null);
  const editor = React.useRef<EditorView>();
  const latest = React.useRef(props);
  React.useLayoutEffect(() => void (latest.current = props));

  React.useLayoutEffect(() => {
    const { text, label = 'Code', focusAt } = latest.current;
    const save = () => {
      latest.current.onSave?.();
      return true;
    };
    const view = new EditorView({
      parent: host.current!,
      doc: text,
      extensions: [
        highlighting.of([]),
        jupyterTheme,
        lineNumbers(),
        highlightSpecialChars(),
        history(),
        keymap.of(['Mod-s', 'Mod-Enter'].map(key => ({ key, run: save }))),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ 'aria-label': label }),
        EditorView.updateListener.of(
          ({ docChanged, state }) => docChanged && latest.current.onChange(state.doc.toString())
        )
      ]
    });
    if (focusAt) {
      const { from } = view.state.doc.line(Math.min(focusAt, view.state.doc.lines));
      host.current!.parentElement!.scrollIntoView({ block: 'nearest' });
      view.focus();
      view.dispatch({
        selection: { anchor: from },
        effects: EditorView.scrollIntoView(from, { yMargin: 80 })
      });
    }
    editor.current = view;
    return () => view.destroy();
  }, []);

  const language = useLanguage(props.language);
  React.useEffect(
    () => editor.current!.dispatch({ effects: highlighting.reconfigure(language ?? []) }),
    [language]
  );
  return <div className="jp-orca-editor" data-lm-suppress-shortcuts ref={host} />;
}

/** An edit of a worktree's file or cell. The engine keeps what the agent wrote meanwhile. */
export function Editing({ edit }: { edit: IWriting }): React.ReactElement {
  const { engine } = useOrca();
  const { worktree } = useDiff();
  const { desk, refresh } = useReview();
  const { id, path, cell, cellId: cell_id, quote: before } = edit;
  const box = React.useRef<HTMLDivElement>(null);
  const saving = useSaving(box, () => desk.end(id));
  React.useEffect(() => void desk.carets.delete(id), [desk, id]);

  const typed = () => desk.typed.get(id) ?? withoutMark(before);
  const save = () =>
    saving.save(() =>
      engine
        .call('file.edit', { worktree, path, cell, cell_id, before, after: typed() })
        .finally(refresh)
    );
  return (
    <div className="jp-orca-editing" ref={box}>
      <SourceEditor
        text={typed()}
        language={edit.language}
        label={cell === null ? `Text of ${path}` : `Source of cell ${cell + 1}`}
        focusAt={desk.carets.has(id) ? (edit.at ?? 1) : undefined}
        onChange={text => desk.typed.set(id, text)}
        onSave={save}
      />
      {saving.problem}
      <footer className="jp-orca-line">
        <Button label="Save" hint="Ctrl+S" primary onClick={save} />
        <Button label="Cancel" onClick={() => saving.cancel(desk.typed.has(id))} />
        <small>Saves into the worktree. Your own checkout stays as it is.</small>
      </footer>
    </div>
  );
}
