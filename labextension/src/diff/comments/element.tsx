import * as React from 'react';

import type { IComment } from '../../api/generated';
import { useLoaded, useOrca } from '../../ui/context';

/** The picture of the element or output that a comment is about. */
export function ElementPicture({ comment: { id } }: { comment: IComment }): React.ReactElement {
  const { engine } = useOrca();
  const load = React.useCallback(() => engine.call('comment.picture', { id }), [engine, id]);
  const { value } = useLoaded(load, null);
  return (
    <img
      className="jp-orca-crop"
      alt="What the comment is about"
      src={value && `data:image/png;base64,${value.text}`}
    />
  );
}
