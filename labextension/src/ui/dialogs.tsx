import { Dialog, Notification } from '@jupyterlab/apputils';
import type { Message } from '@lumino/messaging';
import * as React from 'react';

import { messageOf } from '../api/engine';

/** JupyterLab cuts a notification off after this many characters. */
const TOAST_LENGTH = 140;
const TOAST_MS = 8000;

/** It is named for screen readers, and Enter works on whatever in it has the focus. */
export class OrcaDialog<T> extends Dialog<T> {
  constructor(options: Partial<Dialog.IOptions<T>> & { title: string }) {
    super(options);
    this.addClass('jp-orca-dialog');
    this.node.ariaLabel ??= options.title;
  }

  override handleEvent(event: Event): void {
    // JupyterLab 4.5 would close the dialog, or submit it.
    const isEnter = event instanceof KeyboardEvent && event.key === 'Enter';
    const own = '.jp-Dialog-body :is(a, button, summary, textarea, [role=combobox])';
    if (!(isEnter && (event.target as Element).matches(own))) {
      super.handleEvent(event);
    }
  }

  protected override onAfterAttach(message: Message): void {
    super.onAfterAttach(message);
    document.addEventListener('keydown', this.onStrayKey, true);
  }

  protected override onAfterDetach(message: Message): void {
    document.removeEventListener('keydown', this.onStrayKey, true);
    super.onAfterDetach(message);
  }

  /** The focus is outside until the body is drawn, and after the control that had it has gone. */
  private readonly onStrayKey = (event: KeyboardEvent): void => {
    if (event.key === 'Escape' && !this.node.contains(event.target as Node)) {
      this.handleEvent(event);
    }
  };
}

/** Ask before something destructive. Enter alone cancels. */
export async function confirm(
  title: string,
  body: string | React.ReactElement,
  accept: string
): Promise<boolean> {
  const { button } = await new OrcaDialog({
    title,
    body,
    buttons: [Dialog.cancelButton(), Dialog.warnButton({ label: accept })],
    defaultButton: 0
  }).launch();
  return button.accept;
}

export async function showMessage(title: string, body: string | React.ReactElement): Promise<void> {
  await new OrcaDialog({
    title,
    body: typeof body === 'string' ? <p className="jp-orca-message">{body}</p> : body,
    buttons: [Dialog.okButton({ label: 'Close' })]
  }).launch();
}

export function showError(title: string, error: unknown): Promise<void> {
  return showMessage(title, messageOf(error));
}

/** Report an outcome. A warning stays until it is dismissed. Returns its id. */
export function announce(message: string, type: 'success' | 'warning' = 'success'): string {
  const more = { label: 'Read all', callback: () => void showMessage('Orca', message) };
  return Notification.emit(message, type, {
    autoClose: type === 'success' && TOAST_MS,
    actions: message.length > TOAST_LENGTH ? [more] : []
  });
}

/** Give the user a text of theirs that is nowhere else. It stays until it is dismissed. */
export function offerText(message: string, text: string): void {
  const show = (event: MouseEvent) => {
    // Otherwise the click would dismiss it.
    event.preventDefault();
    void showMessage('Your text', <textarea readOnly rows={20} cols={80} value={text} />);
  };
  Notification.warning(message, {
    autoClose: false,
    actions: [{ label: 'Show my text', callback: show }]
  });
}
