// The list beside the photo: a row for each box, with its pixels above its text. Texts only ever go in as values.
const DOUBTFUL = 0.7;
const tidied = (text) => text.normalize("NFC").trim().replace(/\s+/g, " ");

function kindOf({ ignored, is_character, text, confidence }) {
  if (ignored || text === "###") return "ignored";
  if (!text) return "unread";
  if (is_character) return "character";
  return confidence !== null && confidence < DOUBTFUL ? "doubtful" : "sure";
}

class Rows {
  constructor(root, editor) {
    Object.assign(this, { editor, list: root.querySelector(".rows"), template: root.querySelector("template") });
    // Strips are drawn as they come into sight, as a page of print has hundreds.
    this.watcher = new IntersectionObserver((changes) => {
      for (const { target, isIntersecting } of changes) target.isInSight = isIntersecting;
      this.drawStrips();
    }, { root: this.list, rootMargin: "300px" });
    this.clear();
  }

  clear() {
    this.watcher.disconnect();
    this.list.replaceChildren();
    this.all = new Map(); // a deleted box keeps its place, for undo
  }

  get names() { return [...this.all.keys()].filter((name) => this.all.get(name).isConnected); }

  inputOf(name) { return this.all.get(name)?.querySelector("input"); }

  reveal(name) {
    const { list } = this, row = this.all.get(name)?.getBoundingClientRect(), frame = list.getBoundingClientRect();
    if (row) list.scrollTop += Math.min(0, row.top - frame.top) || Math.max(0, row.bottom - frame.bottom);
  }

  show(boxes, selected) {
    for (const name of boxes.keys()) if (!this.all.has(name)) this.all.set(name, this.rowFor(name));
    let before = null, number = 0;
    for (const [name, row] of this.all) {
      if (!boxes.has(name)) {
        row.remove();
        continue;
      }
      if (!row.isConnected) before ? before.after(row) : this.list.prepend(row);
      this.fill((before = row), boxes.get(name), ++number, name === selected);
    }
    this.drawStrips();
  }

  fill(row, box, number, isSelected) {
    if (row.box && JSON.stringify([row.box, row.number, row.isSelected]) === JSON.stringify([box, number, isSelected])) return;
    const part = (name) => row.querySelector(name), input = part("input"), kind = kindOf(box);
    Object.assign(row, { box, number, isSelected, className: `${kind}${isSelected ? " selected" : ""}` });
    part(".number").textContent = number;
    part(".flag").textContent = { ignored: "ignored", doubtful: "doubtful" }[kind] ?? (box.is_character ? "character" : "");
    Object.assign(part(".ignore"), { ariaLabel: `Ignore box ${number}`, ariaPressed: kind === "ignored" });
    part(".delete").ariaLabel = `Delete box ${number}`;
    input.ariaLabel = `Text of box ${number}`;
    input.placeholder = kind === "ignored" ? "" : box.is_character ? "Type its character" : "Type its text";
    if (tidied(input.value) !== tidied(box.text)) { // the server drops the space that was just typed
      input.value = box.text;
      if (input.matches(":focus")) input.select();
    }
  }

  rowFor(name) {
    const { editor } = this, row = this.template.content.firstElementChild.cloneNode(true), input = row.querySelector("input");
    row.addEventListener("focusin", () => editor.select(name));
    row.onpointerenter = () => editor.point(name);
    row.onpointerleave = () => editor.point(null);
    row.querySelector(".strip").onclick = () => editor.zoomTo(name);
    row.querySelector(".ignore").onclick = () => editor.toggleIgnored(name);
    row.querySelector(".delete").onclick = () => editor.remove(name);
    input.oninput = () => editor.type(name, input.value);
    input.onblur = () => editor.endTyping();
    input.onkeydown = (event) => {
      const step = { Enter: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (event.isComposing || event.ctrlKey || event.metaKey) return;
      if (event.key === "Escape") editor.canvas.focus({ preventScroll: true });
      else if (step) editor.typeNext(name, step);
      else return;
      event.preventDefault();
    };
    this.watcher.observe(row);
    return row;
  }

  drawStrips() {
    const { editor } = this, photo = editor.sharpPhoto || editor.photo;
    if (!photo.complete || !photo.naturalWidth) return;
    for (const row of this.all.values()) {
      const shown = row.isInSight && `${photo.src} ${row.box.polygon}`;
      if (shown && row.shown !== shown) drawStrip(row.querySelector(".strip"), photo, editor.data.size, row.box.polygon);
      row.shown = shown || row.shown;
    }
  }
}
