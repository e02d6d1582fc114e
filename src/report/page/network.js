// What goes on inside a network.
const layerName = (index, count) => (index + 1 === count ? "output" : `layer ${index + 1}`);

function drawUnits(cards, title, layer, index = 0) {
  const { low, high, histogram } = layer.sums;
  const spaced = (values, shift) => values.map((y, i) => ({ x: low + ((high - low) * (i + shift)) / (values.length - 1 + 2 * shift), y }));
  const paint = { fill: "start", stepped: "middle", borderWidth: 0, backgroundColor: faded(colour(7), 0.35), yAxisID: "share" };
  const note = `Mean output ${figure(layer.outputs.mean)}; ${percent(layer.dead)} dead, ${percent(layer.saturated)} saturated.`;
  chart(
    card(cards, title, note),
    [line(layer.activation, spaced(layer.function, 0), index), line("where the sums fall", spaced(histogram, 0.5), 7, paint)],
    { x: axis("weighted sum"), y: axis("output"), share: { type: "linear", position: "right", display: false, min: 0 } },
  );
}

const logAxis = (text) => axis(text, { type: "logarithmic", ticks: { maxTicksLimit: 6, callback: (value) => Number(value.toPrecision(2)).toExponential() } });

function drawGradients(cards, title, history) {
  const epochs = history.map((epoch) => epoch.epoch);
  const layers = history.at(-1).gradients;
  if (!layers.length) return;
  const lines = layers.map((_, l) => line(layerName(l, layers.length), points(epochs, history.map((epoch) => epoch.gradients[l])), l));
  chart(card(cards, title, "The RMS of each layer's weight gradient."), lines, { x: axis("epoch"), y: logAxis("") });
}

function drawDiagram(cards, weights, inputs) {
  const sizes = [inputs.length, ...weights.map((matrix) => matrix[0].length)];
  const height = 30 * Math.max(...sizes, 3) + 20;
  const draw = (parent, tag, attributes, text = "") => {
    const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
    Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
    return Object.assign(element, { textContent: text });
  };
  const box = card(cards, "The network", "Blue weights are positive and orange negative. Point at one for its value.", "wide");
  const svg = draw(box, "svg", { viewBox: `0 0 720 ${height}` });
  const place = (layer, unit) => [170 + (520 * layer) / weights.length, height / 2 + 30 * (unit - (sizes[layer] - 1) / 2)];
  const largest = Math.max(...weights.flat(2).map(Math.abs), 1e-9);
  weights.forEach((matrix, layer) =>
    matrix.forEach((row, from) =>
      row.forEach((weight, to) => {
        const [[x1, y1], [x2, y2]] = [place(layer, from), place(layer + 1, to)];
        const stroke = { stroke: colour(weight > 0 ? 0 : 1), "stroke-width": 0.4 + (4 * Math.abs(weight)) / largest, opacity: 0.75 };
        draw(draw(svg, "line", { x1, y1, x2, y2, ...stroke }), "title", {}, figure(weight));
      }),
    ),
  );
  sizes.forEach((size, layer) => {
    for (let unit = 0; unit < size; unit++) {
      const [cx, cy] = place(layer, unit);
      draw(svg, "circle", { cx, cy, r: 9 });
      if (layer === 0) draw(svg, "text", { x: cx - 16, y: cy + 4, "text-anchor": "end" }, shortened(inputs[unit]));
    }
  });
}

function drawLayers(layers) {
  const cards = section("Inside the network");
  const rows = layers.map((layer, l) => [layerName(l, layers.length), layer.units, layer.activation, figure(layer.outputs?.mean), percent(layer.dead), percent(layer.saturated), figure(layer.gradient)]);
  table(card(cards, "Layers", data.recipe, "wide"), ["", "units", "activation", "mean output", "dead", "saturated", "gradient"], rows);
  if (data.weights) drawDiagram(cards, data.weights, data.inputs);
  layers.slice(0, 12).forEach((layer, l) => layer.function && drawUnits(cards, `Layer ${l + 1}`, layer));
}
