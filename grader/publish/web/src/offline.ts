// The service worker. Each version of the site has a cache, named after its folder of assets.
declare const SITE: { assets: string; files: string[] };

// TypeScript cannot load its types for a service worker beside those for a page.
interface WorkerEvent {
  request: Request;
  data: string;
  source: { postMessage(message: string): void };
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}
declare const self: {
  registration: { scope: string };
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener(type: string, listener: (event: WorkerEvent) => void): void;
};

const HOME = self.registration.scope;
const PREFIX = `lmkata ${HOME} `;
const WHOLE = `${HOME}whole`; // an entry that marks a cache as holding every file
const ASSETS = /assets-[0-9a-f]+(?=\/)/;
const PATIENCE = 4000; // milliseconds, before the kept page is used in place of the network's

const ours = async () => (await caches.keys()).filter((name) => name.startsWith(PREFIX));

async function keep(assets: string, url: string, response: Response) {
  if (response.ok) await (await caches.open(PREFIX + assets)).put(url, response);
}

/** The page is kept with the assets that it names, which may be newer than this worker. */
async function keepPage(response: Response) {
  const html = await response.text();
  const assets = ASSETS.exec(html)?.[0];
  const headers = { "Content-Type": "text/html" };
  if (assets) await keep(assets, HOME, new Response(html, { headers }));
}

/** That of a version which is whole, or else the newest. */
async function keptPage() {
  let page: Response | undefined;
  for (const cacheName of await ours()) {
    page = (await caches.match(HOME, { cacheName })) ?? page;
    if (await caches.match(WHOLE, { cacheName })) break;
  }
  return page;
}

async function page(event: WorkerEvent): Promise<Response> {
  const kept = await keptPage().catch(() => undefined);
  const fresh = fetch(event.request, { cache: "no-cache" }).then((response) => {
    if (response.ok) event.waitUntil(keepPage(response.clone()));
    return response.ok ? response : (kept ?? response);
  });
  if (!kept) return fresh;
  const late = new Promise<Response>((resolve) => setTimeout(resolve, PATIENCE, kept));
  return Promise.race([fresh.catch(() => kept), late]);
}

async function asset(event: WorkerEvent, assets: string): Promise<Response> {
  const { url } = event.request;
  const kept = await caches.match(url, { cacheName: PREFIX + assets }).catch(() => undefined);
  if (kept) return kept;
  const response = await fetch(event.request);
  event.waitUntil(keep(assets, url, response.clone()));
  return response;
}

/** Rejects if any file is left out. Older versions go only after that. */
async function fill() {
  const cache = await caches.open(PREFIX + SITE.assets);
  for (const url of SITE.files.map((file) => `${HOME}${SITE.assets}/${file}`)) {
    if (!(await cache.match(url))) await cache.add(url);
  }
  if (!(await cache.match(HOME))) await keepPage(await fetch(HOME, { cache: "no-cache" }));
  if (!(await cache.match(HOME))) throw new Error("The site has changed again.");
  await cache.put(WHOLE, new Response());
  for (const name of await ours()) if (name !== PREFIX + SITE.assets) await caches.delete(name);
}

self.addEventListener("install", (event) => event.waitUntil(self.skipWaiting()));
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));

self.addEventListener("fetch", (event) => {
  const [url = ""] = event.request.url.split(/[?#]/);
  const assets = ASSETS.exec(url.slice(HOME.length))?.[0];
  if (url === HOME || url === `${HOME}index.html`) event.respondWith(page(event));
  else if (assets && url.startsWith(HOME + assets)) event.respondWith(asset(event, assets));
});

// A page sends the address of its assets, and is answered once they are all kept.
let filling: Promise<void> | undefined;
self.addEventListener("message", (event) => {
  if (event.data !== `${HOME}${SITE.assets}/`) return;
  filling ??= fill().finally(() => {
    filling = undefined;
  });
  event.waitUntil(filling.then(() => event.source.postMessage("whole")));
});

export {};
