// Lays out whichever parts the data has.
function drawFindings(findings) {
  for (const finding of findings) {
    const box = add(main, "section", "", `card finding ${finding.serious ? "serious" : ""}`);
    add(box, "h3", finding.message);
    add(box, "p", finding.remedy, "note");
  }
}

function drawWarnings(warnings) {
  const box = add(main, "section", "", "card finding");
  add(box, "h3", "About the data");
  const list = add(box, "ul");
  warnings.forEach((text) => add(list, "li", text[0].toUpperCase() + text.slice(1)));
}

function drawHistory(history) {
  const cards = section("Training");
  const curve = (label, key, index) => line(label, history.map((epoch) => ({ x: epoch.epoch, y: epoch[key] })), index);
  const curves = [curve("training", "loss", 0)];
  if (history[0].validation_loss != null) curves.push(curve("validation", "validation_loss", 1));
  const kept = history.find((epoch) => epoch.epoch === data.kept_epoch);
  if (kept) curves.push(line(`kept: epoch ${kept.epoch}`, [{ x: kept.epoch, y: kept.validation_loss ?? kept.loss }], 2, { pointRadius: 6, order: -1 }));
  chart(card(cards, "Learning curve", "The dot marks the weights that the model has."), curves, { x: axis("epoch"), y: axis("loss") });
  drawGradients(cards, "Gradient by layer", history);
}

// The mean over the seeds, in a band from the lowest to the highest, while all of them run.
function band(result, index) {
  const epochs = Math.min(...result.histories.map((history) => history.length));
  const across = (summarise) =>
    Array.from({ length: epochs }, (_, e) => ({ x: e + 1, y: summarise(result.histories.map((history) => history[e].validation_loss ?? history[e].loss)) }));
  return [
    line(result.activation, across(mean), index),
    line("", across((losses) => Math.min(...losses)), index, { borderWidth: 0 }),
    line("", across((losses) => Math.max(...losses)), index, { borderWidth: 0, fill: "-1", backgroundColor: faded(colour(index), 0.13) }),
  ];
}

function drawComparison(all) {
  const cards = add(main, "div", "", "cards");
  const results = all.filter((result) => result.loss != null);
  const header = ["activation", "", "loss", "spread", data.task === "regression" ? "r2" : "accuracy", "rate", "epochs", "seconds", "dead", "saturated", "gradient"];
  const rows = all.map((one, rank) =>
    one.loss == null
      ? [one.activation, "diverged"]
      : [one.activation, rank === 0 ? "best" : one.ties_with_best ? "tie" : "", figure(one.loss), one.spread.toPrecision(2), figure(one.score), figure(one.learning_rate),
         Math.round(one.epochs), one.seconds.toFixed(2), percent(one.dead), percent(one.saturated), one.gradient.toExponential(1)],
  );
  table(card(cards, "Ranking", `Means of ${data.seeds} seeds, on ${data.rows} of the table's ${data.table_rows} rows.`, "wide"), header, rows);
  chart(card(cards, "Learning curves", "Each band spans the seeds.", "wide"), results.flatMap(band), { x: axis("epoch"), y: logAxis("loss") });
  const units = section("The first layer after training");
  results.forEach((result, index) => drawUnits(units, result.activation, result.layers[0], index));
  const gradients = section("Gradient by layer and epoch");
  results.forEach((result) => drawGradients(gradients, result.activation, result.histories[0]));
}

function drawActivations(activations) {
  const cards = add(main, "div", "", "cards");
  for (const one of activations) {
    const box = card(cards, one.activation, one.use);
    const curves = [line("value", points(one.points, one.values), 0), line("slope", points(one.points, one.slopes), 1)];
    chart(box, curves, { x: axis(""), y: axis("") });
    add(box, "p", `f(x) = ${one.formula}`);
    add(box, "p", `f′(x) = ${one.derivative}. Range: ${one.range}. ${one.flat}`, "note");
  }
}

document.title = data.title;
add(main, "h1", data.title);
add(main, "p", [data.file, data.date].filter(Boolean).join(" · "), "note");
add(main, "p", data.conclusion, "conclusion");
if (data.findings) drawFindings(data.findings);
if (data.warnings?.length) drawWarnings(data.warnings);
if (data.results) drawComparison(data.results);
if (data.activations) drawActivations(data.activations);
if (data.winners) {
  const note = "Each winner has a network for each fold. The loss is on the held-out rows.";
  table(card(section("Search"), "The settings that won", note, "wide"), data.winners[0], data.winners.slice(1));
}
if (data.scores) drawScores(data.scores);
if (data.importance?.length || data.effects?.length) {
  const cards = section("What drives the prediction");
  if (data.importance.length) drawImportance(cards, data.importance);
  if (data.surface) drawSurface(cards, data.surface);
  const means = data.effects.flatMap((effect) => effect.means.flat());
  const range = { suggestedMin: Math.min(...means), suggestedMax: Math.max(...means) };
  data.effects.forEach((effect) => drawEffect(cards, effect, range));
}
if (data.history) drawHistory(data.history);
if (data.layers) drawLayers(data.layers);
document.querySelectorAll(".cards").forEach(fillRows);
