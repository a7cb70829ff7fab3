// Geometry of a box's outline, which is a list of [x, y].
const STRIP_HEIGHT = 68, STRIP_MARGIN = 0.15, LONGEST_STRIP = 1400;
const minus = ([x, y], [otherX, otherY]) => [x - otherX, y - otherY];
const cross = ([x, y], [otherX, otherY]) => x * otherY - y * otherX;
const halfway = ([x, y], [otherX, otherY]) => [(x + otherX) / 2, (y + otherY) / 2];
const apart = (one, other) => Math.hypot(...minus(one, other));
const sidesOf = (polygon) => polygon.map((corner, at) => [corner, polygon[(at + 1) % polygon.length]]);
const areaOf = (polygon) => Math.abs(sidesOf(polygon).reduce((sum, side) => sum + cross(...side), 0)) / 2;
const thicknessOf = (polygon) => areaOf(polygon) / (sidesOf(polygon).reduce((sum, side) => sum + apart(...side), 0) / 2 || 1);
const uprightBox = (left, top, right, bottom) => [[left, top], [right, top], [right, bottom], [left, bottom]];

function boundsOf(polygon) {
  const [xs, ys] = [0, 1].map((axis) => polygon.map((corner) => corner[axis]));
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

function holds(polygon, [x, y]) {
  const crosses = ([[fromX, fromY], [toX, toY]]) => fromY > y !== toY > y && x < fromX + ((y - fromY) * (toX - fromX)) / (toY - fromY);
  return sidesOf(polygon).filter(crosses).length % 2 === 1;
}

// Whether a new outline may be meant to replace an old one: it holds most of that, or is a tighter copy of it.
function standsFor(outline, old) {
  const liesIn = (inner, outer) => {
    const bounds = boundsOf(inner), middle = halfway(bounds.slice(0, 2), bounds.slice(2));
    return inner.every((corner) => holds(outer, halfway(corner, middle)));
  };
  return liesIn(old, outline) || (liesIn(outline, old) && 3 * areaOf(outline) > areaOf(old));
}

// Whether two of its sides cross, or it has no inside.
function isTangled(polygon) {
  const parts = ([from, to], ends) => ends.reduce((sign, end) => sign * cross(minus(to, from), minus(end, from)), 1) < 0;
  const sides = sidesOf(polygon);
  return areaOf(polygon) < 4 || sides.some((one, at) => sides.slice(at + 2).some((other) => parts(one, other) && parts(other, one)));
}

function pathOf(polygon) {
  const path = new Path2D();
  for (const corner of polygon) path.lineTo(...corner);
  path.closePath();
  return path;
}

// The outline with the corners at `places` moved by whole pixels, but no further out of a photo of `size`.
function shifted(polygon, places, steps, size) {
  const bounds = boundsOf(places.map((place) => polygon[place]));
  const [right, down] = steps.map((step, axis) =>
    clamp(Math.round(step), Math.min(0, -bounds[axis]), Math.max(0, size[axis] - bounds[axis + 2])));
  return polygon.map(([x, y], place) => (places.includes(place) ? [x + right, y + down] : [x, y]));
}

// The stretches between pairs of opposite corners, or one for its bounds if the corners do not pair up.
function stretchesOf(polygon) {
  const rungs = polygon.slice(0, polygon.length / 2).map((top, at) => ({ down: minus(polygon.at(-1 - at), top), middle: halfway(top, polygon.at(-1 - at)) }));
  const stretches = rungs.slice(1).map((end, at) => ({ start: rungs[at].middle, along: minus(end.middle, rungs[at].middle), down: halfway(end.down, rungs[at].down) }));
  if (polygon.length % 2 === 0 && stretches.every(({ along, down }) => cross(along, down) > 0)) return stretches;
  const [left, top, right, bottom] = boundsOf(polygon);
  return [{ start: [left, (top + bottom) / 2], along: [right - left || 1, 0], down: [0, bottom - top || 1] }];
}

// Draws what lies under an outline as a level strip, so that it can be compared with its text at a glance.
function drawStrip(canvas, photo, size, polygon) {
  const stretches = stretchesOf(polygon), sum = (measure) => stretches.reduce((total, it) => total + measure(it), 0);
  const height = STRIP_HEIGHT / (1 + 2 * STRIP_MARGIN), margin = STRIP_MARGIN * height;
  const length = sum(({ along }) => Math.hypot(...along)), thickness = sum(({ down }) => Math.hypot(...down)) / stretches.length;
  const zoom = Math.min(height / thickness, LONGEST_STRIP / length);
  Object.assign(canvas, { width: length * zoom + 2 * margin, height: STRIP_HEIGHT });
  const pen = canvas.getContext("2d");
  let left = margin;
  stretches.forEach(({ start, along, down }, at) => {
    const width = Math.hypot(...along) * zoom;
    const toPhoto = new DOMMatrix([...along.map((it) => it / width), ...down.map((it) => it / height), ...start]);
    pen.save();
    pen.beginPath();
    pen.rect(at && Math.floor(left), 0, width + 2 * margin, STRIP_HEIGHT); // the next one paints over its far end
    pen.clip();
    pen.setTransform(toPhoto.translate(-left, -STRIP_HEIGHT / 2).inverse());
    pen.drawImage(photo, 0, 0, ...size);
    pen.restore();
    left += width;
  });
}
