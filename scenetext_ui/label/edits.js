// Edits, as scenetext_core/workspace/labels.py defines them: how they apply, are undone and reach the server.
const BLANK = { text: "", ignored: false, is_character: false, confidence: null };
const STORED = "scenetext-edit ", MOST_EDITS_AT_ONCE = 500;
const newName = () => Array.from(crypto.getRandomValues(new Uint32Array(2)), (part) => part.toString(36)).join("");

function applied(labels, edit) {
  const boxes = new Map(labels.boxes);
  for (const [name, fields] of Object.entries(edit.boxes ?? {})) {
    if (!fields) boxes.delete(name);
    else if (boxes.has(name) || fields.polygon) boxes.set(name, { ...BLANK, ...boxes.get(name), ...fields });
  }
  return { boxes, is_checked: edit.is_checked ?? labels.is_checked };
}

// Names only the fields that `edit` sets, so that undoing it leaves another tab's changes alone.
function inverse(labels, edit) {
  const before = (box, fields) => (box && fields ? Object.fromEntries(Object.keys(fields).map((key) => [key, box[key]])) : box ?? null);
  const changes = Object.entries(edit.boxes ?? {}).filter(([name, fields]) => labels.boxes.has(name) || fields?.polygon);
  const boxes = Object.fromEntries(changes.map(([name, fields]) => [name, before(labels.boxes.get(name), fields)]));
  return "is_checked" in edit ? { boxes, is_checked: labels.is_checked } : { boxes };
}

// The edits that the server does not have yet. They wait in the browser's storage too, and so outlast a reload
// while the server is away. Where storage is refused or full, they wait in memory alone.
class Outbox {
  constructor() {
    const keys = this.stored((storage) => Object.keys(storage).filter((key) => key.startsWith(STORED)).sort()) ?? [];
    this.entries = keys.map((key) => this.stored((storage) => JSON.parse(storage[key]))).filter(Boolean);
    Object.assign(this, { kept: new Set(this.entries.map(({ id }) => id)), count: 0, editor: null, isLate: false });
    this.sender = new Sender(() => this.exchange());
  }

  stored(use) {
    try {
      return use(localStorage);
    } catch {
      return undefined;
    }
  }

  add(photo, edit, toRead, delay) {
    const id = `${Date.now()} ${String(this.count++).padStart(7, "0")} ${newName()}`, entry = { id, photo, edit, toRead };
    this.entries.push(entry);
    this.stored((storage) => (storage.setItem(STORED + id, JSON.stringify(entry)), this.kept.add(id)));
    this.sender.sendAfter(delay);
  }

  // It goes on when the editor has gone, so leaving the page loses nothing.
  async exchange() {
    this.settle([]);
    const entries = this.entries.slice(0, MOST_EDITS_AT_ONCE), { id: shown = "", reader = "" } = this.editor?.data ?? {};
    if (!entries.length && !shown) return true;
    const answer = await post("edits", { entries, shown, reader });
    if (answer) this.settle(entries.map(({ id }) => id));
    if (answer && entries.length === MOST_EDITS_AT_ONCE) this.sender.sendAfter(0);
    this.isLate = !answer && this.entries.length > 0;
    this.editor?.heard(answer, shown, entries);
    return !this.isLate;
  }

  // Drops those that were saved, and those that a tab opened since has taken over and saved.
  settle(saved) {
    for (const id of saved) this.stored((storage) => storage.removeItem(STORED + id));
    const isGone = (id) => this.kept.has(id) && this.stored((storage) => storage.getItem(STORED + id)) === null;
    this.entries = this.entries.filter(({ id }) => !saved.includes(id) && !isGone(id));
  }

  over(labels, photo) {
    return this.entries.reduce((now, entry) => (entry.photo === photo ? applied(now, entry.edit) : now), labels);
  }
}
