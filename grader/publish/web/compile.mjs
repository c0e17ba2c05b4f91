// node compile.mjs FOLDER: compile its Python with the browser's own, which then starts sooner.
import { loadPyodide } from "pyodide";

const python = await loadPyodide();
python.mountNodeFS("/packages", process.argv[2]);
python.runPython(`
import compileall
assert compileall.compile_dir("/packages", quiet=1, legacy=True)
`);
