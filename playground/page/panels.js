// The parts of the page that show the engine's answers as text.

function scoreText({ accuracy, r2, rmse }, rows) {
  if (accuracy != null) return `Right on ${percent(accuracy)} of the ${rows} rows`;
  return r2 == null ? `An error of ${figure(rmse)} on the ${rows} rows` : `R² of ${r2.toFixed(3)} on the ${rows} rows`;
}

const runScore = (run) => (run.error ? "Diverged" : scoreText(run.scores, run.validated ? "held-out" : "training"));

function drawHealth({ layers, findings, epochs }) {
  const table = emptied($("health"));
  const header = add(table, "tr");
  ["", "activation", "gradient reaching it", "", "dead", "saturated"].forEach((title) => add(header, "th", title, { scope: "col" }));
  layers.forEach(({ activation, gradient, dead, saturated }, l) => {
    const row = add(table, "tr");
    add(row, "th", l + 1 === layers.length ? "output" : `layer ${l + 1}`, { scope: "row" });
    add(row, "td", activation);
    // The bar is on a log scale, from 1e-9 to 1.
    add(add(row, "td", "", { className: "bar" }), "div").style.width = percent(Math.min(Math.max(1 + Math.log10(gradient) / 9, 0.005), 1));
    add(row, "td", gradient?.toExponential(1) ?? "");
    [dead, saturated].forEach((share) => add(row, "td", percent(share), { className: share >= 0.5 ? "bad" : "" }));
  });
  const box = emptied($("findings"));
  for (const { kind, message, remedy } of epochs > 0 ? findings : []) {
    const finding = add(box, "p", `${message} `, { className: "finding" });
    finding.dataset.kind = kind;
    add(finding, "span", remedy, { className: "note" });
  }
  if (!box.children.length) add(box, "p", epochs > 0 ? "No faults found." : "Press Play to train.", { className: "note" });
}

function drawKey({ x, y, classes }, labels) {
  const end = (axis, value) => (axis.kind === "date" ? new Date(1000 * value).toISOString().slice(0, 10) : figure(value));
  const range = (axis) => (axis.kind === "category" ? axis.categories.join(", ") || "categories" : `${end(axis, axis.low)} to ${end(axis, axis.high)}`);
  $("ranges").textContent = `Across: ${range(x)}. Up: ${range(y)}.`;
  const legend = emptied($("legend"));
  (classes ? labels.slice(0, COLOURS.length) : ["higher", "lower"]).forEach((label, index) => {
    const entry = add(legend, "span");
    add(entry, "i").style.background = colour(classColour(index, classes));
    entry.append(shortened(label, 40));
  });
}

function drawRace(runs, chosen, choose) {
  $("race").hidden = runs.length < 2;
  const box = $("runs");
  while (box.children.length > runs.length) box.lastChild.remove();
  runs.forEach((run, r) => {
    if (!box.children[r]) {
      const button = addButton(box, "", () => choose(r));
      add(button, "strong").style.color = colour(r);
      add(button, "canvas", "", { className: "square" });
      add(button, "span", "", { className: "note" });
    }
    const [name, canvas, score] = box.children[r].children;
    box.children[r].ariaPressed = r === chosen;
    [name.textContent, score.textContent] = [contenders()[r] ?? "", runScore(run)];
    if (run.surface && runs.length > 1) drawSurface(canvas, run.surface);
  });
}

function drawWorked(steps, at) {
  const box = emptied($("worked"));
  add(box, "h3", `${at + 1} of ${steps.length}. ${steps[at].title}`);
  add(box, "p", steps[at].rule, { className: "note" });
  const lines = add(box, "pre");
  steps[at].lines.forEach((line) => add(lines, "div", line));
}

// A line breaks between flags, and not within one. Text that has not changed keeps its selection.
function drawCommand(box, command) {
  if (box.textContent === command) return;
  emptied(box);
  command.split(/ (?=--)/).forEach((flag, i) => add(box, "span", flag).before(i > 0 ? " " : ""));
}

function addDownloads(box, download) {
  for (const [title, name] of [["Model", "model.saltus"], ["ONNX", "model.onnx"], ["C header", "model.h"], ["Predictions", "predictions.csv"]]) {
    addButton(box, title, attempt(() => download(name)));
  }
}
