// What the user has chosen, which lives in the address after its #.

const ACTIVATIONS = ["sigmoid", "tanh", "relu", "leaky_relu", "prelu", "elu", "selu", "gelu", "silu", "mish", "softplus", "softsign", "hard_sigmoid", "hard_tanh", "hard_swish", "sine", "identity"];
const [MOST_LAYERS, MOST_UNITS, MOST_CONTENDERS] = [10, 512, 4];
const stack = (count, layer) => Array(count).fill(layer).join();
const USUAL = { example: "rings", target: "", x: "", y: "", layers: "8:tanh,6:tanh", optimizer: "adam", rate: "0.01", batch: "32", seed: "0", race: "", pace: "40" };

const EXAMPLES = {
  xor: { title: "XOR", layers: "6:tanh,4:tanh" },
  rings: { title: "Rings" },
  spiral: { title: "Spiral", layers: "10:tanh,10:tanh,8:tanh" },
  high_jump: { title: "High jump", layers: "6:sigmoid", rate: "0.03", batch: "1" },
  homes: { title: "Homes", layers: "10:relu,8:relu", rate: "0.003", x: "area", y: "built" },
};

const LESSONS = [
  { title: "A vanishing gradient", note: "Eight sigmoid layers, and the first learns nothing.", layers: stack(8, "8:sigmoid"), optimizer: "sgd", rate: "0.05" },
  { title: "Dying ReLU", note: "Large steps push units flat for good.", layers: stack(3, "16:relu"), rate: "0.3", batch: "128" },
  { title: "Leaky ReLU's cure", note: "The same steps, and no unit dies.", layers: stack(3, "16:leaky_relu"), rate: "0.3", batch: "128", race: "leaky_relu,relu" },
];

const settings = { ...USUAL };

// The usual settings, with those of `changes` that are settings.
function replaceSettings(changes) {
  for (const name of Object.keys(USUAL)) settings[name] = changes[name] ?? USUAL[name];
}

function readAddress() {
  const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  replaceSettings(given);
  if (!Object.hasOwn(EXAMPLES, settings.example)) replaceSettings({ ...given, example: USUAL.example });
}

function writeAddress() {
  const changed = Object.entries(settings).filter(([name, value]) => value !== USUAL[name]);
  history.replaceState(null, "", `#${String(new URLSearchParams(changed)).replace(/%3A|%2C/g, decodeURIComponent)}`);
}

const listed = (text) => text.split(",").filter(Boolean);
const layersOf = () => listed(settings.layers).slice(0, MOST_LAYERS).map((layer) => layer.split(":"));
const contenders = () => listed(settings.race).slice(0, MOST_CONTENDERS);

// The engine's options for each network: one, or one for each contender.
function runOptions(rows) {
  const layers = layersOf();
  const shared = {
    target: settings.target,
    recipe: "plain",
    layers: layers.map(([units]) => Math.min(Number(units), MOST_UNITS)),
    optimizer: settings.optimizer,
    learning_rate: Number(settings.rate),
    batch_size: Number(settings.batch),
    seed: Number(settings.seed),
    validation: rows >= 50 ? 0.2 : 0,
  };
  const own = layers.length ? layers.map(([, activation]) => activation ?? "relu") : null;
  return (contenders().length > 1 ? contenders() : [own]).map((activation) => ({ ...shared, activation }));
}
