import * as React from 'react';

import type { IGesture, IPageDialog } from '../api/generated';

/** A page's alert or question, which is not among the pictures of that page. */
export function PageDialog(props: {
  dialog: IPageDialog;
  onAnswer: (gesture: IGesture) => void;
}): React.ReactElement {
  const { kind, message } = props.dialog;
  const [text, setText] = React.useState(props.dialog.default);
  const dismiss = () => props.onAnswer({ type: 'dismiss' });
  return (
    <form
      className="jp-orca-float jp-mod-top"
      role="alertdialog"
      aria-label="The page says"
      onKeyDown={({ key }) => key === 'Escape' && dismiss()}
      onSubmit={event => {
        event.preventDefault();
        props.onAnswer({ type: 'accept', text });
      }}
    >
      <div className="jp-orca-remark jp-mod-writing">
        <header>The page says</header>
        <p>{message}</p>
        {kind === 'prompt' && (
          <input
            aria-label="Answer"
            autoFocus
            value={text}
            onChange={e => setText(e.target.value)}
          />
        )}
        <footer className="jp-orca-line">
          <button className="jp-orca-button jp-mod-primary" autoFocus={kind !== 'prompt'}>
            OK
          </button>
          {kind !== 'alert' && (
            <button type="button" className="jp-orca-button" onClick={dismiss}>
              Cancel
            </button>
          )}
        </footer>
      </div>
    </form>
  );
}
