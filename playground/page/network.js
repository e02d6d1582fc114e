// The network, with each unit as a tile of its response.

const [TILE, TILE_GAP, LABEL_WIDTH, TITLE_HEIGHT] = [36, 8, 120, 24];

function drawWeights(pen, layers, place) {
  layers.slice(1).forEach(({ weights }, l) => {
    const largest = Math.max(...weights.flat().map(Math.abs), 1);
    weights.forEach((row, from) =>
      row.forEach((weight, to) => {
        const [[x1, y1], [x2, y2]] = [place(l, from), place(l + 1, to)];
        const size = Math.abs(weight) / largest;
        Object.assign(pen, { strokeStyle: colour(weight > 0 ? 0 : 1), lineWidth: 0.4 + 3 * size, globalAlpha: 0.12 + 0.7 * size });
        pen.beginPath();
        pen.moveTo(x1 + TILE / 2, y1);
        pen.bezierCurveTo((x1 + x2) / 2, y1, (x1 + x2) / 2, y2, x2 - TILE / 2, y2);
        pen.stroke();
      }),
    );
  });
  pen.globalAlpha = 1;
}

function drawTile(pen, [x, y], tile, outline) {
  pen.save();
  pen.beginPath();
  pen.roundRect(x - TILE / 2, y - TILE / 2, TILE, TILE, 7);
  Object.assign(pen, outline).stroke();
  pen.clip();
  pen.drawImage(imageOf(tile.map((value) => signed(value / 100))), x - TILE / 2, y - TILE / 2, TILE, TILE);
  pen.restore();
}

// `marked` is the position of a layer to outline, where the first hidden one is 0.
function drawNetwork(canvas, { inputs, layers }, activations, marked) {
  const tallest = Math.max(...layers.map((layer) => layer.tiles.length));
  const labelWidth = Math.min(LABEL_WIDTH, 24 + 7 * Math.max(...inputs.map((name) => name.length)));
  const width = Math.max(Math.min(canvas.parentNode.clientWidth, 260 * layers.length), labelWidth + 74 * layers.length);
  const height = TITLE_HEIGHT + tallest * (TILE + TILE_GAP) + 18;
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const pen = penFor(canvas, width, height);
  const place = (l, unit) => [
    labelWidth + TILE / 2 + ((width - labelWidth - TILE - 24) * l) / (layers.length - 1),
    TITLE_HEIGHT + (TILE + TILE_GAP) * (unit + 0.5 + (tallest - layers[l].tiles.length) / 2),
  ];
  drawWeights(pen, layers, place);
  const [muted, line, ink] = ["--muted", "--line", "--ink"].map(themed);
  Object.assign(pen, { font: "12px system-ui, sans-serif", textAlign: "center", textBaseline: "middle", fillStyle: muted });
  layers.forEach(({ units, tiles }, l) => {
    const outline = l - 1 === marked ? { strokeStyle: ink, lineWidth: 4 } : { strokeStyle: line, lineWidth: 2.5 };
    tiles.forEach((tile, unit) => drawTile(pen, place(l, unit), tile, outline));
    const [x, y] = place(l, tiles.length - 1);
    pen.fillText(l === 0 ? "inputs" : activations[l - 1], x, 10);
    if (units > tiles.length) pen.fillText(`+ ${units - tiles.length} more`, x, y + TILE / 2 + 12);
  });
  Object.assign(pen, { textAlign: "right", fillStyle: ink });
  inputs.forEach((name, unit) => pen.fillText(shortened(name, 18), labelWidth - 8, place(0, unit)[1], labelWidth - 8));
}
