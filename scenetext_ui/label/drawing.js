// The boxes on the photo: how they look, and what a pointer or a key does to their outlines.
const LOOKS = {
  sure: { color: "#1fe0a5", dash: "solid" },
  doubtful: { color: "#ffe14a", dash: "dashed" },
  unread: { color: "#ffe14a", dash: "dashed" },
  ignored: { color: "#b9c2cf", dash: "dotted" },
  character: { color: "#ff8fd8", dash: "solid" },
};
const MOUSE_REACH = 8, FINGER_REACH = 22; // screen pixels by which a press may miss a corner or a side
const LEAST_SIDE = 3; // of a new box, in the photo's pixels
const MOST_NUMBERED = 150;

// A subclass has `boxes`, `rows`, `selected` and `mode`, and `select`, `add` and `reshape`.
class Drawing extends Stage {
  constructor(root) {
    super(root);
    this.canvas.onpointerleave = () => this.point(null);
    this.canvas.oncontextmenu = (event) => event.preventDefault(); // the right button pans
    this.canvas.onmousedown = (event) => void (event.button === 1 && event.preventDefault());
  }

  point(name) {
    if (name !== this.pointed) this.drawSoon();
    this.pointed = name;
  }

  // The smallest box round the spot, or else one whose outline is within reach.
  boxAt(spot, reach) {
    const smallestFirst = [...this.boxes].sort(([, one], [, other]) => areaOf(one.polygon) - areaOf(other.polygon));
    const isNear = ([, { polygon }]) => distance([...polygon, polygon[0]].flat(), ...spot) <= reach;
    return (smallestFirst.find(([, { polygon }]) => holds(polygon, spot)) ?? smallestFirst.find(isNear))?.[0] ?? null;
  }

  // Which corners of which box a drag from here would move: one, the two of a side, or all.
  gripAt(event) {
    const spot = this.spot(event), isFinger = event.pointerType === "touch", { selected } = this;
    const reach = (this.reach = (isFinger ? FINGER_REACH : MOUSE_REACH) / this.scale);
    const nearest = (gaps, limit) => (Math.min(...gaps) <= limit ? gaps.indexOf(Math.min(...gaps)) : null);
    const gripOn = (name) => {
      const box = this.boxes.get(name);
      if (!box || (this.mode === "character" && !box.is_character)) return null;
      const { polygon } = box, isInside = holds(polygon, spot);
      const limit = isInside ? Math.min(reach, thicknessOf(polygon) / 2) : reach; // a thin box keeps a middle to hold
      const corner = nearest(polygon.map((corner) => apart(corner, spot)), limit);
      if (corner !== null) return { name, places: [corner] };
      if (name !== selected) return null;
      const side = nearest(sidesOf(polygon).map((side) => distance(side.flat(), ...spot)), limit * 0.7);
      if (side !== null) return { name, places: [side, (side + 1) % polygon.length] };
      return isInside ? { name, places: [...polygon.keys()] } : null;
    };
    // Characters stand so close that the next one is drawn from the corner of the last.
    return gripOn(selected) ?? (isFinger || this.mode === "character" ? null : gripOn(this.boxAt(spot, reach)));
  }

  hover(event) {
    const grip = this.gripAt(event), idle = this.mode === "pan" ? "grab" : "crosshair";
    this.canvas.style.cursor = grip ? (["pointer", "all-scroll"][grip.places.length - 1] ?? "move") : idle;
    this.point(grip?.name ?? this.boxAt(this.spot(event), this.reach));
  }

  click(x, y) { this.select(this.boxAt([x, y], this.reach)); }

  grab(event) {
    const grip = this.gripAt(event), start = this.spot(event), { size } = this.data;
    if (event.button || event.shiftKey || (!grip && this.mode === "pan")) return null;
    const box = this.boxes.get(grip?.name), polygon = box?.polygon;
    const drawnTo = (end) => {
      const ends = [start, end].map((spot) => spot.map((at, axis) => Math.round(clamp(at, 0, size[axis]))));
      return uprightBox(...boundsOf(ends));
    };
    return {
      move: (...spot) => {
        const outline = grip ? this.moved(box, grip.places, this.stepsFor(polygon, grip.places, minus(spot, start))) : drawnTo(spot);
        if (!grip || !isTangled(outline) || isTangled(polygon)) this.sketch = { name: grip?.name, polygon: outline };
        this.drawSoon();
      },
      end: (isDone) => {
        const { sketch } = this;
        this.sketch = null;
        this.drawSoon();
        if (!isDone || !sketch) return;
        const [left, top, right, bottom] = boundsOf(sketch.polygon);
        if (grip) this.reshape(grip.name, sketch.polygon);
        else if (Math.min(right - left, bottom - top) >= LEAST_SIDE) this.add(sketch.polygon, event.pointerType);
      },
    };
  }

  // A character's box stays upright, as a file of character boxes can hold no other.
  moved({ polygon, is_character }, places, steps) {
    const outline = shifted(polygon, places, steps, this.data.size), [place] = places;
    return is_character && places.length === 1 ? uprightBox(...boundsOf([outline[place], outline.at(place - 2)])) : outline;
  }

