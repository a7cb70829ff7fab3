// A photo that zooms and pans by mouse, touch and keyboard. The viewer and the label editor both stand on it.
// A subclass has `click`, `hover`, `drawOnPhoto` (in the photo's pixels) and `drawOnScreen` (in the screen's).
const DASHES = { solid: [], dashed: [7, 4], dotted: [2, 4], "dash-dot": [9, 3, 2, 3] };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const INK = "#10151c", MAX_ZOOM = 100, PAN_STEP = 30;
const CLICK_TRAVEL = 6; // screen pixels after which a press is a drag
// Zoom, layer switches and the latest picture's sharper copy outlive the element, which Streamlit may rebuild at any rerun.
const memory = (globalThis.sceneTextViewer ??= { views: new Map(), switches: new Map(), open: new Set(), sharp: {} });
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// How far a spot is from a point, or from a line through several.
function distance(corners, x, y) {
  let least = Math.hypot(x - corners[0], y - corners[1]);
  for (let at = 2; at < corners.length; at += 2) {
    const [fromX, fromY, toX, toY] = corners.slice(at - 2, at + 2), [dx, dy] = [toX - fromX, toY - fromY];
    const along = clamp(((x - fromX) * dx + (y - fromY) * dy) / (dx * dx + dy * dy || 1), 0, 1);
    least = Math.min(least, Math.hypot(x - fromX - along * dx, y - fromY - along * dy));
  }
  return least;
}

// What Streamlit calls at every rerun, and what it calls when the element goes.
const mounting = (Kind) => ({ parentElement, data, setTriggerValue }) => {
  const root = parentElement.querySelector(".viewer");
  (root.viewer ??= new Kind(root)).update(data, setTriggerValue);
  return () => root.viewer.close();
};

