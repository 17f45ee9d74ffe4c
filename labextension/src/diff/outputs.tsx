import type { IOutput } from '@jupyterlab/nbformat';
import { type IRenderMimeRegistry, MimeModel, OutputModel } from '@jupyterlab/rendermime';
import { Widget } from '@lumino/widgets';
import * as React from 'react';

import { messageOf } from '../api/engine';
import { useDiff } from './context';

const SVG = 'image/svg+xml';

/** A lane's outputs are untrusted: HTML is sanitized, and scripts and widgets never run. */
export function Outputs(props: {
  label: string;
  outputs: Record<string, unknown>[];
}): React.ReactElement {
  return (
    // JupyterLab runs the command that a clicked element names, even in sanitized HTML.
    <figure onClick={event => event.stopPropagation()}>
      <figcaption>{props.label}</figcaption>
      {props.outputs.length === 0 && <small>None</small>}
      {props.outputs.map((output, index) => (
        <Output key={index} output={output as IOutput} />
      ))}
    </figure>
  );
}

function Output({ output }: { output: IOutput }): React.ReactElement {
  const { rendermime } = useDiff();
  const host = React.useRef<HTMLDivElement>(null);
  // Unlike an ordinary effect's, this clean-up runs while the node is on the page, as Lumino needs.
  React.useLayoutEffect(() => {
    let widget: Widget;
    try {
      widget = render(rendermime, output);
    } catch (error) {
      widget = remark(`This output is malformed: ${messageOf(error)}`);
    }
    Widget.attach(widget, host.current!);
    return () => widget.dispose();
  }, [rendermime, output]);
  return <div className="jp-orca-output" ref={host} />;
}

function render(rendermime: IRenderMimeRegistry, output: IOutput): Widget {
  // On disk, a text may be a list of lines.
  const data = Object.fromEntries(
    Object.entries(OutputModel.getData(output)).map(([type, value]) => [
      type,
      Array.isArray(value) && !type.endsWith('json') ? value.join('') : value
    ])
  );
  const type = rendermime.preferredMimeType(data, 'ensure');
  if (typeof data[SVG] === 'string' && (!type || type === 'text/plain')) {
    // JupyterLab refuses untrusted SVG, but as an image it can neither run nor fetch anything.
    const image = new Image();
    image.src = `data:${SVG},${encodeURIComponent(data[SVG])}`;
    image.alt = 'SVG output';
    return new Widget({ node: image });
  }
  if (!type) {
    return remark(`Not shown, since it could run code: ${Object.keys(data).join(', ')}`);
  }
  const renderer = rendermime.createRenderer(type);
  const metadata = OutputModel.getMetadata(output);
  renderer
    .renderModel(new MimeModel({ data, metadata, trusted: false }))
    .catch((error: unknown) => renderer.node.replaceChildren(messageOf(error)));
  return renderer;
}

function remark(text: string): Widget {
  const widget = new Widget({ tag: 'small' });
  widget.node.textContent = text;
  return widget;
}
