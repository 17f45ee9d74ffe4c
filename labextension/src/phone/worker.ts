// The phone page's service worker. It shows pushes, and neither caches nor changes any request.

// TypeScript's types for workers can't be loaded beside those for pages.
interface IWorkerEvent {
  data: { json(): { title: string; body: string; tag: string; view: string } };
  notification: Notification;
  waitUntil(work: Promise<unknown>): void;
}

interface IWorker {
  registration: ServiceWorkerRegistration;
  clients: { openWindow(address: string): Promise<unknown> };
  addEventListener(type: string, listener: (event: IWorkerEvent) => void): void;
}

const worker = self as unknown as IWorker;

worker.addEventListener('push', event => {
  const { title, body, tag, view } = event.data.json();
  // It takes the place of older news of the same thing, and still makes its sound.
  const options = { body, tag, renotify: true, icon: 'icon.png', data: view };
  event.waitUntil(worker.registration.showNotification(title, options));
});

worker.addEventListener('notificationclick', event => {
  event.notification.close();
  const address = `${worker.registration.scope}#${String(event.notification.data)}`;
  event.waitUntil(worker.clients.openWindow(address));
});