class Stage {
  constructor(root) {
    for (const name of ["stage", "fit"]) this[name] = root.querySelector(`.${name}`);
    const canvas = (this.canvas = this.stage.querySelector("canvas"));
    this.pen = canvas.getContext("2d");
    this.photo = new Image();
    this.photo.onload = () => this.draw();
    this.pointers = new Map();
    root.querySelector(".in").onclick = () => this.zoom(1.6);
    root.querySelector(".out").onclick = () => this.zoom(1 / 1.6);
    this.fit.onclick = () => this.zoom(0);
    canvas.onwheel = (event) => {
      if (event.deltaY >= 0 && this.view.zoom === 1) return; // leaves the page free to scroll
      event.preventDefault();
      this.zoom(Math.exp(clamp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.003), -0.4, 0.4)), event);
    };
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.travel = this.pointers.size ? Infinity : 0;
      this.endGesture(false);
      if (!this.pointers.size) this.gesture = this.grab(event);
      this.pointers.set(event.pointerId, event);
    };
    canvas.onpointermove = (event) => (this.pointers.has(event.pointerId) ? this.drag(event) : this.hover(event));
    // Neither a pinch nor a gesture is a scroll.
    canvas.ontouchmove = (event) => void ((event.touches.length > 1 || this.gesture) && event.preventDefault());
    canvas.onpointercancel = (event) => (this.pointers.delete(event.pointerId), this.endGesture(false));
    canvas.onpointerup = (event) => {
      this.endGesture(this.travel >= CLICK_TRAVEL);
      if (this.pointers.delete(event.pointerId) && this.travel < CLICK_TRAVEL && !event.button) this.click(...this.spot(event));
    };
    canvas.onkeydown = (event) => void (this.takesKey(event) && event.preventDefault());
    this.watcher = new ResizeObserver(() => this.draw());
    this.watcher.observe(this.stage);
    memory.open.add(this);
  }

  update(data, send) {
    Object.assign(this, { data, send });
    const [width, height] = data.size;
    if (!memory.views.has(data.zoomKey)) {
      memory.views.set(data.zoomKey, { zoom: 1, x: width / 2, y: height / 2, focus: data.focus });
    }
    this.view = memory.views.get(data.zoomKey);
    this.stage.style.aspectRatio = `${width} / ${height}`;
    this.stage.style.maxHeight = data.height ? `${data.height}px` : "";
    this.canvas.ariaLabel = data.alt;
    const hasFailed = this.photo.complete && !this.photo.naturalWidth;
    if (hasFailed || this.photo.getAttribute("src") !== data.photo) this.photo.src = data.photo;
    if (data.sharper) this.fetchSharper(data);
  }

  close() {
    this.watcher.disconnect();
    memory.open.delete(this);
  }

  // A press that is not to pan gives a gesture: `move(x, y)` while it lasts, then `end(isDone)`.
  grab() { return null; }

  endGesture(isDone) {
    const { gesture } = this;
    this.gesture = null;
    gesture?.end(isDone);
  }

  takesKey({ key, ctrlKey, metaKey }) {
    const factor = { "+": 1.6, "=": 1.6, "-": 1 / 1.6, 0: 0 }[key];
    if (ARROWS[key]) this.pan(...ARROWS[key].map((step) => -PAN_STEP * step));
    else if (factor !== undefined && !ctrlKey && !metaKey) this.zoom(factor);
    else if (key === "Enter") this.click(this.view.x, this.view.y);
    else return false;
    return true;
  }

  get scale() {
    const [width, height] = this.data.size;
    return this.view.zoom * Math.min(this.stage.clientWidth / width, this.stage.clientHeight / height);
  }

  get sharpPhoto() { return memory.sharp.digest === this.data.digest && memory.sharp.image; }

  spot({ clientX, clientY }) {
    const box = this.canvas.getBoundingClientRect(), { view, scale } = this;
    return [view.x + (clientX - box.x - box.width / 2) / scale, view.y + (clientY - box.y - box.height / 2) / scale];
  }

  zoom(factor, about) {
    const { view } = this, [x, y] = about ? this.spot(about) : [view.x, view.y];
    const change = view.zoom / (view.zoom = clamp(view.zoom * factor, 1, MAX_ZOOM));
    Object.assign(view, { x: x + (view.x - x) * change, y: y + (view.y - y) * change });
    this.pan(0, 0);
    if (this.isSoft && memory.sharp.digest !== this.data.digest) {
      memory.sharp = { digest: this.data.digest };
      this.send("sharper", true);
    }
  }

  // Whether the zoom has outrun the copy that was sent first, and there is a sharper one to be had.
  get isSoft() {
    const { photo, data } = this, side = Math.max(photo.naturalWidth, photo.naturalHeight);
    return this.view.zoom > 1 && side > 0 && side < Math.min(data.sharpSide, this.scale * devicePixelRatio * Math.max(...data.size));
  }

  fetchSharper({ sharper, digest }) {
    const image = Object.assign(new Image(), { src: sharper });
    image.onerror = () => (memory.sharp = {}); // the next zoom asks again
    image.onload = () => {
      memory.sharp = { digest, image };
      for (const viewer of memory.open) viewer.drawSoon();
    };
  }

  pan(right, down) {
    const { view, scale } = this, [width, height] = this.data.size;
    const within = (middle, size, window) => {
      const half = Math.min(window / scale, size) / 2;
      return clamp(middle, half, size - half);
    };
    view.x = within(view.x - right / scale, width, this.stage.clientWidth);
    view.y = within(view.y - down / scale, height, this.stage.clientHeight);
    for (const other of memory.open) if (other.view === view) other.drawSoon();
  }

  drag(event) {
    const last = this.pointers.get(event.pointerId);
    const [other] = [...this.pointers.values()].filter((pointer) => pointer !== last);
    const gap = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    this.travel += gap(event, last);
    this.pointers.set(event.pointerId, event);
    if (other) this.zoom(gap(event, other) / (gap(last, other) || 1), other);
    else if (this.gesture) this.travel >= CLICK_TRAVEL && this.gesture.move(...this.spot(event));
    else this.pan(event.clientX - last.clientX, event.clientY - last.clientY);
  }

  closeIn(left, top, right, bottom) {
    const wanted = 0.8 * Math.min(this.stage.clientWidth / (right - left), this.stage.clientHeight / (bottom - top));
    const zoom = clamp(wanted / this.scale, 1, MAX_ZOOM);
    Object.assign(this.view, { zoom, x: (left + right) / 2, y: (top + bottom) / 2 });
    this.pan(0, 0);
  }

  drawSoon() { this.frame ||= requestAnimationFrame(() => ((this.frame = 0), this.draw())); }

  draw() {
    const { canvas, pen, view, scale, data, stage } = this, density = devicePixelRatio;
    if (!scale) return;
    if (view.focus.length) return this.closeIn(...view.focus.splice(0));
    Object.assign(canvas, { width: stage.clientWidth * density, height: stage.clientHeight * density });
    const left = stage.clientWidth / 2 - view.x * scale, top = stage.clientHeight / 2 - view.y * scale;
    pen.setTransform(scale * density, 0, 0, scale * density, left * density, top * density);
    pen.rect(0, 0, ...data.size);
    pen.clip();
    if (data.dim) Object.assign(pen, { fillStyle: INK }).fill();
    const photo = (this.isSoft && this.sharpPhoto) || this.photo;
    pen.imageSmoothingEnabled = (scale * data.size[0]) / photo.naturalWidth < 4;
    pen.globalAlpha = 1 - data.dim;
    if (photo.naturalWidth) pen.drawImage(photo, 0, 0, ...data.size);
    pen.globalAlpha = 1;
    this.drawOnPhoto(scale);
    pen.setTransform(density, 0, 0, density, left * density, top * density);
    this.drawOnScreen(scale);
    canvas.style.touchAction = view.zoom > 1 ? "none" : "pan-y";
    this.fit.textContent = `${Math.round(view.zoom * 100)}%`;
    canvas.dispatchEvent(new Event("drawn", { bubbles: true, composed: true }));
  }
}
