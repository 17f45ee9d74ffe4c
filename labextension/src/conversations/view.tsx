import * as React from 'react';

import type { IAgent, IConversation } from '../api/generated';
import { CommandIDs } from '../commands/ids';
import { AgentBadge } from '../ui/badge';
import { Button } from '../ui/button';
import { Action, MoreActions } from '../ui/command-buttons';
import { Pending, useFact } from '../ui/context';
import { Notes } from '../ui/notes';
import { spent } from '../ui/wording';
import { Composer } from './composer';
import { Entry } from './entries';
import { useConversation } from './feed';

/** Within this many pixels of the end, the view follows what is added. */
const AT_END = 40;
const MENU = [
  CommandIDs.openAgentTerminal,
  CommandIDs.swapAccount,
  CommandIDs.interruptAgent,
  CommandIDs.resumeAgent
];

interface IProps {
  id: string;
  open: (id: string) => void;
  onNamed: (conversation: IConversation) => void;
}

export default function ConversationView({ id, open, onNamed }: IProps): React.ReactElement {
  const { conversation, error, showEarlier } = useConversation(id);
  const agent = useFact(({ fleet }) => fleet.agents.get(id));
  const log = React.useRef<HTMLDivElement>(null);
  const following = React.useRef(true);
  const fromEnd = React.useRef<number>();
  React.useLayoutEffect(() => {
    if (conversation && log.current) {
      onNamed(conversation);
      if (following.current || fromEnd.current !== undefined) {
        log.current.scrollTop = log.current.scrollHeight - (fromEnd.current ?? 0);
      }
      fromEnd.current = undefined;
    }
  }, [conversation, onNamed]);
  if (!conversation) {
    return <Pending error={error} />;
  }
  const { entries, earlier, handed_from, handed_to } = conversation;
  const onScroll = ({ currentTarget: it }: React.UIEvent<HTMLElement>) => {
    following.current = it.scrollHeight - it.scrollTop - it.clientHeight < AT_END;
  };
  const onEarlier = () => {
    fromEnd.current = log.current!.scrollHeight - log.current!.scrollTop;
    return showEarlier();
  };
  return (
    <>
      <Header conversation={conversation} agent={agent} />
      {!!error && <Pending error={error} />}
      <Notes of={conversation.notes} />
      <div
        className="jp-orca-entries"
        role="log"
        aria-label="Conversation"
        tabIndex={0}
        ref={log}
        onScroll={onScroll}
      >
        {earlier > 0 && <Button label={`Show earlier (${earlier})`} onClick={onEarlier} />}
        {earlier === 0 && handed_from && (
          <Button label="Open the conversation before" onClick={() => open(handed_from)} />
        )}
        {entries.map(entry => (
          <Entry key={entry.position} entry={entry} agent={conversation.agent} />
        ))}
        {entries.length === 0 && <p className="jp-orca-empty">Nothing has been said yet.</p>}
        {handed_to && (
          <Button label="Open the conversation after" onClick={() => open(handed_to)} />
        )}
      </div>
      {agent && conversation.can_reply && <Composer agent={agent} />}
    </>
  );
}

function Header(props: { conversation: IConversation; agent?: IAgent }): React.ReactElement {
  const { id, agent: name, account, worktree_name, tokens } = props.conversation;
  const gone = useFact(({ fleet }) => !fleet.isReady(props.agent?.worktree ?? ''));
  const facts = [
    `${name}${account ? ` (${account})` : ''} in ${worktree_name}`,
    gone && 'its worktree is gone',
    tokens ? spent(tokens) : 'tokens unknown'
  ];
  const text = facts.filter(Boolean).join(' · ');
  return (
    <div className="jp-orca-toolbar">
      {props.agent && !gone && <AgentBadge agent={props.agent} />}
      <span className="jp-orca-toolbar-text" title={text}>
        {text}
      </span>
      <Action run={[CommandIDs.handOff, id]} label="Hand off…" />
      <MoreActions of={name} items={MENU.map(command => [command, id])} />
    </div>
  );
}
