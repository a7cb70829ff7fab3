// Draws what component.py sends. Visitors' text only ever goes in as text nodes.
const DASHES = { solid: [], dashed: [7, 4], dotted: [2, 4], "dash-dot": [9, 3, 2, 3] };
const INK = "#10151c", MAX_ZOOM = 100, TABLE_ROWS = 1000;
// Zoom and layer switches outlive the element, which Streamlit may rebuild at any rerun.
const memory = (globalThis.sceneTextViewer ??= { views: new Map(), switches: new Map(), open: new Set() });
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const written = (value) => (typeof value === "number" && value % 1 ? +value.toPrecision(3) : value) ?? "–";

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function shapesOf(layer) {
  const points = new Float32Array(Uint8Array.from(atob(layer.points), (c) => c.charCodeAt(0)).buffer);
  let start = 0;
  return layer.sizes.map((size) => {
    const path = new Path2D(), box = [Infinity, Infinity, -Infinity, -Infinity];
    let isNewRing = true;
    for (const end = start + 2 * size; start < end; start += 2) {
      const x = points[start], y = points[start + 1];
      if (Number.isNaN(x)) path.closePath();
      else {
        path[isNewRing ? "moveTo" : "lineTo"](x, y);
        box.splice(0, 4, Math.min(box[0], x), Math.min(box[1], y), Math.max(box[2], x), Math.max(box[3], y));
      }
      if (layer.kind === "point") path.lineTo(x + 0.01, y);
      isNewRing = Number.isNaN(x);
    }
    if (layer.kind === "outline") path.closePath();
    return { path, box, middle: [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2] };
  });
}

// A layer that is switched off is never decoded.
function unpack(layer) {
  let shapes;
  const thickness = layer.kind === "point" ? 2 * layer.width + 1 : layer.width;
  return { ...layer, thickness, get shapes() { return (shapes ??= shapesOf(layer)); } };
}

