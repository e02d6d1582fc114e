// How good the predictions are.
// Each cell is [x, y, group, count].
function bins(label, cells, backgroundColor) {
  const pointRadius = cells.map((cell) => Math.min(2.5 * Math.sqrt(cell[3]), 10));
  return { label, data: cells.map(([x, y]) => ({ x, y })), pointRadius, backgroundColor, borderWidth: 0 };
}

function drawConfusion(cards, scores) {
  const labels = scores.classes.map((one) => one.label);
  const box = card(cards, "Confusion matrix", "Rows are the actual class, and columns the predicted.", labels.length > 4 ? "wide" : "");
  const cells = table(box, ["", ...labels], scores.confusion.map((row, i) => [labels[i], ...row]));
  scores.confusion.forEach((row, actual) =>
    row.forEach((count, predicted) => {
      const share = count / Math.max(1, scores.classes[actual].rows);
      cells[actual][predicted + 1].style.background = faded(colour(actual === predicted ? 0 : 1), 0.6 * Math.sqrt(share));
    }),
  );
}

function drawThreshold(cards, classes) {
  const box = card(cards, "Threshold", "Predict the class when its probability reaches the threshold.");
  const choice = add(box, "select");
  classes.forEach((one) => add(choice, "option", one.label));
  const slider = Object.assign(add(box, "input"), { type: "range", min: 0, max: 100, value: 100 * data.threshold });
  slider.ariaLabel = "Threshold";
  const names = ["Precision", "Recall", "F1", "False alarms"];
  const cells = table(box, ["", ""], ["Threshold", ...names].map((name) => [name, ""]));
  const unit = { min: 0, max: 1 };
  const marker = line("", [], 1, { pointRadius: 6 });
  const roc = chart(card(cards, "ROC", "The dot is the chosen threshold."), [marker, line("ROC", [], 0), diagonal(0, 1)], {
    x: axis("share of other rows flagged", unit),
    y: axis("recall", unit),
  });
  const calibration = chart(
    card(cards, "Calibration", "On the diagonal, probabilities mean what they say."),
    [line("Calibration", [], 0, { pointRadius: 3 }), diagonal(0, 1)],
    { x: axis("predicted probability", unit), y: axis("actual share", unit) },
  );
  const update = () => {
    const { curves } = classes[choice.selectedIndex];
    const [hits, alarms] = [curves.hits[slider.value], curves.false_alarms[slider.value]];
    const [recall, flagged] = [hits / curves.hits[0], alarms / curves.false_alarms[0]];
    const shares = [hits / (hits + alarms), recall, (2 * hits) / (hits + alarms + curves.hits[0])];
    [(slider.value / 100).toFixed(2), ...shares.map(percent), alarms].forEach((text, i) => (cells[i][1].textContent = text));
    marker.data = [{ x: flagged, y: recall }];
    roc.data.datasets[1].data = curves.roc.map(([x, y]) => ({ x, y }));
    calibration.data.datasets[0].data = curves.calibration.map(([x, y]) => ({ x, y }));
    [roc, calibration].forEach((drawn) => drawn.update());
  };
  slider.oninput = choice.onchange = update;
  update();
}

function drawScores(scores) {
  const cards = section("Predictions");
  const titles = { accuracy: "Accuracy", log_loss: "Log loss", auc: "AUC", rmse: "RMSE", mae: "Mean error", r2: "R²", loss: "Own loss" };
  const names = Object.keys(titles).filter((name) => scores[name] != null);
  const both = names.map((name) => [titles[name], figure(scores[name]), figure(data.baseline[name])]);
  table(card(cards, "Scores", `On ${scores.rows.toLocaleString("en")} rows. The baseline always gives the same answer.`), ["", "model", "baseline"], both);
  if (scores.costs) {
    const { now, least, threshold } = scores.costs;
    table(card(cards, "Costs", "Of all the false alarms and misses."), ["", "threshold", "cost"], [["Now", figure(data.threshold), figure(now)], ["At best", figure(threshold), figure(least)]]);
  }
  if (scores.groups) {
    const more = scores.mean_actual == null ? [] : ["mean_actual", "mean_predicted"];
    const rows = scores.groups.map((one) => [one.group || "(missing)", one.rows, ...[...names, ...more].map((name) => figure(one[name]))]);
    table(card(section("Groups"), "Scores by group", "", "wide"), ["group", "rows", ...names.map((name) => titles[name]), ...more.map((name) => name.replace("_", " "))], rows);
  }
  if (scores.pairs.length) {
    const actual = scores.pairs.map((pair) => pair[0]);
    const dots = bins("rows", scores.pairs, faded(colour(0), 0.5));
    const guide = diagonal(Math.min(...actual), Math.max(...actual));
    chart(card(cards, "Predicted against actual", "A larger dot holds more rows."), [dots, guide], { x: axis("actual"), y: axis("predicted") });
  }
  if (!scores.classes) return;
  const rows = scores.classes.map((one) => [one.label, one.rows, percent(one.precision), percent(one.recall)]);
  table(card(cards, "Classes"), ["class", "rows", "precision", "recall"], rows.slice(0, 50));
  if (scores.confusion && scores.classes.length <= 30) drawConfusion(cards, scores);
  const ranked = scores.classes.filter((one) => one.curves.hits.length);
  if (ranked.length) drawThreshold(cards, ranked);
}

