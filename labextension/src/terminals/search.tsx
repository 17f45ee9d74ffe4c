import { caretDownEmptyThinIcon, caretUpEmptyThinIcon, closeIcon } from '@jupyterlab/ui-components';
import * as React from 'react';

import { IconButton } from '../ui/button';
import type { Screen } from './screen';

/** Outlines, which show on any colours that a program has chosen. */
const DECORATIONS = {
  matchBorder: '#f9a825',
  matchOverviewRuler: '#f9a825',
  activeMatchBorder: '#e64a19',
  activeMatchColorOverviewRuler: '#e64a19'
};
/** xterm stops counting here. */
const MOST_MATCHES = 1000;

function summary(index: number, count: number): string {
  const total = count < MOST_MATCHES ? count : `${count}+`;
  return count === 0 ? 'No matches' : index < 0 ? `${total} matches` : `${index + 1} of ${total}`;
}

/** Finds text in the screen and scrollback, from the newest line up. */
export function SearchBar(props: { screen: Screen; close: () => void }): React.ReactElement {
  const finder = props.screen.searchAddon;
  const [query, setQuery] = React.useState('');
  const [found, setFound] = React.useState('');
  React.useEffect(() => {
    const listener = finder.onDidChangeResults(({ resultIndex, resultCount }) =>
      setFound(summary(resultIndex, resultCount))
    );
    return () => listener.dispose();
  }, [finder]);

  const find = (direction: 'findNext' | 'findPrevious', text = query) => {
    const caseSensitive = text !== text.toLowerCase();
    finder[direction](text, { caseSensitive, decorations: DECORATIONS });
  };
  const close = () => {
    finder.clearDecorations();
    props.close();
  };
  return (
    <div
      className="jp-orca-toolbar jp-orca-terminal-search"
      role="search"
      onKeyDown={event => event.key === 'Escape' && close()}
    >
      <input
        autoFocus
        aria-label="Find in terminal"
        placeholder="Find"
        value={query}
        onChange={({ target }) => {
          setQuery(target.value);
          finder.clearDecorations();
          find('findPrevious', target.value);
        }}
        onKeyDown={event =>
          event.key === 'Enter' && find(event.shiftKey ? 'findNext' : 'findPrevious')
        }
      />
      <span className="jp-orca-toolbar-text" role="status">
        {query && found}
      </span>
      <IconButton
        icon={caretUpEmptyThinIcon}
        label="Earlier match (Enter)"
        onClick={() => find('findPrevious')}
      />
      <IconButton
        icon={caretDownEmptyThinIcon}
        label="Later match (Shift+Enter)"
        onClick={() => find('findNext')}
      />
      <IconButton icon={closeIcon} label="Close (Esc)" onClick={close} />
    </div>
  );
}
