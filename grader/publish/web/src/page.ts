import { Python } from "./python";

Object.assign(window, { python: new Python(() => {}) });
