// The controls show the settings, and report each change to `on`.

function drawLayers(on) {
  const layers = layersOf();
  const box = $("layers");
  const focused = [...box.querySelectorAll("input, select, button")].indexOf(document.activeElement);
  const commit = () => on.change({ layers: layers.map((layer) => layer.join(":")).join() });
  emptied(box);
  layers.forEach((layer, l) => {
    const row = add(box, "div", "", { className: "layer" });
    const units = add(row, "input", "", { type: "number", min: 1, max: MOST_UNITS, value: layer[0], ariaLabel: `Units in layer ${l + 1}` });
    const activation = fillSelect(add(row, "select", "", { ariaLabel: `Activation of layer ${l + 1}` }), ACTIVATIONS, layer[1]);
    activation.disabled = contenders().length > 1;
    units.onchange = activation.onchange = () => {
      layers[l] = [Math.min(Math.max(Math.round(units.value), 1), MOST_UNITS), activation.value];
      commit();
    };
    const remove = () => {
      layers.splice(l, 1);
      commit();
    };
    addButton(row, "×", remove, { ariaLabel: `Remove layer ${l + 1}` });
  });
  $("add").disabled = layers.length >= MOST_LAYERS;
  $("add").onclick = () => {
    layers.push(layers.at(-1) ?? [8, "relu"]);
    commit();
  };
  if (focused >= 0) (box.querySelectorAll("input, select, button")[focused] ?? $("add")).focus();
}

function drawControls(on) {
  for (const name of ["optimizer", "rate", "batch", "seed", "pace"]) $(name).value = settings[name];
  for (const button of $("examples").children) button.ariaPressed = button.value === settings.example;
  for (const button of $("contenders").children) {
    button.ariaPressed = contenders().includes(button.value);
    button.disabled = contenders().length >= MOST_CONTENDERS && !contenders().includes(button.value);
  }
  drawLayers(on);
}

function connectFiles(on) {
  $("file").onchange = () => {
    const [file] = $("file").files;
    $("file").value = ""; // so that the same file can be chosen again
    if (file) on.file(file);
  };
  document.ondragover = (event) => {
    event.preventDefault();
    $("drop").classList.add("over");
  };
  document.ondragleave = () => $("drop").classList.remove("over");
  document.ondrop = (event) => {
    event.preventDefault();
    $("drop").classList.remove("over");
    if (event.dataTransfer.files.length) on.file(event.dataTransfer.files[0]);
  };
}

function connectControls(on) {
  for (const [example, { title, ...own }] of Object.entries(EXAMPLES)) {
    addButton($("examples"), title, () => on.preset({ ...own, example }), { value: example });
  }
  for (const value of ACTIVATIONS.slice(0, -1)) {
    const toggled = () => (contenders().includes(value) ? contenders().filter((one) => one !== value) : [...contenders(), value]);
    addButton($("contenders"), value, () => on.change({ race: toggled().join() }), { value });
  }
  for (const { title, note, ...own } of LESSONS) {
    add(addButton($("lessons"), title, () => on.preset(own, true)), "span", note, { className: "note" });
  }
  for (const name of ["target", "optimizer", "rate", "batch", "seed"]) $(name).onchange = () => on.change({ [name]: $(name).value });
  for (const name of ["x", "y", "pace"]) $(name).onchange = () => on.look({ [name]: $(name).value });
  connectFiles(on);
}
