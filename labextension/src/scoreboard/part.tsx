import * as React from 'react';

/** HTML from `race.board` or `plan.board`, and from nowhere else: the engine has escaped all text in it. */
export function Part({ html }: { html: string }): React.ReactElement {
  // eslint-disable-next-line no-restricted-syntax
  return <div dangerouslySetInnerHTML={{ __html: html }} />;
}

/** The same for SVG. */
export function Drawing({ svg }: { svg: string }): React.ReactElement {
  // eslint-disable-next-line no-restricted-syntax
  return <g dangerouslySetInnerHTML={{ __html: svg }} />;
}
