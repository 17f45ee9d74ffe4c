import type { IOutput } from '@jupyterlab/nbformat';
import { type IRenderMimeRegistry, MimeModel, OutputModel } from '@jupyterlab/rendermime';
import { JSONExt } from '@lumino/coreutils';
import { Widget } from '@lumino/widgets';
import * as React from 'react';

import { messageOf } from '../api/engine';
import { Button } from '../ui/button';
import { bytes } from '../ui/wording';
import { useDiff } from './context';

const SVG = 'image/svg+xml';
/** More outputs than this, or one with more text, would hold up the page. They wait for a click. */
const MOST_OUTPUTS = 20;
const MOST_TEXT = 100_000;

/** A lane's outputs are untrusted: HTML is sanitized, and scripts and widgets never run. */
export function Outputs(props: {
  label: string;
  outputs: Record<string, unknown>[];
  /** Gets the element that has the outputs. */
  onComment?: (node: HTMLElement) => void;
}): React.ReactElement {
  const [limit, setLimit] = React.useState(MOST_OUTPUTS);
  const rest = props.outputs.length - limit;
  const shown = React.useRef<HTMLDivElement>(null);
  return (
    <figure>
      <figcaption>
        {props.label}
        {props.onComment && props.outputs.length > 0 && (
          <button
            type="button"
            className="jp-orca-button jp-mod-quiet"
            title="Send the agent its picture, with your note"
            onClick={() => props.onComment?.(shown.current!)}
          >
            Annotate
          </button>
        )}
      </figcaption>
      {props.outputs.length === 0 && <small>None</small>}
      <div ref={shown}>
        {props.outputs.slice(0, limit).map((output, index) => (
          <BoundedOutput key={index} output={output as IOutput} />
        ))}
      </div>
      {rest > 0 && (
        <Button label={`Show more (${rest} left)`} onClick={() => setLimit(limit + MOST_OUTPUTS)} />
      )}
    </figure>
  );
}

/** Markdown, as inert as an output. */
export function Markdown({ source }: { source: string }): React.ReactElement {
  const output = React.useMemo(
    () => ({ output_type: 'display_data', data: { 'text/markdown': source }, metadata: {} }),
    [source]
  );
  return <BoundedOutput output={output} />;
}

function BoundedOutput({ output }: { output: IOutput }): React.ReactElement {
  const [asked, setAsked] = React.useState(false);
  // A refresh brings equal outputs as new objects, and drawing them again would move the page.
  const [drawn, setDrawn] = React.useState(output);
  if (drawn !== output && !JSONExt.deepEqual(drawn, output)) {
    setDrawn(output);
  }
  const size = React.useMemo(
    () => JSON.stringify(drawn, (key, value: unknown) => (isCheap(key) ? 0 : value)).length,
    [drawn]
  );
  return size <= MOST_TEXT || asked ? (
    <Output output={drawn} />
  ) : (
    <Button label={`Show a long output (${bytes(size)})`} onClick={() => setAsked(true)} />
  );
}

/** The browser decodes images beside the page's work, and scripts and widgets are never drawn. */
function isCheap(type: string): boolean {
  return /^(image\/|application\/(vnd\.|javascript))/.test(type);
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
  // JupyterLab runs the command that a clicked element names, even in sanitized HTML.
  return <div className="jp-orca-output" ref={host} onClick={event => event.stopPropagation()} />;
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
    return remark(
      `Not shown, since it could run or fetch something: ${Object.keys(data).join(', ')}`
    );
  }
  const renderer = rendermime.createRenderer(type);
  const metadata = OutputModel.getMetadata(output);
  renderer
    .renderModel(new MimeModel({ data, metadata, trusted: false }))
    .then(() =>
      renderer.node
        .querySelectorAll<HTMLImageElement>('img:not([alt])')
        .forEach(image => (image.alt = 'Image output'))
    )
    .catch((error: unknown) => renderer.node.replaceChildren(messageOf(error)));
  return renderer;
}

function remark(text: string): Widget {
  const widget = new Widget({ tag: 'small' });
  widget.node.textContent = text;
  return widget;
}
