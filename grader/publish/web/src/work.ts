// The learner's work: their files, the versions that were replaced, and their progress.
import type { Checked, Files, Lesson, Status } from "./protocol";
import * as storage from "./storage";

const FILE = "file ";
const EARLIER = "earlier ";

export interface Earlier {
  key: string;
  path: string;
  time: number;
  text: string;
}

export interface Progress {
  score: number;
  statuses: Record<string, Status>;
}

export const files = (): Files => storage.under(FILE);
export const file = (path: string) => storage.get(FILE + path);

/** Null puts the stub back, so that the lesson follows new versions of the site. */
export const save = (path: string, text: string | null) => storage.set(FILE + path, text);

/** As `save`, but what was there can be brought back. */
export function replace(path: string, text: string | null) {
  const old = file(path);
  if (old && old !== text) setAside(path, old);
  save(path, text);
}

export function setAside(path: string, text: string) {
  const same = earlier().find((one) => one.path === path && one.text === text);
  storage.set(same?.key ?? `${EARLIER}${Date.now()} ${earlier().length} ${path}`, text);
}

/** The newest comes first. */
export function earlier(): Earlier[] {
  const all = Object.entries(storage.under(EARLIER)).map(([key, text]) => {
    const [time, , ...path] = key.split(" ");
    return { key: EARLIER + key, path: path.join(" "), time: Number(time), text };
  });
  return all.sort((one, other) => other.time - one.time);
}

export function progress(lesson: Lesson): Progress {
  try {
    const kept = JSON.parse(storage.get(`progress ${lesson.id}`) ?? "{}");
    return { score: 0, statuses: {}, ...kept };
  } catch {
    return { score: 0, statuses: {} }; // the next check writes it again
  }
}

export function saveProgress(lesson: Lesson, { score, exercises }: Checked) {
  const statuses = Object.fromEntries(exercises.map((one) => [one.name, one.status]));
  storage.set(`progress ${lesson.id}`, JSON.stringify({ score, statuses }));
}

export const isUnsaved = () =>
  storage.heldKeys().some((key) => key.startsWith(FILE) || key.startsWith(EARLIER));

storage.followOtherTabs((key, text) => {
  if (key.startsWith(FILE)) setAside(key.slice(FILE.length), text);
});
