import type { IEditorLanguageRegistry } from '@jupyterlab/codemirror';
import type { IRenderMimeRegistry } from '@jupyterlab/rendermime';
import * as React from 'react';

export interface IDiffSubject {
  worktree: string;
  languages: IEditorLanguageRegistry;
  rendermime: IRenderMimeRegistry;
}

export interface IDiffContext extends IDiffSubject {
  /** Checkpoints in place of the base, and of the current files. */
  since?: string;
  until?: string;
  sideBySide: boolean;
  /** Changes whenever the files should be read again. */
  revision: string;
}

export const DiffContext = React.createContext<IDiffContext | null>(null);

export function useDiff(): IDiffContext {
  return React.useContext(DiffContext)!;
}