function bars(box, labels, datasets, title) {
  const lines = labels.map(wrapped);
  const scales = { x: axis(title), y: { grid: { display: false }, ticks: { autoSkip: false } } };
  const height = 70 + lines.length * (10 + 14 * Math.max(...lines.map((label) => label.length), 1));
  chart(box, datasets, scales, { type: "bar", labels: lines, options: { indexAxis: "y" }, height });
}

function drawImportance(cards, importance) {
  const top = importance.slice(0, 12);
  const box = card(cards, "Importance", "How much worse the model gets when a column is shuffled.", data.surface ? "" : "wide");
  bars(box, top.map((column) => column.name), [{ label: "skill lost", data: top.map((column) => column.effect), backgroundColor: colour(0) }], "skill lost");
}

// The lines share one `range`, so that a small effect looks small.
function drawEffect(cards, { column, kind, values, categories, outputs, means }, range) {
  const box = card(cards, column, "The mean prediction when every row is given each value.");
  const title = data.task === "regression" ? outputs[0] : outputs.length > 1 ? "probability" : `probability of ${outputs[0]}`;
  if (kind === "category") {
    return bars(box, categories, outputs.map((label, i) => ({ label: shortened(label), data: means[i], backgroundColor: colour(i) })), wrapped(title).join(""));
  }
  const day = (seconds) => new Date(1000 * seconds).toISOString().slice(0, 10);
  const ticks = { maxTicksLimit: kind === "date" ? 4 : 6, includeBounds: false, ...(kind === "date" && { callback: day }) };
  const x = axis("", { min: values[0], max: values.at(-1), ticks });
  chart(box, outputs.map((label, i) => line(shortened(label), points(values, means[i]), i)), { x, y: axis(title.length > 32 ? wrapped(title) : title, range) });
}

function drawSurface(cards, { x, y, values, confidence, rows }) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const shade = (value) => `hsl(${215 - 195 * Math.min(1, Math.max(0, (value - low) / (high - low || 1)))} 70% 55%)`;
  const tile = Object.assign(document.createElement("canvas"), { width: x.length, height: y.length });
  const pen = tile.getContext("2d");
  values.forEach((value, i) => {
    pen.globalAlpha = confidence.length ? 0.5 * confidence[i] ** 2 : 0.5;
    pen.fillStyle = confidence.length ? colour(value) : shade(value);
    pen.fillRect(i % x.length, y.length - 1 - Math.floor(i / x.length), 1, 1);
  });
  const backdrop = { id: "surface", beforeDatasetsDraw: ({ ctx, chartArea: area }) => ctx.drawImage(tile, area.left, area.top, area.width, area.height) };
  const datasets = confidence.length
    ? data.labels.slice(0, 16).map((label, i) => bins(shortened(label), rows.filter((row) => row[2] === i), colour(i)))
    : [bins("rows", rows, colour(7))];
  const span = (name, lines) => axis(shortened(name), { min: lines[0], max: lines.at(-1), ticks: { includeBounds: false, maxTicksLimit: 7 } });
  const scales = { x: span(data.features[0], x), y: span(data.features[1], y) };
  chart(card(cards, "Decision surface", "The shading is the prediction, and a larger dot holds more rows."), datasets, scales, { plugins: [backdrop] });
}
