import { MergeView, unifiedMergeView } from '@codemirror/merge';
import { EditorState, type Extension } from '@codemirror/state';
import { EditorView, highlightSpecialChars, lineNumbers } from '@codemirror/view';
import { jupyterTheme } from '@jupyterlab/codemirror';
import * as React from 'react';

import { useLoaded } from '../ui/context';
import { useDiff } from './context';

const MERGE_OPTIONS = { collapseUnchanged: { margin: 3, minSize: 5 } };

export function TextDiff(props: {
  before: string;
  after: string;
  language?: string;
}): React.ReactElement {
  const { language } = props;
  const [before, after] = withoutLastBreak(props.before, props.after);
  const { languages, sideBySide } = useDiff();
  const host = React.useRef<HTMLDivElement>(null);

  const load = React.useCallback(async (): Promise<Extension> => {
    const known = language ? languages.findBest(language, false) : null;
    return (known && (await languages.getLanguage(known))?.support) ?? [];
  }, [languages, language]);
  const { value: highlighting, error } = useLoaded(load, null);

  React.useEffect(() => {
    if (highlighting || error) {
      const editor = createEditor(host.current!, before, after, highlighting ?? [], sideBySide);
      return () => editor.destroy();
    }
  }, [before, after, highlighting, error, sideBySide]);

  const whole = before === after ? '' : !before ? 'jp-mod-added' : !after ? 'jp-mod-removed' : '';
  return <div className={`jp-orca-text ${whole}`} ref={host} />;
}

/** The editor would show a final line break as one more line. It stays if it is the change. */
function withoutLastBreak(...texts: string[]): string[] {
  const shared = texts.every(text => text === '' || (text.length > 1 && text.endsWith('\n')));
  return shared ? texts.map(text => text.replace(/\r?\n$/, '')) : texts;
}

function createEditor(
  parent: HTMLElement,
  before: string,
  after: string,
  highlighting: Extension,
  sideBySide: boolean
): { destroy(): void } {
  const extensions = [
    highlighting,
    jupyterTheme,
    lineNumbers(),
    highlightSpecialChars(),
    EditorView.lineWrapping,
    EditorView.editable.of(false),
    EditorState.readOnly.of(true)
  ];
  if (!before || !after || before === after) {
    return new EditorView({ parent, doc: after || before, extensions });
  }
  if (sideBySide) {
    const [a, b] = [before, after].map(doc => ({ doc, extensions }));
    return new MergeView({ parent, a, b, ...MERGE_OPTIONS });
  }
  const unified = unifiedMergeView({ original: before, mergeControls: false, ...MERGE_OPTIONS });
  return new EditorView({ parent, doc: after, extensions: [extensions, unified] });
}
