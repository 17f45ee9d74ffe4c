import type { IEditorLanguageRegistry } from '@jupyterlab/codemirror';
import type { IRenderMimeRegistry } from '@jupyterlab/rendermime';
import * as React from 'react';

export interface IDiffContext {
  worktree: string;
  languages: IEditorLanguageRegistry;
  rendermime: IRenderMimeRegistry;
  sideBySide: boolean;
  /** Changes whenever the files should be read again. */
  revision: string;
}

export const DiffContext = React.createContext<IDiffContext | null>(null);

export function useDiff(): IDiffContext {
  return React.useContext(DiffContext)!;
}
