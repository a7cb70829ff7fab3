// The label editor. It shows what the server has with the unsaved edits on top, so it never waits for the server.
const BY_TOUCH = matchMedia("(pointer: coarse)").matches;
// These outlive the element, and so a visit to another page.
const lasting = (globalThis.sceneTextEditor ??= {
  outbox: new Outbox(), histories: new Map(), mode: BY_TOUCH ? "pan" : "text",
});
const { outbox } = lasting;
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "es"}`;

class Editor extends Drawing {
  constructor(root) {
    super(root);
    Object.assign(this, { root, rows: new Rows(root, this), selected: null, corner: null, closing: new AbortController() });
    const actions = {
      previous: () => this.go("previous"), next: () => this.go("next"),
      done: (event) => event.detail > 1 || this.checkAndGoOn(), // a double click must not check a photo unseen
      undo: () => this.turnBack("done", "undone"), redo: () => this.turnBack("undone", "done"),
      add: (event) => this.add(this.boxInTheMiddle(), event.pointerType, true),
    };
    for (const [name, action] of Object.entries(actions)) this.part(`.${name}`).onclick = action;
    for (const button of this.part(".modes").children) button.onclick = () => ((lasting.mode = button.name), this.refresh());
    this.part(".checked input").onchange = ({ target }) => this.change({ is_checked: target.checked });
    this.canvas.ondblclick = () => this.selected && this.typeIn(this.selected);
    root.onkeydown = (event) => {
      event.stopPropagation(); // or Streamlit would take letters for its own shortcuts
      if (this.takesShortcut(event)) event.preventDefault();
    };
    const { signal } = this.closing;
    document.addEventListener("keydown", (event) => {
      const isFree = !event.target.closest?.("input, textarea, [role=dialog]");
      if (isFree && this.takesShortcut(event)) event.preventDefault();
    }, { signal });
    outbox.editor = this;
  }

  part(selector) { return this.root.querySelector(selector); }
  get mode() { return lasting.mode; }
  get boxes() { return this.labels.boxes; }
  get history() {
    const key = `${this.data.id} ${this.data.start}`;
    return lasting.histories.get(key) ?? lasting.histories.set(key, { done: [], undone: [] }).get(key);
  }

  update(data, send) {
    const isFirst = !this.data, isNew = data.id !== this.data?.id || data.start !== this.data.start;
    const wasTyping = this.part(".rows :focus") || this.isOnKeyboard;
    super.update(data, send);
    if (data.went === this.going?.id || isNew) this.going = null;
    if (isNew) {
      // Later runs of the page may be older than the server's answers, so only those count from here on.
      Object.assign(this, { state: data.state, selected: null, corner: null, offer: null, sketch: null, gesture: null, group: null, isOnKeyboard: false });
      this.rows.clear();
    }
    outbox.sender.sendAfter(0);
    this.refresh();
    if (!isNew) return;
    if (wasTyping && this.boxes.size) this.typeIn(this.rows.names[0]);
    else if (wasTyping || (isFirst && !BY_TOUCH && document.activeElement.matches("body, a"))) this.canvas.focus({ preventScroll: true });
  }

  close() {
    super.close();
    this.closing.abort();
    this.rows.watcher.disconnect();
    if (outbox.editor === this) outbox.editor = null;
  }

  heard(answer, photo, entries) {
    if (answer?.state && photo === this.data.id) this.state = answer.state;
    if (answer && !answer.state && photo === this.data.id) globalThis.sceneTextBrowser.runAgain(); // another tab removed it
    if (answer?.refusal) this.offer = { words: answer.refusal };
    // The page counts the checked photos.
    if (answer && entries.some(({ edit }) => "is_checked" in edit)) this.going ??= { id: newName(), from: this.data.id, to: "here" };
    this.askToGo();
    this.refresh();
  }

  // Only once the edits are saved, as they decide which photos are left. It asks again until the page has run.
  askToGo() {
    const { going } = this;
    if (!going || outbox.entries.length || going.timer || outbox.editor !== this) return;
    const isRunning = document.querySelector("[data-test-script-state=running]");
    if (!going.wasAsked || !isRunning) this.send("go", { ...going }); // asking ends the run that may be answering
    going.wasAsked = true;
    going.timer = setTimeout(() => ((going.timer = null), this.askToGo()), RESEND_AFTER);
  }

  // Changes that follow each other in one `group`, as the letters of a text do, are undone together.
  change(edit, { group = null, toRead = [] } = {}) {
    const { history } = this;
    if (!group || group !== this.group) history.done.push(inverse(this.labels, edit));
    history.undone = [];
    Object.assign(this, { group, offer: null });
    this.save(edit, toRead, group ? TYPING_PAUSE : 0);
  }

  save(edit, toRead, delay) {
    outbox.add(this.data.id, edit, toRead, delay);
    this.refresh();
  }

  turnBack(from, to) {
    const edit = this.history[from].pop();
    if (!edit) return;
    this.history[to].push(inverse(this.labels, edit));
    Object.assign(this, { group: null, offer: null });
    this.save(edit, [], 0);
    const [name] = Object.keys(edit.boxes).filter((name) => this.boxes.has(name));
    if (name && this.part(".rows input:focus")) this.typeIn(name);
    else if (name) this.select(name);
  }

  select(name) {
    if (name === this.selected) return;
    Object.assign(this, { selected: name, corner: null, offer: null });
    this.refresh();
    if (!this.selected) return;
    this.rows.reveal(name);
    if (!this.canvas.matches(":hover")) this.bringIntoView(name); // the photo must not move under the pointer
  }

  typeIn(name) {
    this.select(name);
    this.rows.inputOf(name).focus();
  }

  // After the last text comes the button that checks the photo. After a character comes the next to draw.
  typeNext(name, step) {
    const { names } = this.rows, next = names[names.indexOf(name) + step];
    if (next) return this.typeIn(next);
    if (step < 0) return;
    const isDrawing = this.mode === "character" && this.boxes.get(name).is_character;
    (isDrawing ? this.canvas : this.part(".done")).focus({ preventScroll: isDrawing });
    this.select(null);
  }

  type(name, text) {
    this.change({ boxes: { [name]: { text, confidence: null } } }, { group: `text ${name}` });
    // One key a character is enough, and the next drag must draw, not take hold of this box.
    if (this.mode === "character" && this.boxes.get(name).is_character) this.select(null);
  }

  endTyping() {
    if (this.group?.startsWith("text") && outbox.entries.length) outbox.sender.sendAfter(0);
    this.group = null;
  }

  // The server reads a new box, unless its text has been typed by then.
  add(polygon, pointerType, isToBePlaced = false) {
    const name = newName(), is_character = this.mode === "character";
    const inside = [...this.boxes].filter(([, box]) => box.is_character === is_character && standsFor(polygon, box.polygon));
    this.change({ boxes: { [name]: { polygon, is_character, confidence: 0 } } }, { toRead: is_character ? [] : [name] });
    this.select(name);
    if (isToBePlaced) this.canvas.focus({ preventScroll: true });
    else if (pointerType !== "touch" || is_character) this.typeIn(name); // a phone's keyboard would hide the photo
    this.drawn = name;
    if (!inside.length) return;
    const join = () => this.change({ boxes: Object.fromEntries(inside.map(([other]) => [other, null])) });
    this.suggest(`The new box lies on ${counted(inside.length, "other box")}.`, inside.length > 1 ? "Delete those" : "Delete that", join);
  }

  // A text that may have been looked over is never replaced unasked.
  reshape(name, polygon, group) {
    const box = this.boxes.get(name), unread = { text: "", confidence: 0 };
    if (!box || String(polygon) === String(box.polygon)) return;
    const isRead = !box.is_character && box.confidence !== null && (!box.text || name === this.drawn);
    this.change({ boxes: { [name]: { polygon, ...(isRead && unread) } } }, { group, toRead: isRead ? [name] : [] });
    this.select(name);
    if (isRead || box.is_character || box.ignored) return;
    this.suggest("The text stays as it was.", "Read it again", () => this.change({ boxes: { [name]: unread } }, { toRead: [name] }));
  }

  toggleIgnored(name) {
    const box = this.boxes.get(name);
    this.change({ boxes: { [name]: { ignored: kindOf(box) !== "ignored", ...(box.text === "###" && { text: "" }) } } });
    this.select(name);
  }

  remove(name) {
    const { names } = this.rows, place = names.indexOf(name), next = names[place + 1] ?? names[place - 1];
    const wasTyping = this.part(".rows input:focus");
    this.change({ boxes: { [name]: null } });
    if (wasTyping && next) this.typeIn(next);
    else this.canvas.focus({ preventScroll: true });
  }

  checkAndGoOn() {
    this.isOnKeyboard = Boolean(this.part(".done:focus-visible"));
    if (!this.labels.is_checked) this.change({ is_checked: true });
    this.go("unchecked");
  }

  go(to) {
    this.going = { id: newName(), from: this.data.id, to };
    this.askToGo();
    this.refresh();
  }

  // Keys that work wherever the focus is.
  takesShortcut(event) {
    const { selected } = this, isCommand = (event.ctrlKey || event.metaKey) && !event.altKey;
    const commands = {
      Enter: () => event.repeat || this.checkAndGoOn(),
      z: () => (event.shiftKey ? this.turnBack("undone", "done") : this.turnBack("done", "undone")),
      y: () => this.turnBack("undone", "done"),
      b: () => this.add(this.boxInTheMiddle(), "", true),
      i: () => selected && this.toggleIgnored(selected),
      d: () => selected && this.remove(selected),
    };
    const paging = { PageUp: () => this.go("previous"), PageDown: () => this.go("next") };
    const action = isCommand ? commands[letterOf(event)] : paging[event.key];
    action?.();
    return Boolean(action) || (event.key === "Enter" && event.repeat && event.target.matches(".done")); // a key held down must not check photos unseen
  }

  // Keys that work while the focus is on the photo. As in a spreadsheet, typing replaces the chosen box's text.
  takesKey(event) {
    if (event.ctrlKey || event.metaKey) return false;
    const { selected } = this, { key } = event, [first] = this.rows.names;
    if (key === "Enter") first ? this.typeIn(selected ?? first) : this.part(".done").focus();
    else if (!selected) return super.takesKey(event);
    else if (key === "Delete" || key === "Backspace") this.remove(selected);
    else if (key === "Escape") this.select(null);
    else if (key === " ") this.nextCorner();
    else if (ARROWS[key]) this.nudge(ARROWS[key], event.shiftKey);
    else if (["+", "=", "-"].includes(key)) super.takesKey(event), this.bringIntoView(selected);
    else {
      if ([...key].length === 1 || key === "Dead" || key === "Process") this.typeIn(selected), this.rows.inputOf(selected).select();
      return false;
    }
    return true;
  }

  suggest(words, label, action) {
    this.offer = { words, label, action };
    this.refresh();
  }

  // What the line over the list says when nothing has just happened.
  get advice() {
    const kinds = [...this.boxes].map(([name, box]) => ({ name, kind: kindOf(box), isCharacter: box.is_character }));
    const unread = kinds.filter(({ kind, isCharacter }) => kind === "unread" && !isCharacter);
    if (this.mode === "character") return { words: "Drag round one character, and type it. These boxes train an alphabet, and are not scored." };
    const howToDraw = this.mode === "pan" ? "choose Draw text and drag" : "drag round it";
    if (!kinds.length) return { words: `No boxes. If the photo has text, ${howToDraw}.` };
    if (!unread.length || unread.every(({ name }) => name === this.drawn)) return { words: `Compare each text with its picture. For missed text, ${howToDraw}.` };
    const ignore = () => this.change({ boxes: Object.fromEntries(unread.map(({ name }) => [name, { ignored: true }])) });
    const isOne = unread.length === 1;
    return { words: `${counted(unread.length, "box")} ${isOne ? "has" : "have"} no text.`, label: isOne ? "Ignore it" : "Ignore them", action: ignore };
  }

  refresh() {
    const { data, state, history } = this, hadFocus = this.root.matches(":focus-within");
    const boxes = new Map(state.boxes.map(([name, box]) => [name, { ...BLANK, ...box }]));
    this.labels = outbox.over({ boxes, is_checked: state.isChecked }, data.id);
    if (!this.boxes.has(this.selected)) this.selected = null;
    this.rows.show(this.boxes, this.selected);
    const { words, label = "", action } = this.offer ?? this.advice, isWaiting = outbox.entries.length > 0;
    const show = (selector, properties) => {
      const part = this.part(selector);
      for (const [key, value] of Object.entries(properties)) if (part[key] !== value) part[key] = value;
    };
    show(".notice span", { textContent: words });
    show(".notice button", { textContent: label, hidden: !action, onclick: action });
    show(".place", { textContent: `${data.place} of ${data.count}` });
    show(".name", { textContent: data.name, title: data.name });
    show(".previous", { disabled: data.place === 1 });
    show(".next", { disabled: data.place === data.count });
    show(".undo", { disabled: !history.done.length });
    show(".redo", { disabled: !history.undone.length });
    show(".checked input", { checked: this.labels.is_checked });
    const left = data.hasMore ? ["Check, and go to the next", "Go to the next unchecked photo"] : ["Check this photo", "✓ Every photo is checked"];
    const isLeaving = data.hasMore && this.going?.to === "unchecked";
    show(".done", { textContent: isLeaving ? "Opening the next photo…" : left[+this.labels.is_checked], disabled: !data.hasMore && this.labels.is_checked });
    const kept = state.isOnDisk ? "Saved" : "Held in the server's memory only";
    show(".saved", { textContent: !isWaiting ? kept : outbox.isLate ? "Not saved yet: waiting for the server" : "Saving…" });
    this.part(".saved").classList.toggle("late", Boolean(isWaiting && outbox.isLate));
    for (const button of this.part(".modes").children) button.ariaPressed = button.name === this.mode;
    // What had the focus may have just gone, or been switched off.
    if (hadFocus && !this.part(":focus:not(:disabled, [hidden])")) this.canvas.focus({ preventScroll: true });
    const drawn = [data.id, this.selected, ...[...this.boxes].map(([name, box]) => [name, kindOf(box), box.polygon])].join();
    if (this.lastDrawn !== (this.lastDrawn = drawn)) this.drawSoon(); // most letters that are typed change nothing there
  }
}

// A letter's key is found by its place on keyboards that type another script.
function letterOf({ key, code }) {
  if (key.length > 1) return key;
  return /[ -~]/.test(key) ? key.toLowerCase() : code.replace("Key", "").toLowerCase();
}

export default mounting(Editor);
