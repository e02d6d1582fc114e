// Runs the engine away from the page, and passes it the page's requests in order.

const ready = loadEngine();
let table = ""; // its path in the engine's file system
let mounts = 0;

function ask(engine, request) {
  const answer = JSON.parse(engine.ccall("saltus_answer", "string", ["string"], [JSON.stringify(request)]));
  if (answer.error) throw new Error(answer.error);
  return answer;
}

const ACTIONS = {
  // The engine reads the file where it lies, so one that is too large is never loaded.
  open(engine, { file }) {
    const { FS } = engine;
    const [folder, name] = [`/table${++mounts}`, file.name.replaceAll("/", "_")];
    FS.mkdir(folder);
    FS.mount(FS.filesystems.WORKERFS, { blobs: [{ name, data: file }] }, folder);
    FS.chdir(folder);
    const answer = ask(engine, { action: "open", path: name === "-" ? "./-" : name, name });
    table = `${folder}/${name}`;
    return answer;
  },

  // Until every run has `until` epochs, or for about `milliseconds`.
  train(engine, { until, milliseconds }) {
    const end = performance.now() + milliseconds;
    let answer;
    do answer = ask(engine, { action: "step" });
    while (!answer.ended && answer.epochs < until && performance.now() < end);
    return answer;
  },

  save(engine, { name, ...request }) {
    const path = `/tmp/${name}`;
    ask(engine, { ...request, path, table });
    const bytes = engine.FS.readFile(path);
    engine.FS.unlink(path);
    return bytes;
  },
};

onmessage = async ({ data: { id, ...request } }) => {
  try {
    postMessage({ id, answer: (ACTIONS[request.action] ?? ask)(await ready, request) });
  } catch (error) {
    postMessage({ id, error: error.message });
  }
};
