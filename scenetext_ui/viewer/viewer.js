// Draws the layers that component.py sends, on the stage of stage.js. Visitors' text only ever goes in as text nodes.
const ROWS_AT_ONCE = 250, SWATCH_COLORS = 3;
const REACH = 6; // screen pixels by which a click may miss
const written = (value) => (typeof value === "number" && value % 1 ? +value.toPrecision(3) : value) ?? "–";

function shapesOf(layer) {
  const points = new Float32Array(Uint8Array.from(atob(layer.points), (c) => c.charCodeAt(0)).buffer);
  let start = 0;
  return layer.sizes.map((size) => {
    const path = new Path2D(), box = [Infinity, Infinity, -Infinity, -Infinity];
    const corners = points.subarray(start, start + 2 * size);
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
    return { path, box, corners, middle: [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2] };
  });
}

// A small shape in each of the first few colors that the layer is drawn in.
function swatch(layer) {
  const colors = layer.colors.length ? [...new Set(layer.colors)].slice(0, SWATCH_COLORS) : [layer.color];
  const picture = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const pitch = 27 / colors.length, length = pitch - 3, isPoint = layer.kind === "point";
  colors.forEach((color, index) => {
    const path = picture.appendChild(document.createElementNS(picture.namespaceURI, "path")), left = 3 + index * pitch;
    const steps = { point: `m${length / 2} 4h.1`, line: `m0 4h${length}`, outline: `h${length}v8H${left}z` };
    path.setAttribute("d", `M${left} 4${steps[layer.kind]}`);
    Object.assign(path.style, {
      stroke: color, strokeWidth: layer.thickness, strokeLinecap: isPoint ? "round" : "butt",
      strokeDasharray: isPoint ? "" : DASHES[layer.dash].join(" "), fill: color, fillOpacity: layer.fill,
    });
  });
  return Object.assign(picture, { ariaHidden: true });
}

// Replaces the children. The keyboard's focus passes to the new button with the same name.
function refill(parent, children) {
  const focused = parent.querySelector(":focus")?.name;
  parent.replaceChildren(...children);
  [...parent.querySelectorAll("button")].find(({ name }) => name === focused)?.focus({ preventScroll: true });
}

// A layer that is switched off is never decoded.
function unpack(layer) {
  let shapes;
  const thickness = layer.kind === "point" ? 2 * layer.width + 1 : layer.width;
  return { ...layer, thickness, get shapes() { return (shapes ??= shapesOf(layer)); } };
}

class Viewer extends Stage {
  constructor(root) {
    super(root);
    for (const name of ["tip", "legend", "tables", "list"]) this[name] = root.querySelector(`.${name}`);
    this.rowCounts = new Map();
    this.list.onclick = () => ((this.tables.hidden = !this.tables.hidden), this.tabulate());
    this.canvas.onpointerleave = () => (this.tip.hidden = true);
  }

  update(data, send) {
    super.update(data, send);
    this.layers = JSON.parse(data.layers).map(unpack);
    for (const layer of this.layers.filter((layer) => layer.tint)) {
      layer.image = Object.assign(new Image(), { src: layer.tint, onload: () => this.draw() });
    }
    refill(this.legend, this.layers.filter((layer) => layer.count || layer.tint).map((layer) => this.switchFor(layer)));
    this.tip.hidden = true;
    this.tabulate();
    this.draw();
  }

  pan(right, down) {
    super.pan(right, down);
    this.tip.hidden = true;
  }

  isShown(layer) { return memory.switches.get(this.data.key + layer.name) ?? layer.visible; }
  get shown() { return this.layers.filter((layer) => this.isShown(layer)); }

  switchFor(layer) {
    const button = element("button", { name: layer.name, ariaPressed: this.isShown(layer) }, swatch(layer));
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
    const tables = this.shown.filter((layer) => layer.count).map((layer) => this.tableOf(layer));
    refill(this.tables, [element("p", {}, this.data.alt), ...tables]);
  }

  tableOf(layer) {
    const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
    const button = (index, text, onclick) => element("button", { name: `${layer.name} ${index}`, onclick }, text);
    const rows = layer.shapes.slice(0, this.rowCounts.get(layer.name) ?? ROWS_AT_ONCE).map(({ middle }, index) => {
      const pick = button(index, index + 1, () => this.pick(...middle, { layer, index }));
      const values = Object.values(layer.values).map((column) => written(column[index]));
      return row("td", [pick, ...middle.map(Math.round), ...values]);
    });
    const caption = layer.name + (rows.length < layer.count ? ` (the first ${rows.length.toLocaleString("en")})` : "");
    const header = row("th", ["Pick", "x", "y", ...Object.keys(layer.values)]);
    const table = element("table", {}, element("caption", {}, caption), header, ...rows);
    const showMore = () => (this.rowCounts.set(layer.name, 4 * rows.length), this.tabulate());
    if (rows.length < layer.shapes.length) table.append(row("td", [button(rows.length, "More rows", showMore)]));
    return table;
  }

  // The nearest dot or link within reach, or else the smallest outline round the spot, or else one within reach.
  shapeAt(x, y) {
    const { pen, scale } = this, reach = REACH / scale;
    let best = null;
    pen.resetTransform();
    Object.assign(pen, { lineWidth: 2 * reach, lineCap: "round" }).setLineDash([]);
    for (const layer of this.shown) {
      layer.shapes.forEach(({ path, corners, box: [left, top, right, bottom] }, index) => {
        if (x < left - reach || x > right + reach || y < top - reach || y > bottom + reach) return;
        const extent = Math.hypot(right - left, bottom - top);
        let rank;
        if (layer.kind === "outline") {
          if (pen.isPointInPath(path, x, y)) rank = 1e6 + extent;
          else if (pen.isPointInStroke(path, x, y)) rank = 2e6 + extent;
          else return;
        } else {
          const gap = distance(corners, x, y) * scale, isOnDot = layer.kind === "point" && gap <= layer.thickness / 2;
          if (gap > REACH) return;
          rank = gap - isOnDot * REACH + extent / 1e6; // of two links that lie on each other, the shorter
        }
        if (!best || rank <= best.rank) best = { layer, index, rank };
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

  click(x, y) {
    const [width, height] = this.data.size;
    if (x >= 0 && y >= 0 && x <= width && y <= height) this.pick(x, y, this.shapeAt(x, y));
  }

  pick(x, y, hit) { this.send("click", { x, y, layer: hit?.layer.name, index: hit?.index }); }

  drawOnPhoto(scale) {
    for (const layer of this.shown) {
      if (layer.image?.complete) this.pen.drawImage(layer.image, 0, 0, ...this.data.size);
      this.drawShapes(layer, scale);
    }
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

  drawOnScreen(scale) {
    const { pen, data } = this;
    pen.setLineDash([]);
    Object.assign(pen, { font: "600 13px sans-serif", strokeStyle: INK, lineWidth: 4, lineJoin: "round" });
    for (const layer of this.shown) {
      layer.captions.forEach((caption, index) => {
        pen.fillStyle = layer.colors[index] ?? layer.color;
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

export default mounting(Viewer);