class Viewer {
  constructor(root) {
    for (const name of ["stage", "tip", "legend", "tables", "fit", "list"]) this[name] = root.querySelector(`.${name}`);
    const canvas = (this.canvas = root.querySelector("canvas"));
    this.pen = canvas.getContext("2d");
    this.photo = new Image();
    this.photo.onload = () => this.draw();
    this.pointers = new Map();
    root.querySelector(".in").onclick = () => this.zoom(1.6);
    root.querySelector(".out").onclick = () => this.zoom(1 / 1.6);
    this.fit.onclick = () => this.zoom(0);
    this.list.onclick = () => ((this.tables.hidden = !this.tables.hidden), this.tabulate());
    canvas.onwheel = (event) => {
      if (event.deltaY >= 0 && this.view.zoom === 1) return; // leaves the page free to scroll
      event.preventDefault();
      this.zoom(Math.exp(clamp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.003), -0.4, 0.4)), event);
    };
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.travel = this.pointers.size ? Infinity : 0;
      this.pointers.set(event.pointerId, event);
    };
    canvas.onpointermove = (event) => (this.pointers.has(event.pointerId) ? this.drag(event) : this.hover(event));
    canvas.onpointercancel = (event) => this.pointers.delete(event.pointerId);
    canvas.onpointerup = (event) => {
      if (this.pointers.delete(event.pointerId) && this.travel < 6 && !event.button) this.click(...this.spot(event));
    };
    canvas.onpointerleave = () => (this.tip.hidden = true);
    canvas.onkeydown = (event) => {
      const step = { ArrowLeft: [30, 0], ArrowRight: [-30, 0], ArrowUp: [0, 30], ArrowDown: [0, -30] }[event.key];
      const factor = { "+": 1.6, "=": 1.6, "-": 1 / 1.6, 0: 0 }[event.key];
      if (step) this.pan(...step);
      else if (factor !== undefined && !event.ctrlKey && !event.metaKey) this.zoom(factor);
      else if (event.key === "Enter") this.click(this.view.x, this.view.y);
      else return;
      event.preventDefault();
    };
    this.watcher = new ResizeObserver(() => this.draw());
    this.watcher.observe(this.stage);
    memory.open.add(this);
  }

  update(data, send) {
    Object.assign(this, { data, send, layers: data.layers.map(unpack) });
    const [width, height] = data.size;
    if (!memory.views.has(data.zoomKey)) {
      memory.views.set(data.zoomKey, { zoom: 1, x: width / 2, y: height / 2, focus: data.focus });
    }
    this.view = memory.views.get(data.zoomKey);
    this.stage.style.aspectRatio = `${width} / ${height}`;
    this.stage.style.maxHeight = data.height ? `${data.height}px` : "max(300px, 100vh - 305px)";
    this.canvas.ariaLabel = data.alt;
    if (this.photo.getAttribute("src") !== data.photo) this.photo.src = data.photo;
    for (const layer of this.layers.filter((layer) => layer.tint)) {
      layer.image = Object.assign(new Image(), { src: layer.tint, onload: () => this.draw() });
    }
    this.legend.replaceChildren(...this.layers.map((layer) => this.switchFor(layer)));
    this.tip.hidden = true;
    this.tabulate();
    this.draw();
  }

  isShown(layer) { return memory.switches.get(this.data.key + layer.name) ?? layer.visible; }
  get shown() { return this.layers.filter((layer) => this.isShown(layer)); }
  get scale() {
    const [width, height] = this.data.size;
    return this.view.zoom * Math.min(this.stage.clientWidth / width, this.stage.clientHeight / height);
  }

  switchFor(layer) {
    const button = element("button", { ariaPressed: this.isShown(layer) });
    const path = { point: "M15 8h.1", line: "M3 8h24", outline: "M4 4h22v8H4z" }[layer.kind];
    button.innerHTML = `<svg aria-hidden="true"><path d="${path}"/></svg>`;
    Object.assign(button.querySelector("path").style, {
      stroke: layer.color, strokeWidth: layer.kind === "point" ? layer.thickness : 2, fill: layer.color,
      fillOpacity: layer.fill, strokeDasharray: DASHES[layer.dash].join(" "),
      strokeLinecap: layer.kind === "point" ? "round" : "butt",
    });
    const counts = [...new Set([layer.sizes.length, layer.count])].map((count) => count.toLocaleString("en"));
    button.append(layer.tint ? layer.name : `${layer.name} · ${counts.join(" of ")}`);
    button.onclick = () => {
      memory.switches.set(this.data.key + layer.name, !this.isShown(layer));
      button.ariaPressed = this.isShown(layer);
      this.tabulate();
      this.draw();
    };
    return button;
  }

  tabulate() {
    this.list.ariaExpanded = !this.tables.hidden;
    if (this.tables.hidden) return;
    const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
    const tables = this.shown.filter((layer) => layer.shapes.length).map((layer) => {
      const rows = layer.shapes.slice(0, TABLE_ROWS).map(({ middle }, index) => {
        const pick = element("button", { onclick: () => this.click(...middle, { layer, index }) }, index + 1);
        const values = Object.values(layer.values).map((column) => written(column[index]));
        return row("td", [pick, ...middle.map(Math.round), ...values]);
      });
      const caption = layer.name + (rows.length < layer.count ? ` (the first ${rows.length})` : "");
      const header = row("th", ["Pick", "x", "y", ...Object.keys(layer.values)]);
      return element("table", {}, element("caption", {}, caption), header, ...rows);
    });
    this.tables.replaceChildren(element("p", {}, this.data.alt), ...tables);
  }

  spot({ clientX, clientY }) {
    const box = this.canvas.getBoundingClientRect(), { view, scale } = this;
    return [view.x + (clientX - box.x - box.width / 2) / scale, view.y + (clientY - box.y - box.height / 2) / scale];
  }

  zoom(factor, about) {
    const { view } = this, [x, y] = about ? this.spot(about) : (view.zoom === 1 && this.data.marker) || [view.x, view.y];
    const change = view.zoom / (view.zoom = clamp(view.zoom * factor, 1, MAX_ZOOM));
    Object.assign(view, { x: x + (view.x - x) * change, y: y + (view.y - y) * change });
    this.pan(0, 0);
  }

  pan(right, down) {
    const { view, scale } = this, [width, height] = this.data.size;
    const within = (middle, size, window) => {
      const half = Math.min(window / scale, size) / 2;
      return clamp(middle, half, size - half);
    };
    view.x = within(view.x - right / scale, width, this.stage.clientWidth);
    view.y = within(view.y - down / scale, height, this.stage.clientHeight);
    this.tip.hidden = true;
    for (const other of memory.open) if (other.view === view) other.drawSoon();
  }

  drag(event) {
    const last = this.pointers.get(event.pointerId);
    const [other] = [...this.pointers.values()].filter((pointer) => pointer !== last);
    const gap = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    this.travel += gap(event, last);
    this.pointers.set(event.pointerId, event);
    if (other) this.zoom(gap(event, other) / (gap(last, other) || 1), other);
    else this.pan(event.clientX - last.clientX, event.clientY - last.clientY);
  }

  // The smallest shape under a spot, so that a dot or a link wins over the outline round it.
  shapeAt(x, y) {
    const reach = 6 / this.scale;
    let best = null;
    this.pen.resetTransform();
    Object.assign(this.pen, { lineWidth: 2 * reach, lineCap: "round" }).setLineDash([]);
    for (const layer of this.shown) {
      layer.shapes.forEach(({ path, box: [left, top, right, bottom] }, index) => {
        if (x < left - reach || x > right + reach || y < top - reach || y > bottom + reach) return;
        const isOutline = layer.kind === "outline", isInside = isOutline && this.pen.isPointInPath(path, x, y);
        if (!isInside && !this.pen.isPointInStroke(path, x, y)) return;
        const extent = Math.hypot(right - left, bottom - top);
        const size = isOutline ? extent + (isInside ? 1e6 : 2e6) : extent + Math.hypot(x - left, y - top) / 1e3;
        if (!best || size <= best.size) best = { layer, index, size };
      });
    }
    return best;
  }

  hover(event) {
    const hit = this.shapeAt(...this.spot(event)), { tip, stage } = this;
    if ((tip.hidden = !hit)) return;
    const lines = Object.entries(hit.layer.values).map(([name, column]) => `${name}: ${written(column[hit.index])}`);
    tip.textContent = [hit.layer.name, ...lines].join("\n");
    const fitsRight = event.offsetX + 14 + tip.offsetWidth < stage.clientWidth;
    tip.style.left = `${Math.max(0, event.offsetX + (fitsRight ? 14 : -14 - tip.offsetWidth))}px`;
    tip.style.top = `${clamp(event.offsetY + 14, 0, stage.clientHeight - tip.offsetHeight)}px`;
  }

  click(x, y, hit = this.shapeAt(x, y)) {
    const [width, height] = this.data.size;
    if (x < 0 || y < 0 || x > width || y > height) return;
    this.send("click", { x, y, layer: hit?.layer.name, index: hit?.index });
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
    pen.imageSmoothingEnabled = (scale * data.size[0]) / this.photo.naturalWidth < 4;
    pen.globalAlpha = 1 - data.dim;
    if (this.photo.naturalWidth) pen.drawImage(this.photo, 0, 0, ...data.size);
    pen.globalAlpha = 1;
    for (const layer of this.shown) {
      if (layer.image?.complete) pen.drawImage(layer.image, 0, 0, ...data.size);
      this.drawShapes(layer, scale);
    }
    pen.setTransform(density, 0, 0, density, left * density, top * density);
    this.drawNotes(scale);
    canvas.style.touchAction = view.zoom > 1 ? "none" : "pan-y";
    this.fit.textContent = `${Math.round(view.zoom * 100)}%`;
    canvas.dispatchEvent(new Event("drawn", { bubbles: true, composed: true }));
  }

  drawShapes(layer, scale) {
    const { pen } = this;
    Object.assign(pen, { lineJoin: "round", lineCap: layer.kind === "point" ? "round" : "butt" });
    pen.setLineDash(layer.kind === "point" ? [] : DASHES[layer.dash].map((length) => length / scale));
    if (!this.data.dim || layer.shapes.length < 200) {
      // A dark rim keeps a bright line visible on a bright photo.
      Object.assign(pen, { strokeStyle: `${INK}b0`, lineWidth: (layer.thickness + 2) / scale });
      for (const { path } of layer.shapes) pen.stroke(path);
    }
    pen.lineWidth = layer.thickness / scale;
    layer.shapes.forEach(({ path }, index) => {
      pen.fillStyle = pen.strokeStyle = layer.colors[index] ?? layer.color;
      pen.globalAlpha = layer.fill;
      if (layer.fill && layer.kind === "outline") pen.fill(path, "evenodd");
      pen.globalAlpha = 1;
      pen.stroke(path);
    });
  }

  drawNotes(scale) {
    const { pen, data } = this;
    pen.setLineDash([]);
    Object.assign(pen, { font: "600 13px sans-serif", strokeStyle: INK, lineWidth: 4, lineJoin: "round" });
    for (const layer of this.shown) {
      pen.fillStyle = layer.color;
      layer.captions.forEach((caption, index) => {
        const [left, top] = layer.shapes[index].box, place = [left * scale, Math.max(top * scale - 6, 13)];
        pen.strokeText(caption, ...place);
        pen.fillText(caption, ...place);
      });
    }
    if (!data.marker) return;
    const ring = new Path2D();
    ring.arc(data.marker[0] * scale, data.marker[1] * scale, 7, 0, 2 * Math.PI);
    pen.stroke(ring);
    Object.assign(pen, { strokeStyle: "#fff", lineWidth: 2 }).stroke(ring);
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".viewer");
  (root.viewer ??= new Viewer(root)).update(data, setTriggerValue);
  return () => {
    root.viewer.watcher.disconnect();
    memory.open.delete(root.viewer);
  };
}
