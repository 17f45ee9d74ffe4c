import { Notification as Toast } from '@jupyterlab/apputils';

import type { OrcaEvent } from '../api/generated';
import type { IOrca } from '../tokens';
import { type INews, newsOf, stillTrue } from './news';

/** What happens within this time is told at once, and what is over by then is not told. */
const GATHER_MS = 1000;
/** How long a toast stays. News that comes meanwhile joins it. */
const SHOWN_MS = 10_000;
const NAMED = 3;

export const DEFAULTS = { notifications: true, desktopNotifications: true, notifyWhenDone: true };
export type Preferences = typeof DEFAULTS;

interface IAudience {
  preferences(): Preferences;
  /** The agent or the run that the user is looking at. */
  watched(): string | undefined;
}

/** Tells the user once of each agent or run that comes to need them, or finishes. */
export class Notifier {
  private known?: Map<string, string>;
  private readonly needed: Bulletin;
  private readonly finished: Bulletin;

  constructor(
    private readonly orca: IOrca,
    private readonly audience: IAudience
  ) {
    this.needed = new Bulletin(orca, audience, 'warning', 'need you');
    this.finished = new Bulletin(orca, audience, 'success', 'have finished');
    this.learn();
    orca.engine.received.connect((_, event) => this.receive(event));
  }

  /** What is so when the page loads is no news. */
  private learn(): void {
    const { epoch, fleet } = this.orca.engine.view;
    if (epoch > 0) {
      const all = newsOf([...fleet.agents.values()], [...fleet.plans.values()], fleet);
      this.known = new Map(all.map(({ id, occasion }) => [id, occasion]));
    }
  }

  private receive(event: OrcaEvent): void {
    if (event.type !== 'state' && event.type !== 'changed') {
      return;
    }
    if (!this.known) {
      return this.learn();
    }
    for (const news of newsOf(event.agents, event.plans, this.orca.engine.fleet)) {
      if (this.known.get(news.id) !== news.occasion) {
        this.known.set(news.id, news.occasion);
        if (news.kind === 'needed') {
          this.needed.add(news);
        } else if (news.kind === 'finished' && this.audience.preferences().notifyWhenDone) {
          this.finished.add(news);
        }
      }
    }
    this.needed.withdraw();
    this.finished.withdraw();
  }
}

/** What was shown about some agents or runs. */
interface INotice {
  items: INews[];
  time: number;
  toast?: string;
  desktop?: Notification;
}

/** One kind of news. A burst of it is one notification, which goes once it is out of date. */
class Bulletin {
  private pending = new Map<string, INews>();
  private notices: INotice[] = [];
  private timer?: number;

  constructor(
    private readonly orca: IOrca,
    private readonly audience: IAudience,
    private readonly type: 'warning' | 'success',
    private readonly plural: string
  ) {}

  add(news: INews): void {
    this.pending.set(news.id, news);
    this.timer ??= window.setTimeout(() => this.publish(), GATHER_MS);
  }

  withdraw(): void {
    const outdated = this.notices.filter(({ items }) => !items.some(it => this.current(it)));
    this.notices = this.notices.filter(notice => !outdated.includes(notice));
    for (const { toast, desktop } of outdated) {
      desktop?.close();
      if (toast) {
        Toast.dismiss(toast);
      }
    }
  }

  private current(then: INews): INews | undefined {
    return stillTrue(then, this.orca.engine.fleet);
  }

  private publish(): void {
    const watched = this.audience.watched();
    const stillSo = (items: INews[]) => items.flatMap(item => this.current(item) ?? []);
    const news = stillSo([...this.pending.values()]).filter(({ place }) => place !== watched);
    this.pending = new Map();
    this.timer = undefined;
    if (news.length === 0) {
      return;
    }
    let notice = this.notices.at(-1);
    if (!notice || performance.now() - notice.time >= SHOWN_MS) {
      this.notices.push((notice = { items: [], time: 0 }));
    }
    const items = [...stillSo(notice.items), ...news];
    notice.items = [...new Map(items.map(item => [item.id, item])).values()];
    notice.time = performance.now();
    this.show(notice);
  }

  private show(notice: INotice): void {
    const { items } = notice;
    const { commands, engine } = this.orca;
    const { notifications, desktopNotifications } = this.audience.preferences();
    const [first] = items;
    const alone = items.length === 1;
    const names = items.slice(0, NAMED).map(({ name }) => name);
    const who = items.some(({ id }) => !engine.fleet.agents.has(id)) ? 'things' : 'agents';
    const title = alone ? `${first.name} ${first.what}` : `${items.length} ${who} ${this.plural}`;
    const body = alone ? first.detail : names.join(', ') + (items.length > NAMED ? ', …' : '');
    const open = () => void commands.execute(first.command, { id: first.id });

    if (notifications) {
      const message = body ? `${title}\n${body}` : title;
      const options = { autoClose: SHOWN_MS, actions: [{ label: 'Show', callback: open }] };
      if (!(notice.toast && Toast.update({ id: notice.toast, message, ...options }))) {
        notice.toast = Toast.emit(message, this.type, options);
      }
    }
    if (desktopNotifications && desktopPermission() === 'granted' && !document.hasFocus()) {
      // One of the same tag is replaced without a sound, also if another page of ours showed it.
      const tag = notice.desktop?.tag ?? `${first.id} ${first.occasion}`;
      notice.desktop = new Notification(title, { body, tag });
      notice.desktop.onclick = () => {
        window.focus();
        open();
      };
    }
  }
}

/** A browser may have no notifications at all. */
export function desktopPermission(): NotificationPermission {
  return 'Notification' in window ? Notification.permission : 'denied';
}
