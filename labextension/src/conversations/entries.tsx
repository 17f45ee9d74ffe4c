import Markdown from 'markdown-to-jsx';
import * as React from 'react';

import type { IEntry } from '../api/generated';
import { Fold } from '../ui/fold';
import { moment } from '../ui/wording';

/** A longer prompt, such as a handoff's briefing, is folded. */
const LONG_PROMPT = 1500;

function Link({ href, children }: React.ComponentProps<'a'>): React.ReactElement {
  return /^https?:\/\//i.test(href ?? '') ? (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  ) : (
    <span title={href}>{children}</span>
  );
}

/** HTML stays text, and no image is fetched: its address could carry data out of a sandbox. */
const INERT = {
  disableParsingRawHTML: true,
  forceBlock: true,
  slugify: () => '',
  overrides: {
    a: Link,
    img: ({ alt }: React.ComponentProps<'img'>) => <span>[image{alt ? `: ${alt}` : ''}]</span>
  }
};

const LONGEST_MARKDOWN = 30_000;
const MOST_OPEN_BRACKETS = 20;

/** The parser can take very long over unclosed links or nested quotes, and would freeze the page. */
function isTangled(text: string): boolean {
  if (text.length > LONGEST_MARKDOWN || /(> ?){12}/.test(text)) {
    return true;
  }
  const unclosed = text.replace(/\[[^[\]]*\](\(([^()]|\([^()]{0,200}\)){0,500}\)|(?!\())/g, '');
  return unclosed.includes('](') || unclosed.split('[').length > MOST_OPEN_BRACKETS;
}

/** Shows the text as it is if the parser gives up on it. */
class Reply extends React.Component<{ text: string }, { broken: boolean }> {
  override state = { broken: false };

  static getDerivedStateFromError() {
    return { broken: true };
  }

  override render() {
    const { text } = this.props;
    return this.state.broken || isTangled(text) ? (
      <p className="jp-orca-said">{text}</p>
    ) : (
      <div className="jp-orca-markdown">
        <Markdown options={INERT}>{text}</Markdown>
      </div>
    );
  }
}

function firstLine(text: string): string {
  return text.slice(0, 300).split('\n')[0] ?? '';
}

function ToolCall({ entry }: { entry: IEntry }): React.ReactElement {
  const { tool, text, output, failed } = entry;
  return (
    <Fold
      className="jp-orca-tool"
      summary={
        <>
          <strong>{tool}</strong>
          <code className="jp-orca-item">{firstLine(text)}</code>
          <small className={failed ? 'jp-mod-failed' : undefined}>
            {failed ? '✕ failed' : output === null ? 'no result yet' : '✓'}
          </small>
        </>
      }
    >
      <pre>{text}</pre>
      {output !== null && <pre>{output || 'No output.'}</pre>}
    </Fold>
  );
}

function Body({ entry: { kind, text } }: { entry: IEntry }): React.ReactElement {
  if (kind === 'reply') {
    return <Reply text={text} />;
  }
  const plain = kind === 'terminal' ? <pre>{text}</pre> : <p className="jp-orca-said">{text}</p>;
  return kind === 'prompt' && text.length > LONG_PROMPT ? (
    <Fold className="" summary={<span className="jp-orca-item">{firstLine(text)}</span>}>
      {plain}
    </Fold>
  ) : (
    plain
  );
}

export const Entry = React.memo(function Entry(props: { entry: IEntry; agent: string }) {
  const { entry, agent } = props;
  if (entry.kind === 'tool') {
    return <ToolCall entry={entry} />;
  }
  if (entry.kind === 'note') {
    return <p className="jp-orca-entry jp-mod-note">{entry.text}</p>;
  }
  const speakers = { prompt: 'You', reply: agent, error: 'Error', terminal: 'Terminal' };
  return (
    <article className={`jp-orca-entry jp-mod-${entry.kind}`}>
      <header>
        <strong>{speakers[entry.kind]}</strong> <small>{moment(entry.time)}</small>
      </header>
      <Body entry={entry} />
    </article>
  );
});
