// Runs loe under Pyodide, off the page's thread. It knows nothing of the game.

import createPyodideModule from "../pyodide/pyodide.asm.js";
import { loadPyodide } from "../pyodide/pyodide.js";

const beside = (path) => new URL(`../${path}`, import.meta.url).href;

async function fetchPackages() {
  const response = await fetch(beside("packages.zip"));
  if (!response.ok) throw new Error(`packages.zip could not be fetched (${response.status})`);
  return response.arrayBuffer();
}

async function start() {
  postMessage({ step: 1, doing: "Fetching and starting Python…" });
  const [pyodide, packages] = await Promise.all([
    loadPyodide({ indexURL: beside("pyodide/"), createPyodideModule }),
    fetchPackages(),
  ]);
  postMessage({ step: 2, doing: "Unpacking loe…" });
  pyodide.unpackArchive(packages, "zip", { extractDir: pyodide.pyimport("site").getsitepackages()[0] });
  pyodide.pyimport("importlib").invalidate_caches();
  postMessage({ step: 3, doing: "Loading the rules…" });
  return pyodide.pyimport("loe.web.check_page.site").BrowserApi(beside(""));
}

const started = start();

self.onmessage = async ({ data }) => {
  try {
    postMessage({ answer: (await started).answer(data) });
  } catch (error) {
    postMessage({ failure: String(error) });
  }
};