  // A side slides along the sides next to it, so that a slanted line grows at its own slant.
  stepsFor(polygon, places, steps) {
    if (places.length !== 2) return steps;
    const [first, second] = places, count = polygon.length;
    const way = halfway(minus(polygon[first], polygon.at(first - 1)), minus(polygon[second], polygon[(second + 1) % count]));
    const side = minus(polygon[second], polygon[first]), isAcross = Math.abs(cross(way, side)) > 0.5 * Math.hypot(...way) * Math.hypot(...side);
    const share = (steps[0] * way[0] + steps[1] * way[1]) / (way[0] ** 2 + way[1] ** 2);
    return isAcross ? way.map((it) => it * share) : steps;
  }

  // The arrows move the selected box, or the corner of it that Space has chosen, by what shows as a pixel or ten.
  nudge([right, down], isFar) {
    const box = this.boxes.get(this.selected), { polygon } = box, step = Math.max(1, Math.round(1 / this.scale)) * (isFar ? 10 : 1);
    const places = this.corner in polygon ? [this.corner] : [...polygon.keys()];
    const outline = this.moved(box, places, [right * step, down * step]);
    if (!isTangled(outline) || isTangled(polygon)) this.reshape(this.selected, outline, `nudge ${this.selected} ${this.corner}`);
  }

  nextCorner() {
    const next = (this.corner ?? -1) + 1;
    this.corner = next in this.boxes.get(this.selected).polygon ? next : null;
    this.drawSoon();
  }

  boxInTheMiddle() {
    const { view, data } = this, down = 18 / this.scale, across = this.mode === "character" ? down : 4 * down;
    const bounds = [view.x - across, view.y - down, view.x + across, view.y + down];
    return uprightBox(...bounds.map((at, place) => clamp((place < 2 ? Math.floor : Math.ceil)(at), 0, data.size[place % 2])));
  }

  bringIntoView(name) {
    const { view, scale, stage } = this, [left, top, right, bottom] = boundsOf(this.boxes.get(name).polygon);
    const [across, down] = [stage.clientWidth, stage.clientHeight].map((side) => side / scale / 2);
    const isIn = (low, high, middle, half) => (high - low > 2 * half ? low < middle + half && high > middle - half : low >= middle - half && high <= middle + half);
    if (isIn(left, right, view.x, across) && isIn(top, bottom, view.y, down)) return;
    Object.assign(view, { x: (left + right) / 2, y: (top + bottom) / 2 });
    this.pan(0, 0);
  }

  zoomTo(name) {
    const [left, top, right, bottom] = boundsOf(this.boxes.get(name).polygon), margin = Math.min(right - left, bottom - top) + 10;
    this.select(name);
    this.closeIn(left - margin, top - margin, right + margin, bottom + margin);
    this.zoom(1); // asks for the sharper copy
  }

  outlineOf(name) { return this.sketch?.name === name ? this.sketch.polygon : this.boxes.get(name).polygon; }

  drawOnPhoto(scale) {
    const { pen, sketch } = this;
    const draw = (polygon, { color, dash }, isBold) => {
      const path = pathOf(polygon), width = isBold ? 3 : clamp((thicknessOf(polygon) * scale) / 6, 0.7, 1.7); // small print stays legible
      pen.setLineDash(DASHES[dash].map((length) => length / scale));
      Object.assign(pen, { lineJoin: "round", strokeStyle: `${INK}b0`, lineWidth: (width + Math.min(2, width ** 2)) / scale }).stroke(path);
      Object.assign(pen, { strokeStyle: color, lineWidth: width / scale }).stroke(path);
      return path;
    };
    for (const [name, box] of this.boxes) {
      const look = LOOKS[kindOf(box)], path = draw(this.outlineOf(name), look, [this.selected, this.pointed].includes(name));
      if (look === LOOKS.ignored) Object.assign(pen, { fillStyle: `${INK}70` }).fill(path);
    }
    if (sketch && !sketch.name) draw(sketch.polygon, { color: "#fff", dash: "dashed" });
  }

  drawOnScreen(scale) {
    const { pen, boxes, selected } = this, onScreen = (corner) => corner.map((at) => at * scale);
    pen.setLineDash([]);
    Object.assign(pen, { font: "700 12px sans-serif", strokeStyle: INK, lineWidth: 4, lineJoin: "round", textAlign: "right" });
    this.rows.names.forEach((name, place) => {
      const box = boxes.get(name);
      if (name !== selected && (box.is_character || boxes.size > MOST_NUMBERED * this.view.zoom)) return;
      const [x, y] = onScreen(this.outlineOf(name)[0]), at = [Math.max(x - 7, 16), Math.max(y + 10, 12)];
      pen.fillStyle = LOOKS[kindOf(box)].color;
      pen.strokeText(place + 1, ...at);
      pen.fillText(place + 1, ...at);
    });
    for (const name of new Set([this.pointed, selected].filter((name) => boxes.has(name)))) {
      this.outlineOf(name).forEach((corner, place) => {
        const isChosen = name === selected && place === this.corner, handle = new Path2D();
        handle.arc(...onScreen(corner), isChosen ? 8 : name === selected ? 5 : 3, 0, 2 * Math.PI);
        Object.assign(pen, { lineWidth: 3 }).stroke(handle);
        Object.assign(pen, { fillStyle: isChosen ? "#ff6a3d" : "#fff" }).fill(handle);
      });
    }
    this.rows.drawStrips();
  }
}
