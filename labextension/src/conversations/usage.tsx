import * as React from 'react';

import type { ILimit, ISpending, IUsage } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { Button, Toggle } from '../ui/button';
import { Action } from '../ui/command-buttons';
import { Pending, useFact, useLoaded, useOrca } from '../ui/context';
import { Notes } from '../ui/notes';
import { dollars, moment } from '../ui/wording';

type Group = IUsage['by'];

const GROUPS: Record<Group, string> = {
  agent: 'Agent',
  race: 'Race',
  account: 'Account',
  day: 'Day',
  model: 'Model'
};
const PERIODS = { 0: 'All time', 1: 'Today', 7: 'Last 7 days', 30: 'Last 30 days' };
const REFRESH_MS = 2000;
const PAGE = 200;

/** Changes when agents have used tokens, but not more often than a person can read. */
function useUsageOccasion(): string {
  const latest = useFact(({ epoch, fleet }) => {
    const agents = [...fleet.agents.values()];
    return `${epoch} ${agents.length} ${agents.reduce((sum, it) => sum + it.revision, 0)}`;
  });
  const [occasion, setOccasion] = React.useState(latest);
  const newest = React.useRef(latest);
  React.useEffect(() => void (newest.current = latest), [latest]);
  React.useEffect(() => {
    const timer = window.setInterval(() => setOccasion(newest.current), REFRESH_MS);
    return () => window.clearInterval(timer);
  }, []);
  return occasion;
}

export default function UsageView({ open }: { open: (id: string) => void }): React.ReactElement {
  const { engine } = useOrca();
  const [by, setBy] = React.useState<Group>('agent');
  const [days, setDays] = React.useState(0);
  const load = React.useCallback(
    () => engine.call('usage', { by, days: days || undefined }),
    [engine, by, days]
  );
  const { value: usage, error } = useLoaded(load, useUsageOccasion());
  return (
    <>
      <div className="jp-orca-toolbar">
        {(Object.keys(GROUPS) as Group[]).map(group => (
          <Toggle
            key={group}
            label={GROUPS[group]}
            on={group === by}
            onChange={() => setBy(group)}
          />
        ))}
        <select aria-label="Period" onChange={event => setDays(Number(event.target.value))}>
          {Object.entries(PERIODS).map(([length, label]) => (
            <option key={length} value={length}>
              {label}
            </option>
          ))}
        </select>
        <span className="jp-orca-toolbar-text" />
        <Action run={[CommandIDs.showAccounts, '']} label="Accounts" />
      </div>
      <div className="jp-orca-sheet">
        {usage ? (
          <>
            <Limits limits={usage.limits} />
            <Table usage={usage} open={open} />
            <Notes of={usage.notes} />
          </>
        ) : (
          <Pending error={error} />
        )}
      </div>
    </>
  );
}

function Table({ usage, open }: { usage: IUsage; open: (id: string) => void }): React.ReactElement {
  const [shown, showMore] = React.useReducer((count: number) => count + PAGE, PAGE);
  if (usage.rows.length === 0) {
    return <p className="jp-orca-empty">No agent has run in this period.</p>;
  }
  return (
    <>
      <table className="jp-orca-table" aria-label="Tokens and cost">
        <thead>
          <tr>
            <th>{GROUPS[usage.by]}</th>
            {['Input', 'Of it cached', 'Output', 'Cost'].map(heading => (
              <th key={heading} className="jp-mod-number">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {usage.rows.slice(0, shown).map(row => (
            <tr key={row.key}>
              <td className="jp-mod-wide" title={row.label}>
                {usage.by === 'agent' ? (
                  <button
                    type="button"
                    className="jp-orca-link jp-mod-evident"
                    onClick={() => open(row.key)}
                  >
                    {row.label}
                  </button>
                ) : (
                  row.label
                )}
              </td>
              <Figures of={row} />
            </tr>
          ))}
        </tbody>
        <tfoot>
          <tr>
            <td>Total</td>
            <Figures of={usage.total} />
          </tr>
        </tfoot>
      </table>
      {usage.rows.length > shown && <Button label="Show more" onClick={showMore} />}
    </>
  );
}

function Figures({ of }: { of: ISpending }): React.ReactElement {
  const cell = (text: string | undefined, partial: boolean, index: number) => (
    <td
      key={index}
      className="jp-mod-number"
      title={text && partial ? 'At least this much: a part is unknown.' : undefined}
    >
      {text === undefined ? <small>unknown</small> : text + (partial ? '+' : '')}
    </td>
  );
  const counts = [of.input, of.cached, of.output];
  return (
    <>
      {counts.map((count, index) => cell(count?.toLocaleString('en'), of.uncounted > 0, index))}
      {cell(of.cost === null ? undefined : dollars(of.cost), of.uncounted + of.unpriced > 0, 3)}
    </>
  );
}

function Limits({ limits }: { limits: ILimit[] }): React.ReactElement | null {
  return limits.length === 0 ? null : (
    <ul className="jp-orca-limits" aria-label="Limits">
      {limits.map(({ agent, account, window: span, used_percent, reached, resets_at, seen_at }) => (
        <li key={[agent, account, span].join()} className={reached ? 'jp-mod-reached' : undefined}>
          <strong>
            {agent}/{account ?? 'default'} · {span}
          </strong>
          <span>
            {reached
              ? 'Limit reached'
              : used_percent === null
                ? 'Use unknown'
                : `${Math.round(used_percent)}% used`}
          </span>
          {used_percent !== null && <meter max={100} value={used_percent} aria-hidden />}
          <small>
            {resets_at ? `Resets ${moment(resets_at)}` : 'Reset time unknown'} · as of{' '}
            {moment(seen_at)}
          </small>
        </li>
      ))}
    </ul>
  );
}
