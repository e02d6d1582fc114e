// Building blocks. Text from the data only ever becomes text nodes, never markup.
const data = JSON.parse(document.getElementById("data").textContent);
const main = document.querySelector("main");
const COLOURS = ["#3b7ddd", "#e8743b", "#19a979", "#c94f9b", "#945ecf", "#c9a013", "#13a4b4", "#8a8f98"];
const colour = (index) => COLOURS[index % COLOURS.length];
const faded = (hex, opacity) => hex + Math.round(255 * opacity).toString(16).padStart(2, "0");
const figure = (value) => (value == null ? "–" : String(Number(value.toPrecision(4))));
const percent = (share) => (Number.isFinite(share) ? `${Math.round(100 * share)}%` : "–");
const shortened = (text) => (text.length > 22 ? `${text.slice(0, 21)}…` : text);
// A chart's label as lines that fit beside its axis.
const wrapped = (text) => text.match(/.{1,20}(?:[\s_]|$)|.{1,20}/gsu)?.slice(0, 3) ?? "";
const mean = (values) => values.reduce((a, b) => a + b) / values.length;
const points = (xs, ys) => xs.map((x, i) => ({ x, y: ys[i] }));

Object.assign(Chart.defaults, { animation: false, maintainAspectRatio: false, color: "#858d98", borderColor: "#858d9830" });
Chart.defaults.font.family = "system-ui, sans-serif";

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function section(title) {
  add(main, "h2", title);
  return add(main, "div", "", "cards");
}

// Puts each run of narrow cards in rows of three or two, so that every row is full.
function fillRows(cards) {
  let run = [];
  for (const box of [...cards.children, null]) {
    if (box && !box.classList.contains("wide")) {
      run.push(box);
      continue;
    }
    const inPairs = [0, 4, 2][run.length % 3];
    if (run.length > 1) run.forEach((one, i) => one.style.setProperty("--span", i < inPairs ? 3 : 2));
    run = [];
  }
}

function card(parent, title, note = "", className = "") {
  const box = add(parent, "section", "", `card ${className}`);
  add(box, "h3", title);
  add(box, "p", note, "note");
  return box;
}

// Returns the body's cells, row by row.
function table(parent, header, rows) {
  const element = add(add(parent, "div", "", "scroll"), "table");
  const addRow = (cells, tag) => {
    const row = add(element, "tr");
    return cells.map((cell) => add(row, tag, String(cell)));
  };
  addRow(header, "th");
  return rows.map((row) => addRow(row, "td"));
}

const axis = (text, more = {}) => ({ title: { display: Boolean(text), text }, ticks: { maxTicksLimit: 7 }, ...more });

function line(label, values, index, more = {}) {
  const paint = colour(index);
  return { label, data: values, showLine: true, pointRadius: 0, borderWidth: 2, borderColor: paint, backgroundColor: paint, ...more };
}

const diagonal = (low, high) => line("", points([low, high], [low, high]), 7, { borderWidth: 1, borderDash: [4, 4] });

// A dataset with an empty label is a guide, and stays out of the legend.
function chart(parent, datasets, scales, { type = "scatter", labels, options, plugins, height } = {}) {
  const canvas = add(add(parent, "div", "", "chart"), "canvas");
  if (height) canvas.parentNode.style.height = `${height}px`;
  const legend = {
    display: datasets.filter((dataset) => dataset.label).length > 1,
    labels: { boxWidth: 12, boxHeight: 3, filter: (item) => item.text },
  };
  const interaction = { mode: "nearest", intersect: false };
  return new Chart(canvas, { type, plugins, data: { labels, datasets }, options: { scales, interaction, plugins: { legend }, ...options } });
}
