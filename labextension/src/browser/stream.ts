import { Clipboard } from '@jupyterlab/apputils';
import { UUID } from '@lumino/coreutils';

import type { Engine } from '../api/engine';
import type { IGesture, IScreen, IScreenState } from '../api/generated';
import { PersistentSocket } from '../api/socket';

/** One browser or display. `worktree` is an id, or the path of a main checkout. */
export interface ITarget extends IScreen {
  worktree: string;
}

export interface IShown {
  state?: IScreenState;
  problem?: string;
}

type Message = ['state', IScreenState] | ['problem', string];

/** Draws a screen's pictures on a canvas, and passes on what the user does. */
export class Stream {
  private readonly socket: PersistentSocket;
  private drawing = Promise.resolve();
  private size?: IGesture;
  private picture?: ImageBitmap;
  private readonly observer = new ResizeObserver(() => this.paint());
  /** Marks the answer to our own request, so that nothing else can reach the clipboard. */
  private copying?: string;

  constructor(
    engine: Engine,
    target: ITarget,
    private readonly canvas: HTMLCanvasElement,
    show: (shown: IShown) => void
  ) {
    this.observer.observe(canvas);
    this.socket = new PersistentSocket(engine.settings, 'viewer', {
      opened: () => {
        this.socket.send(['watch', target]);
        this.socket.send(['input', this.size ? [this.size] : []]);
      },
      lost: () => show({ problem: 'Not connected to the Jupyter server. Reconnecting…' }),
      received: data => {
        if (typeof data !== 'string') {
          this.drawing = this.drawing.then(() => this.draw(data)).catch(console.warn);
          return;
        }
        const [kind, content] = JSON.parse(data) as Message;
        show(kind === 'state' ? { state: content } : { problem: content });
        if (kind === 'state') {
          this.takeCopied(content.copied);
          canvas.parentElement?.style.setProperty('--jp-orca-width', String(content.width));
          canvas.parentElement?.style.setProperty('--jp-orca-height', String(content.height));
        }
      }
    });
  }

  send(gesture: IGesture): void {
    this.socket.send(['input', [gesture]]);
  }

  fit(width: number, height: number): void {
    this.send((this.size = { type: 'size', x: width, y: height, dense: devicePixelRatio > 1.2 }));
  }

  /** Put what is selected on the user's clipboard. */
  copy(): void {
    this.send({ type: 'copy', text: (this.copying = UUID.uuid4()) });
  }

  close(): void {
    this.socket.close();
    this.observer.disconnect();
  }

  private takeCopied(copied: string): void {
    if (this.copying && copied.startsWith(this.copying) && copied !== this.copying) {
      const text = copied.slice(this.copying.length);
      this.copying = undefined;
      if (window.isSecureContext) {
        navigator.clipboard.writeText(text).catch(console.warn);
        // That fires no event, and a terminal would paste the cells that were copied before.
        window.dispatchEvent(new Event('copy'));
      } else {
        Clipboard.copyToSystem(text);
      }
    }
  }

  private async draw(jpeg: ArrayBuffer): Promise<void> {
    try {
      const picture = await createImageBitmap(new Blob([jpeg], { type: 'image/jpeg' }));
      this.picture?.close();
      this.picture = picture;
      this.paint();
    } finally {
      // A page that is out of sight draws no frames, and so is sent no more pictures.
      requestAnimationFrame(() => this.socket.send(['drawn']));
    }
  }

  /** At the size that it is seen in: the browser's own shrinking of a canvas leaves text jagged. */
  private paint(): void {
    const { canvas, picture } = this;
    if (picture) {
      const scale = Math.min(1, (canvas.clientWidth * devicePixelRatio) / picture.width || 1);
      canvas.width = Math.round(picture.width * scale);
      canvas.height = Math.round(picture.height * scale);
      const context = canvas.getContext('2d')!;
      context.imageSmoothingQuality = 'high';
      context.drawImage(picture, 0, 0, canvas.width, canvas.height);
    }
  }
}
