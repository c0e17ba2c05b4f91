// localStorage, apart for each site's path. What it does not take is held in memory.
const PREFIX = `lmkata ${new URL(".", location.href).pathname} `;

/** Null stands for a removal. */
const held = new Map<string, string | null>();

/** "elsewhere": another tab may have written. "trouble": `trouble()` may have changed. */
export const changes = new EventTarget();
let isRefused = false;

function attempt<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(localStorage);
  } catch (error) {
    isRefused = !(error instanceof DOMException && error.name === "QuotaExceededError");
    return undefined;
  }
}

function store(key: string, value: string | null): boolean {
  const done = attempt((storage) => {
    if (value === null) storage.removeItem(PREFIX + key);
    else storage.setItem(PREFIX + key, value);
    return true;
  });
  return done ?? false;
}

export function get(key: string): string | null {
  const value = held.has(key) ? held.get(key) : attempt((all) => all.getItem(PREFIX + key));
  return value ?? null;
}

/** Whatever is still held is tried again too, since there may be room now. */
export function set(key: string, value: string | null) {
  held.set(key, value);
  for (const entry of [[key, value] as const, ...held]) {
    if (held.has(entry[0]) && store(entry[0], entry[1])) held.delete(entry[0]);
  }
  changes.dispatchEvent(new Event("trouble"));
}

/** Every value whose key starts so, by the rest of its key. */
export function under(start: string): Record<string, string> {
  const stored = (attempt(Object.keys) ?? []).filter((key) => key.startsWith(PREFIX));
  const found: Record<string, string> = {};
  for (const key of [...stored.map((key) => key.slice(PREFIX.length)), ...held.keys()]) {
    const value = key.startsWith(start) ? get(key) : null;
    if (value !== null) found[key.slice(start.length)] = value;
  }
  return found;
}

export const heldKeys = () => [...held.keys()];

export function trouble(): "refused" | "full" | null {
  if (!held.size) return null;
  return isRefused ? "refused" : "full";
}

/** `onLost` is given a held value that another tab's newer one takes the place of. */
export function followOtherTabs(onLost: (key: string, value: string) => void) {
  const tell = () => changes.dispatchEvent(new Event("elsewhere"));
  addEventListener("storage", (event) => {
    if (event.key !== null && !event.key.startsWith(PREFIX)) return;
    const key = event.key?.slice(PREFIX.length) ?? "";
    const lost = held.get(key);
    held.delete(key);
    if (lost) onLost(key, lost);
    tell();
  });
  // A tab that the browser has put to sleep hears of nothing.
  addEventListener("pageshow", tell);
  document.addEventListener("visibilitychange", tell);
}
