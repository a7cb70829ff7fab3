// Sends files to transfers.py a chunk at a time. The sending belongs to the window, so it outlasts the page.
const RETRY_MS = 1500;
const [NO_TICKET, NOT_AWAITED] = [401, 404];
const IS_HIDDEN = /(^|\/)(\.|__MACOSX\/|Thumbs\.db$|desktop\.ini$)/;
const browser = () => globalThis.sceneTextBrowser;
const senders = (globalThis.sceneTextSenders ??= new Map());

class Sender {
  queue = [];
  status = "";
  share = 0;
  problem = "";
  show = () => {};

  constructor(purpose, chunkBytes) {
    Object.assign(this, { purpose, chunkBytes });
    // The server can then use what has arrived at once, without waiting for more.
    addEventListener("pagehide", () => this.id && this.request(`/${this.id}/end`, { keepalive: true }));
  }

  tell(changes) {
    Object.assign(this, changes).show();
  }

  async add(files) {
    files = new Map([...files].filter(([path]) => !IS_HIDDEN.test(path)));
    this.tell({ problem: files.size ? "" : "There are no files in that.", isStopped: false });
    if (!files.size || this.queue.push(files) > 1) return;
    for (; this.queue.length; this.queue.shift()) {
      try {
        while (!this.isStopped && !(await this.send(this.queue[0])));
      } catch (error) {
        this.tell({ problem: error.message });
      }
      if (this.id) await this.insist(`/${this.id}/end`).catch(() => {});
      this.tell({ id: null, status: "" });
      browser().runAgain();
    }
  }

  // False if the server has given up waiting for it, and it must start again.
  async send(files) {
    const whole = new Blob([...files.values()]);
    const sizes = Object.fromEntries([...files].map(([path, file]) => [path.toWellFormed?.() ?? path, file.size]));
    const status = `Uploading ${files.size === 1 ? [...files.keys()][0] : `${files.size.toLocaleString()} files`}`;
    this.tell({ status, share: 0 });
    this.id = await this.insist("", { body: JSON.stringify({ purpose: this.purpose, sizes }) });
    for (let start = 0; start < whole.size && !this.isStopped; start += this.chunkBytes) {
      const body = await whole.slice(start, start + this.chunkBytes).arrayBuffer().catch(() => {
        throw new Error("A file could not be read: it may have been moved or changed.");
      });
      if ((await this.insist(`/${this.id}/${start / this.chunkBytes}`, { method: "PUT", body })) === null) return false;
      this.tell({ status, share: (start + body.byteLength) / whole.size });
    }
    return true;
  }

  // The answer's text, or null for what is not awaited. It waits out a lost connection and a restart.
  async insist(path, options) {
    do {
      try {
        const answer = await this.request(path, options);
        if (answer.ok) return await answer.text();
        if (answer.status === NOT_AWAITED && path) return null;
        if (answer.status === NO_TICKET) browser().runAgain();
        else if (answer.status < 500) throw new Error(await this.refusal(answer));
      } catch (error) {
        if (!(error instanceof TypeError)) throw error;
      }
      this.tell({ status: "Waiting for the connection" });
      await new Promise((wake) => setTimeout(wake, RETRY_MS));
    } while (!this.isStopped);
    return null;
  }

  async refusal(answer) {
    const isOurs = answer.headers.get("content-type")?.startsWith("text/plain");
    return isOurs ? answer.text() : `The server refused the upload (${answer.status}).`;
  }

  request(path, options) {
    return fetch(`workspace/uploads${path}`, { method: "POST", headers: { "X-Ticket": browser().ticket }, ...options });
  }
}

async function filesUnder(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]];
  const [reader, found] = [entry.createReader(), []];
  for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    found.push(...(await Promise.all(batch.map(filesUnder))).flat());
  }
  return found;
}

async function dropped({ items }) {
  const found = [...items].filter((item) => item.kind === "file").map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesUnder(entry) : [[file.name, file]];
  });
  return (await Promise.all(found)).flat();
}

function build(parent, data, sender) {
  const add = (tag, properties, to) => to.appendChild(Object.assign(document.createElement(tag), properties));
  const zone = add("div", { className: "drop" }, parent);
  const words = add("p", { role: "status" }, zone);
  const bar = add("progress", { ariaLabel: "Upload" }, zone);
  const stop = add("button", { textContent: "Stop", onclick: () => sender.tell({ isStopped: true }) }, zone);
  for (const kind of ["files", "folder"].filter((kind) => data[kind])) {
    const looks = { type: "file", name: kind, hidden: true, multiple: true, webkitdirectory: kind === "folder" };
    const input = add("input", looks, zone);
    input.onchange = () => {
      sender.add([...input.files].map((file) => [file.webkitRelativePath || file.name, file]));
      input.value = "";
    };
    add("button", { textContent: data[kind], onclick: () => input.click() }, zone);
  }
  const problem = add("p", { role: "alert" }, zone);
  const target = data.takesPage ? document : zone;
  target.ondragover = target.ondragleave = target.ondrop = (event) => {
    if (!zone.isConnected || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    zone.classList.toggle("is-over", event.type === "dragover");
    if (event.type !== "drop") return;
    dropped(event.dataTransfer).then(
      (files) => sender.add(files),
      () => sender.tell({ problem: "That folder could not be read." }),
    );
  };
  zone.show = () => {
    words.textContent = sender.status ? `${sender.status}…` : data.words;
    Object.assign(bar, { hidden: !sender.status, value: sender.share });
    Object.assign(problem, { hidden: !sender.problem, textContent: sender.problem });
    stop.hidden = !sender.status;
  };
  return zone;
}

export default function ({ data, parentElement }) {
  if (!senders.has(data.purpose)) senders.set(data.purpose, new Sender(data.purpose, data.chunkBytes));
  const sender = senders.get(data.purpose);
  const zone = parentElement.querySelector(".drop") ?? build(parentElement, data, sender);
  sender.tell({ show: zone.show });
}
