// The prediction over the plane, and the charts.

// Gives a canvas the screen's resolution, and a pen that works in the page's pixels.
function penFor(canvas, width, height) {
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
const CHANNELS = COLOURS.map(channels);

// A square image, from each cell's [index of its colour, strength from 0 to 1].
function imageOf(cells) {
  const side = Math.sqrt(cells.length);
  const pixels = new ImageData(side, side);
  cells.forEach(([index, strength], cell) => pixels.data.set([...CHANNELS[index % CHANNELS.length], 255 * strength], 4 * cell));
  const image = new OffscreenCanvas(side, side);
  image.getContext("2d").putImageData(pixels, 0, 0);
  return image;
}

const signed = (value) => [value > 0 ? 0 : 1, Math.min(Math.abs(value), 1)];

// Of two classes the positive one is blue, as is the output that stands for it.
const classColour = (label, classes) => (classes === 2 ? 1 - label : label);

function drawSurface(canvas, { classes, values, confidence, rows }) {
  const side = canvas.clientWidth || 200;
  const pen = penFor(canvas, side, side);
  const actuals = rows.map((row) => row[2]).sort((a, b) => a - b);
  const [low, middle, high] = [0.03, 0.5, 0.97].map((share) => actuals[Math.floor(share * actuals.length)]);
  const shade = (value) => signed((value - middle) / ((value > middle ? high - middle : middle - low) || 1));
  pen.globalAlpha = 0.55;
  pen.drawImage(imageOf(values.map((value, i) => (classes ? [classColour(value, classes), confidence[i] / 100] : shade(value)))), 0, 0, side, side);
  pen.strokeStyle = pen.fillStyle = themed("--card");
  const paper = pen.fillStyle;
  for (const [x, y, actual] of rows.filter((row) => row[0] != null && row[1] != null)) {
    const [index, strength] = classes ? [classColour(actual, classes), 1] : shade(actual);
    pen.beginPath();
    pen.arc(x * side, (1 - y) * side, side / 115, 0, 2 * Math.PI);
    for (const [fillStyle, globalAlpha] of [[paper, 1], [colour(index), 0.2 + 0.8 * strength]]) Object.assign(pen, { fillStyle, globalAlpha }).fill();
    Object.assign(pen, { globalAlpha: 0.9, lineWidth: 0.8 }).stroke();
  }
}

Object.assign(Chart.defaults, { animation: false, maintainAspectRatio: false, color: "#858d98", borderColor: "#858d9826" });
Chart.defaults.font.family = "system-ui, sans-serif";

function chartOn(canvas, xTitle, yTitle, y = {}) {
  const axis = (text, more) => ({ title: { display: true, text }, ticks: { maxTicksLimit: 6, callback: figure }, ...more });
  const legend = { labels: { boxWidth: 14, boxHeight: 2, filter: (item) => item.text } };
  return new Chart(canvas, { type: "scatter", options: { events: [], scales: { x: axis(xTitle), y: axis(yTitle, y) }, plugins: { legend } } });
}

const lossChart = chartOn($("loss"), "epoch", "loss", { beginAtZero: true });
const fitChart = chartOn($("pairs"), "actual", "predicted");
const curve = (label, points, index, more) => ({ label, data: points, showLine: true, pointRadius: 0, borderWidth: 2, borderColor: colour(index), backgroundColor: colour(index), ...more });

// One network's two curves, or in a race each one's curve on the held-out rows.
function drawLosses(runs, names) {
  const points = (run, key) => (run.history ?? []).map((epoch) => ({ x: epoch.epoch, y: epoch[key] ?? epoch.loss }));
  lossChart.data.datasets =
    runs.length > 1
      ? runs.map((run, r) => curve(names[r], points(run, "validation_loss"), r))
      : [curve("training rows", points(runs[0], "loss"), 0), ...(runs[0].validated ? [curve("held-out rows", points(runs[0], "validation_loss"), 1)] : [])];
  // One wild epoch must not flatten all the others.
  const losses = lossChart.data.datasets.map(({ data }) => data.map((point) => point.y));
  const ceiling = 2 * Math.max(...losses.map((own) => own[0] ?? 0));
  lossChart.options.scales.y.max = Math.max(...losses.flat()) > ceiling ? Number(ceiling.toPrecision(1)) : undefined;
  lossChart.options.scales.x.min = 0;
  lossChart.update();
}

function drawFit({ rows }) {
  const actuals = rows.map((row) => row[2]);
  const ends = [Math.min(...actuals), Math.max(...actuals)].map((value) => ({ x: value, y: value }));
  const dots = { label: "", data: rows.map(([, , x, y]) => ({ x, y })), pointRadius: 2, borderWidth: 0, backgroundColor: `${colour(0)}90` };
  fitChart.data.datasets = [dots, curve("", ends, 7, { borderWidth: 1, borderDash: [4, 4] })];
  fitChart.update();
}
