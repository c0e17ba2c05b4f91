// What was built into this site: the course, and each lesson's text.
import type { Course, Lesson, LessonText } from "./protocol";

export const asset = (name: string) => new URL(name, import.meta.url).href;
export const NOT_LOADED =
  "A part of the course could not be loaded. Go online, and reload the page. Your work is safe.";

async function read<Content>(name: string): Promise<Content> {
  const response = await fetch(asset(name));
  if (!response.ok) throw new Error(`${name}: ${response.status}`);
  return response.json();
}

export const readCourse = () => read<Course>("course.json");
export const readLesson = (lesson: Lesson) => read<LessonText>(`lessons/${lesson.id}.json`);
export const pathOf = (lesson: Lesson) => `exercises/${lesson.id}.py`;
export const linkTo = (lesson: Lesson) => `#/${lesson.id}`;
export const nameOf = ({ number, title }: Lesson) => (number ? `${number}. ${title}` : title);

const DOCSTRING = /^((?:\s*#.*\n)*\s*r?""".*)\n[\s\S]*?"""/;

/** Where a file holds its lesson's text, which is folded away so that the code can be seen. */
export function textIn(file: string) {
  const [whole, title] = DOCSTRING.exec(file) ?? [];
  if (!whole || !title || title.endsWith('"""')) return undefined;
  return { from: title.length, to: whole.length - 3 };
}

/** An optional lesson stands before the one that it prepares for, or else at the end. */
export function inOrder({ lessons }: Course): Lesson[] {
  const place = (lesson: Lesson) => {
    if (lesson.role !== "optional") return lessons.indexOf(lesson);
    const prepared = lessons.findIndex((one) => one.id === lesson.prepares_for);
    return prepared < 0 ? lessons.length : prepared - 0.5;
  };
  return lessons.toSorted((one, other) => place(one) - place(other));
}

export interface Neighbours {
  previous?: Lesson;
  next?: Lesson;
  /** An optional lesson on the way to the next. */
  detour?: Lesson;
}

/** `previous` and `next` are lessons that count. */
export function neighbours(course: Course, lesson: Lesson): Neighbours {
  const lessons = inOrder(course);
  const place = lessons.indexOf(lesson);
  const [before, after] = [lessons.slice(0, place), lessons.slice(place + 1)];
  const counts = (one: Lesson) => one.role === "counts";
  const detour = after[0]?.role === "optional" ? after[0] : undefined;
  return { previous: before.findLast(counts), next: after.find(counts), detour };
}
