// The web worker in which Python runs.
import type { loadPyodide } from "pyodide";
import type { FromWorker } from "./protocol";

const SIGALRM = 14;
const PACKAGES = "/packages";
const at = (name: string) => new URL(name, import.meta.url).href;
const tell = (message: FromWorker) => postMessage(message);

async function download(name: string): Promise<ArrayBuffer> {
  const response = await fetch(at(name));
  if (!response.ok) throw new Error(`${name} could not be loaded (${response.status})`);
  return response.arrayBuffer();
}

/** For what Python finds that it needs in the middle of a request. */
function downloadNow(name: string): Uint8Array | undefined {
  const request = new XMLHttpRequest();
  request.open("GET", at(name), false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {
    return undefined;
  }
  return request.status === 200 ? new Uint8Array(request.response) : undefined;
}

// A static host cannot allow the shared memory through which a page interrupts a worker. But
// Python only reads item 0 of that memory, so an object that looks at the clock will do.
let deadline = Number.POSITIVE_INFINITY;
const clock = {
  get 0() {
    if (performance.now() < deadline) return 0;
    deadline = performance.now() + 1;
    return SIGALRM;
  },
  set 0(_: number) {},
};

function alarm(what: string, seconds: number) {
  deadline = seconds ? performance.now() + 1000 * seconds : Number.POSITIVE_INFINITY;
  tell({ kind: "running", what, seconds });
}

async function start(): Promise<(request: string) => string> {
  const packages = download("python.zip");
  const loader: { loadPyodide: typeof loadPyodide } = await import(at("pyodide/pyodide.mjs"));
  const python = await loader.loadPyodide({ env: { PYTHONPATH: PACKAGES, PYTHONHASHSEED: "0" } });
  python.unpackArchive(await packages, "zip", { extractDir: PACKAGES });
  python.runPython("import importlib; importlib.invalidate_caches()");
  const early = (json: string) => tell({ kind: "early", json });
  const { Session } = python.pyimport("grader.learner.browser");
  const session = Session(PACKAGES, "/home/workspace", alarm, early, downloadNow);
  python.setInterruptBuffer(clock as unknown as Uint8Array);
  return (request) => session.answer(request);
}

const fail = (error: unknown) => tell({ kind: "failed", message: String(error) });
start().then((answer) => {
  self.onmessage = (event: MessageEvent<string>) => {
    try {
      tell({ kind: "reply", json: answer(event.data) });
    } catch (error) {
      fail(error);
    }
  };
  tell({ kind: "ready" });
}, fail);
