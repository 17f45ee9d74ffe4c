import { URLExt } from '@jupyterlab/coreutils';
import type { ServerConnection } from '@jupyterlab/services';

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;

export interface ISocketListener {
  opened?(): void;
  received(data: string | ArrayBuffer): void;
  lost(): void;
}

/** A WebSocket to one of our routes that dials again, with back-off, until it is closed. */
export class PersistentSocket {
  private socket: WebSocket;
  private retryMs = FIRST_RETRY_MS;
  private timer?: number;

  constructor(
    private readonly settings: ServerConnection.ISettings,
    private readonly route: string,
    private readonly listener: ISocketListener
  ) {
    this.socket = this.dial();
  }

  /** Drops the message while disconnected: keys typed blind must not arrive minutes later. */
  send(message: unknown): void {
    if (this.socket.readyState === WebSocket.OPEN) {
      this.socket.send(JSON.stringify(message));
    }
  }

  /** After a device has slept, a socket may look open and hear nothing. */
  redial(): void {
    this.close();
    this.socket = this.dial();
  }

  close(): void {
    window.clearTimeout(this.timer);
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
  }

  private dial(): WebSocket {
    const { wsUrl, token, appendToken } = this.settings;
    const query = appendToken && token ? URLExt.objectToQueryString({ token }) : '';
    const socket = new this.settings.WebSocket(URLExt.join(wsUrl, 'orca', this.route) + query);
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => this.listener.opened?.();
    socket.onmessage = (event: MessageEvent<string | ArrayBuffer>) => {
      this.retryMs = FIRST_RETRY_MS;
      this.listener.received(event.data);
    };
    socket.onclose = () => {
      this.timer = window.setTimeout(() => (this.socket = this.dial()), this.retryMs);
      this.retryMs = Math.min(this.retryMs * 2, LONGEST_RETRY_MS);
      this.listener.lost();
    };
    return socket;
  }
}
