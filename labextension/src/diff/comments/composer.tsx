import * as React from 'react';

import { messageOf } from '../../api/engine';
import { Button } from '../../ui/button';
import { confirm } from '../../ui/dialogs';
import { useReview } from '../desk';
import { Markdown } from '../outputs';

/** Saving and cancelling for a box in a diff. Either gives the focus back to what it was about. */
export function useSaving(box: React.RefObject<HTMLElement>, onEnd: () => void) {
  const [problem, setProblem] = React.useState('');
  const busy = React.useRef(false);
  const end = () => {
    const row = box.current?.closest('.jp-orca-text > *')?.previousElementSibling;
    const line = row?.querySelector<HTMLElement>('[data-stop]:last-child');
    (line ?? box.current?.closest<HTMLElement>('[data-stop]'))?.focus({ preventScroll: true });
    onEnd();
  };
  return {
    problem: problem && (
      <p className="jp-orca-problem" role="alert">
        {problem}
      </p>
    ),
    save: async (work: () => Promise<unknown>) => {
      if (!busy.current) {
        busy.current = true;
        await work().then(end, (error: unknown) => setProblem(messageOf(error)));
        busy.current = false;
      }
    },
    cancel: async (typed: boolean) => {
      if (!typed || (await confirm('Discard what you typed?', 'It is not saved.', 'Discard'))) {
        end();
      }
    }
  };
}

/** The box in which a comment is written. Its text and caret survive its being drawn elsewhere. */
export function Composer(props: {
  id: string;
  title: string;
  saved?: string;
  children?: React.ReactNode;
  onSave: (text: string) => Promise<unknown>;
  onEnd: () => void;
}): React.ReactElement {
  const { id, saved = '' } = props;
  const { desk } = useReview();
  const [text, setText] = React.useState(desk.typed.get(id) ?? saved);
  const [preview, setPreview] = React.useState(false);
  const box = React.useRef<HTMLTextAreaElement>(null);
  const saving = useSaving(box, props.onEnd);

  React.useLayoutEffect(() => {
    const area = box.current!;
    const caret = desk.carets.get(id);
    if (desk.carets.delete(id)) {
      area.focus({ preventScroll: true });
      area.parentElement!.scrollIntoView({ block: 'nearest' });
      area.setSelectionRange(...caret!);
    }
    return () => {
      if (document.activeElement === area) {
        desk.carets.set(id, [area.selectionStart, area.selectionEnd]);
      }
    };
  }, [desk, id]);

  const save = () => text.trim() && saving.save(() => props.onSave(text));
  const cancel = () => saving.cancel(text.trim() !== saved.trim());
  const onKeyDown = (event: React.KeyboardEvent) => {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) {
      void save();
    } else if (event.key === 'Escape' && !event.nativeEvent.isComposing) {
      void cancel();
    }
  };
  return (
    <div className="jp-orca-remark jp-mod-writing" data-lm-suppress-shortcuts onKeyDown={onKeyDown}>
      <header className="jp-orca-line">{props.title}</header>
      {props.children}
      <textarea
        ref={box}
        aria-label={props.title}
        placeholder="What should the agent change? Markdown works."
        rows={3}
        value={text}
        onChange={({ target }) => {
          desk.typed.set(id, target.value);
          setText(target.value);
        }}
      />
      {preview && <Markdown source={text} />}
      {saving.problem}
      <footer className="jp-orca-line">
        <Button label="Save comment" hint="Ctrl+Enter" primary onClick={save} />
        <Button label="Cancel" hint="Escape" onClick={cancel} />
        <label>
          <input type="checkbox" checked={preview} onChange={() => setPreview(!preview)} /> Preview
        </label>
      </footer>
    </div>
  );
}
