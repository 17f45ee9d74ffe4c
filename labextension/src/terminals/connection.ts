import type { ServerConnection, Terminal } from '@jupyterlab/services';
import { Signal } from '@lumino/signaling';

import type { Engine } from '../api/engine';
import { PersistentSocket } from '../api/socket';

/** Abandon any half-received escape sequence, then clear the screen, scrollback and modes. */
const FULL_RESET = '\x18\x1bc';
const HIDE_CURSOR = '\x1b[?25l';

/** Feeds JupyterLab's terminal widget from one of our terminals. It outlasts a server restart. */
export class TerminalConnection implements Terminal.ITerminalConnection {
  readonly messageReceived = new Signal<this, Terminal.IMessage>(this);
  readonly connectionStatusChanged = new Signal<this, Terminal.ConnectionStatus>(this);
  readonly disposed = new Signal<this, void>(this);
  connectionStatus: Terminal.ConnectionStatus = 'connecting';
  isDisposed = false;

  private socket?: PersistentSocket;
  private decoder = new TextDecoder();
  private size: unknown[] = [];

  constructor(
    private readonly engine: Engine,
    readonly name: string
  ) {}

  get model(): Terminal.IModel {
    return { name: this.name };
  }

  get serverSettings(): ServerConnection.ISettings {
    return this.engine.settings;
  }

  send({ type, content = [] }: Terminal.IMessage): void {
    if (type === 'set_size') {
      this.size = content.slice(0, 2);
      // The widget reports a size once it is on screen. Dialling only then draws the replay at the
      // right width, and keeps a hidden tab from resizing the program.
      this.socket ??= this.dial();
      this.sendSize();
    } else if (type === 'stdin') {
      this.socket?.send(['stdin', ...content]);
    }
  }

  reconnect(): Promise<void> {
    this.socket?.close();
    this.socket = this.dial();
    return Promise.resolve();
  }

  async shutdown(): Promise<void> {
    await this.engine.call('terminal.close', { terminal: this.name });
  }

  dispose(): void {
    if (!this.isDisposed) {
      this.isDisposed = true;
      this.socket?.close();
      this.disposed.emit();
      Signal.clearData(this);
    }
  }

  private dial(): PersistentSocket {
    return new PersistentSocket(this.serverSettings, `terminals/${encodeURIComponent(this.name)}`, {
      opened: () => {
        this.sendSize();
        this.setStatus('connected');
      },
      received: data => this.receive(data),
      lost: () => this.setStatus('connecting')
    });
  }

  private receive(data: string | ArrayBuffer): void {
    if (typeof data !== 'string') {
      this.print(this.decoder.decode(data, { stream: true }));
      return;
    }
    const [type] = JSON.parse(data) as [string];
    if (type === 'reset') {
      this.decoder = new TextDecoder();
      this.print(FULL_RESET);
    } else if (type === 'exit') {
      this.print(HIDE_CURSOR);
      this.socket?.close();
      this.setStatus('disconnected');
    }
  }

  private sendSize(): void {
    this.socket?.send(['set_size', ...this.size]);
  }

  private print(text: string): void {
    this.messageReceived.emit({ type: 'stdout', content: [text] });
  }

  private setStatus(status: Terminal.ConnectionStatus): void {
    this.connectionStatus = status;
    this.connectionStatusChanged.emit(status);
  }
}
