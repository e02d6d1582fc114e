// A worker with the engine in it. Each request gives a promise.

class Engine {
  static source = URL.createObjectURL(new Blob([data.worker], { type: "text/javascript" }));
  #worker = new Worker(Engine.source);
  #waiting = new Map();
  #requests = 0;

  constructor(onProgress) {
    this.#worker.onerror = (event) => showError(`The engine stopped: ${event.message}`);
    this.#worker.onmessage = ({ data: { id, answer, error, progress } }) => {
      if (id === undefined) return onProgress(progress);
      const { resolve, reject } = this.#waiting.get(id);
      this.#waiting.delete(id);
      return error === undefined ? resolve(answer) : reject(new Error(error));
    };
  }

  ask(action, request = {}) {
    return new Promise((resolve, reject) => {
      this.#waiting.set(++this.#requests, { resolve, reject });
      this.#worker.postMessage({ id: this.#requests, action, ...request });
    });
  }

  // Its requests are then never answered.
  stop() {
    this.#worker.terminate();
  }

  async download(name, request) {
    const link = Object.assign(document.createElement("a"), { download: name });
    link.href = URL.createObjectURL(new Blob([await this.ask("save", { name, ...request })]));
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
}
