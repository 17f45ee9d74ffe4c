import * as React from 'react';

import type { IFileDiff, IImage } from '../../api/generated';
import { Pending, useOrca } from '../../ui/context';
import { failureOf, useLatest } from '../../ui/loading';
import { Notes } from '../../ui/notes';
import { bytes } from '../../ui/wording';
import { useFileArgs } from '../context';

export function Images({ file }: { file: IFileDiff }): React.ReactElement {
  const { engine } = useOrca();
  const args = useFileArgs(file);
  const loaded = useLatest(
    React.useCallback(() => engine.call('diff.image', args), [engine, args]),
    null
  );
  if (!loaded.value || failureOf(loaded)) {
    return <Pending error={failureOf(loaded)} />;
  }
  const { before, after, note } = loaded.value;
  return (
    <>
      <Notes of={note ? [note] : []} />
      <div className="jp-orca-outputs jp-orca-images">
        {before && <Picture label="Before" image={before} size={file.size_before} />}
        {after && <Picture label="After" image={after} size={file.size_after} />}
      </div>
    </>
  );
}

function Picture(props: { label: string; image: IImage; size: number | null }): React.ReactElement {
  const [extent, setExtent] = React.useState('');
  const { mime_type, data } = props.image;
  return (
    <figure>
      <figcaption>
        {props.label} <span>{[extent, bytes(props.size ?? 0)].filter(Boolean).join(' · ')}</span>
      </figcaption>
      <img
        src={`data:${mime_type};base64,${data}`}
        alt={props.label}
        onLoad={({ currentTarget: it }) => setExtent(`${it.naturalWidth} × ${it.naturalHeight}`)}
        onError={() => setExtent('not a readable image')}
      />
    </figure>
  );
}
