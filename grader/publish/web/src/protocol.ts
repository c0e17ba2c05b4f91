// What the page and Python say to each other.
// The other side is in grader/learner: browser.py has the request, and replies.py the reply.

/** Every file of the workspace that is not an untouched stub, by its path there. */
export type Files = Record<string, string>;

export interface Request {
  action: "check" | "hint" | "compare" | "console" | "demo" | "pack" | "unpack";
  files: Files;
  lesson?: string;
  exercise?: string;
  /** What was typed, a zip in base 64, "solution" for compare, or "reference" for a demo. */
  text?: string;
  ended?: Record<string, Why>;
  has_overflowed?: boolean;
}

/** Why Python had to be started again. */
export type Why = "slow" | "crash" | "stack";

export interface Paragraph {
  text: string;
  colour: "green" | "red" | "yellow" | "cyan" | null;
  bold: boolean;
  /** Prose may be wrapped. Anything else is code, whose columns matter. */
  is_prose: boolean;
}

/** A part of a line. Its columns do not count the indent, and two zeros mean the whole line. */
export interface Mark {
  file: string;
  line: number;
  start: number;
  end: number;
}

export type Status = "passed" | "wrong" | "todo" | "missing" | "error" | "timeout" | "ungraded";

export interface Verdict {
  name: string;
  status: Status;
  words: string;
  findings: Paragraph[];
  mark: Mark | null;
}

export interface Checked {
  score: number;
  max_score: number;
  /** The points that were neither won nor lost. */
  ungraded: number;
  exercises: Verdict[];
  next: string | null;
  notes: Paragraph[];
  after: Paragraph[];
}

export interface Reply {
  checked?: Checked;
  paragraphs?: Paragraph[];
  files?: Files;
  /** A demo's pictures. Python has escaped all text in it. */
  html?: string;
  zip?: string;
  error?: string;
}

export type FromWorker =
  | { kind: "ready" }
  | { kind: "running"; what: string; seconds: number }
  | { kind: "early" | "reply"; json: string }
  | { kind: "failed"; message: string };

/** course.json */
export interface Course {
  has_solutions: boolean;
  lessons: Lesson[];
}

export interface Lesson {
  id: string;
  number: string;
  title: string;
  /** Only a lesson that counts adds to the total. A given one comes solved. */
  role: "counts" | "optional" | "given" | "needed";
  points: number;
  exercises: string[];
  has_demo: boolean;
  /** The lesson before which an optional one is offered. */
  prepares_for: string | null;
}

/** lessons/ID.json */
export interface LessonText {
  html: string;
  stub: string;
}
