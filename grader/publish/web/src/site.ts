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

/** The lessons that count, before and after this one. */
export function neighbours({ lessons }: Course, lesson: Lesson) {
  const place = lessons.indexOf(lesson);
  const counts = (one: Lesson) => one.role === "counts";
  return {
    previous: lessons.slice(0, place).findLast(counts),
    next: lessons.slice(place + 1).find(counts),
  };
}
