import { Dialog } from '@jupyterlab/apputils';
import { ReactWidget } from '@jupyterlab/ui-components';
import * as React from 'react';

import { messageOf } from '../api/engine';
import { useLoaded } from '../ui/context';
import { OrcaDialog } from '../ui/dialogs';
import { useSettled } from '../ui/loading';
import type { IMatch, Search } from './search';

const TYPING_PAUSE_MS = 120;

/** Let the user pick a worktree, an agent or a file by typing. */
export async function quickOpen(search: Search): Promise<void> {
  let chosen: IMatch | undefined;
  const choose = (match: IMatch) => {
    chosen = match;
    dialog.resolve();
  };
  const body = ReactWidget.create(<Finder search={search} choose={choose} />);
  const buttons = [Dialog.cancelButton()];
  const dialog = new OrcaDialog({
    title: 'Quick open',
    body,
    buttons,
    focusNodeSelector: 'input'
  });
  await dialog.launch();
  await chosen?.open();
}

function Finder(props: { search: Search; choose: (match: IMatch) => void }): React.ReactElement {
  const { search, choose } = props;
  const [query, setQuery] = React.useState('');
  const settled = useSettled(query, TYPING_PAUSE_MS);
  const [position, setPosition] = React.useState(0);

  const load = React.useCallback(
    async () => ({ query: settled, files: await search.files(settled) }),
    [search, settled]
  );
  const { value, error } = useLoaded(load, null);
  const found = value?.query === query;
  const matches = [...search.known(query), ...(found ? value.files : [])];
  const active = Math.min(position, matches.length - 1);

  const onKeyDown = (event: React.KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && matches.length > 0) {
      event.preventDefault();
      setPosition((active + step + matches.length) % matches.length);
    } else if (event.key === 'Enter' && matches.length > 0) {
      event.preventDefault();
      choose(matches[active]);
    }
  };
  return (
    <div className="jp-orca jp-orca-finder">
      <input
        className="jp-mod-styled"
        role="combobox"
        aria-label="Worktree, agent or file"
        aria-expanded
        aria-controls="jp-orca-matches"
        aria-activedescendant={`jp-orca-match-${active}`}
        placeholder="Worktree, agent or file"
        spellCheck={false}
        value={query}
        onKeyDown={onKeyDown}
        onChange={event => {
          setQuery(event.target.value);
          setPosition(0);
        }}
      />
      <div id="jp-orca-matches" role="listbox" aria-label="Matches">
        {matches.map((match, index) => (
          <div
            key={index}
            id={`jp-orca-match-${index}`}
            className="jp-orca-line"
            role="option"
            aria-selected={index === active}
            ref={node => index === active && node?.scrollIntoView({ block: 'nearest' })}
            onClick={() => choose(match)}
          >
            <match.icon.react tag="span" />
            <span className="jp-orca-item">{match.label}</span>
            <small>{match.detail}</small>
          </div>
        ))}
      </div>
      <small role="status">
        {error ? messageOf(error) : !found ? 'Searching…' : matches.length === 0 && 'No matches.'}
      </small>
    </div>
  );
}
