// The page's state, and what each control does to it.

const FRAME = 90; // milliseconds between pictures, at the least
const engine = new Engine();
const state = { file: null, rows: 0, model: null, chosen: 0, view: null, epochs: 0, playing: false, worked: null, standard: null };
let queue = Promise.resolve();

// Changes and training take turns, so that no answer is drawn for settings that have gone.
const inTurn = (work) => (...values) => (queue = queue.then(() => attempt(work)(...values)));

function setPlaying(playing) {
  state.playing = playing;
  $("play").textContent = playing ? "Pause" : "Play";
}

function draw() {
  const { runs } = state.view;
  const run = runs[state.chosen];
  $("epoch").value = run.epochs.toLocaleString("en");
  $("score").textContent = runScore(run);
  drawRace(runs, state.chosen, choose);
  drawLosses(runs, contenders());
  if (run.error) return showError(run.error);
  drawNetwork($("network"), run.network, run.layers.map((layer) => layer.activation), state.worked?.steps[state.worked.at].layer);
  drawSurface($("surface"), run.surface);
  drawKey(run.surface, state.model.labels);
  drawHealth(run);
  [$("x").value, $("y").value] = [run.surface.x.name, run.surface.y.name];
  $("fit").hidden = state.model.task !== "regression";
  if (!$("fit").hidden) drawFit(run.surface);
  $("kept").textContent = run.validated && run.epochs > 0 ? `Downloads have the weights of epoch ${run.kept_epoch}, the best so far on the held-out rows. The command repeats the run.` : "The command repeats the run.";
  drawCommand($("command"), run.command);
}

async function look() {
  if (!state.model) return;
  state.view = await engine.ask("view", { run: state.chosen, x: settings.x, y: settings.y });
  draw();
}

function forgetWorked() {
  if (state.worked) add(emptied($("worked")), "p", "Press Start to follow the row through the network as it is now.", { className: "note" });
  state.worked = null;
  $("later").textContent = "Start";
}

function forgetStandard() {
  state.standard?.stop();
  state.standard = null;
  $("result").hidden = $("progress").hidden = true;
  $("standard").textContent = "Train the standard recipe";
}

const choose = inTurn(async (run) => {
  state.chosen = run;
  forgetWorked();
  showError("");
  await look();
});

async function restart() {
  Object.assign(state, { model: null, chosen: 0, epochs: 0 });
  forgetWorked();
  showError("");
  writeAddress();
  drawControls(on);
  state.model = await engine.ask("start", { runs: runOptions(state.rows) });
  for (const name of ["x", "y"]) fillSelect($(name), state.model.features, settings[name]);
  emptied($("warnings"));
  state.model.warnings.slice(0, 5).forEach((warning) => add($("warnings"), "li", warning));
  await look();
}

// `adopt` changes the settings, once the file has been read.
async function openFile(file, adopt) {
  const { rows, columns } = await engine.ask("open", { file });
  Object.assign(state, { file, rows });
  setPlaying(false);
  forgetStandard();
  adopt();
  const names = columns.filter((column) => column.kind !== "ignored").map((column) => column.name);
  if (!names.includes(settings.target)) settings.target = names.at(-1) ?? "";
  fillSelect($("target"), names, settings.target);
  $("about").textContent = `${file.name}: ${rows.toLocaleString("en")} rows, ${columns.length} columns`;
  await restart();
}

const openExample = (name, adopt) => openFile(new File([data.examples[name]], `${name}.csv`), adopt);

// False if there is nothing left to train.
async function train(until, milliseconds) {
  const { epochs, ended } = state.model ? await engine.ask("train", { until, milliseconds }) : { ended: true };
  state.epochs = epochs ?? state.epochs;
  forgetWorked();
  return !ended;
}

// Drawing gets at most a sixteenth of the time, so the larger a table, the fewer its pictures.
let drawing = 0;
let timer = 0;
const frame = inTurn(async () => {
  if (!state.playing) return;
  const [start, pace] = [performance.now(), Number(settings.pace)];
  const epochs = pace > 0 ? Math.ceil((pace * FRAME) / 1000) : Infinity;
  if (!(await train(state.epochs + epochs, Math.max(FRAME, 15 * drawing)))) setPlaying(false);
  const trained = performance.now();
  await look();
  drawing = performance.now() - trained;
  timer = setTimeout(frame, pace > 0 ? start + (1000 * epochs) / pace - performance.now() : 0);
});


function play() {
  setPlaying(true);
  clearTimeout(timer);
  timer = setTimeout(frame);
}

const on = {
  change: inTurn(async (changes) => {
    if ("target" in changes) forgetStandard();
    Object.assign(settings, changes);
    await restart();
  }),
  look: inTurn(async (changes) => {
    Object.assign(settings, changes);
    writeAddress();
    await look();
  }),
  preset: inTurn(async (preset, plays) => {
    await openExample(preset.example ?? USUAL.example, () => replaceSettings({ pace: settings.pace, ...preset }));
    if (plays) play();
  }),
  file: inTurn((file) => openFile(file, () => Object.assign(settings, { example: "" }))),
};

const walk = (by) =>
  inTurn(async () => {
    setPlaying(false);
    const row = Math.max(Math.round($("row").value), 1) - 1;
    const at = state.worked ? state.worked.at + by : 0;
    const { steps } = state.worked?.row === row ? state.worked : await engine.ask("backward", { run: state.chosen, row });
    state.worked = { row, steps, at: (at + steps.length) % steps.length };
    $("later").textContent = "Next";
    showError("");
    drawWorked(steps, state.worked.at);
    draw();
  });

// It has a worker of its own, so the playground goes on meanwhile, and it can be stopped.
async function trainStandard() {
  const wasRunning = !$("progress").hidden;
  forgetStandard();
  if (wasRunning) return;
  const own = (state.standard = new Engine((share) => ($("progress").value = share)));
  $("progress").removeAttribute("value");
  [$("progress").hidden, $("standard").textContent] = [false, "Stop"];
  try {
    await own.ask("open", { file: state.file });
    const result = await own.ask("standard", { options: { target: settings.target, seed: Number(settings.seed) }, x: $("x").value, y: $("y").value });
    $("result").hidden = false;
    $("standard-score").textContent = scoreText(result.validation ?? result.training, result.validation ? "held-out" : "training");
    drawCommand($("standard-command"), result.command);
    drawSurface($("standard-surface"), result.surface);
  } finally {
    [$("progress").hidden, $("standard").textContent] = [true, "Train the standard recipe"];
  }
}

$("play").onclick = () => (state.playing ? setPlaying(false) : play());
$("reset").onclick = inTurn(async () => {
  setPlaying(false);
  await restart();
});
$("step").onclick = inTurn(async () => {
  setPlaying(false);
  await train(state.epochs + 1, Infinity);
  await look();
});
[$("earlier").onclick, $("later").onclick, $("row").onchange] = [-1, 1, 0].map(walk);
$("standard").onclick = attempt(trainStandard);
addDownloads($("downloads"), (name) => engine.download(name, { standard: false, run: state.chosen }));
addDownloads($("standard-downloads"), (name) => state.standard.download(name, { standard: true }));
connectControls(on);

onresize = matchMedia("(prefers-color-scheme: dark)").onchange = () => state.model && state.view && draw();
onhashchange = inTurn(async () => {
  readAddress();
  await openExample(settings.example, () => {});
});
onhashchange();
