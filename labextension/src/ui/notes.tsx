import * as React from 'react';

/** Things that the engine wants the user to read. */
export function Notes({ of }: { of: string[] }): React.ReactElement {
  return (
    <>
      {of.map((note, index) => (
        <p key={index} className="jp-orca-note">
          {note}
        </p>
      ))}
    </>
  );
}

/** What an agent is doing or asking, cut to a few lines. */
export function Detail({ text }: { text: string }): React.ReactElement | null {
  return text ? (
    <p className="jp-orca-detail" title={text}>
      {text}
    </p>
  ) : null;
}
