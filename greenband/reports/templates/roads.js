// The network's lanes, in metres, with y growing northwards.

const ROAD = 0, INSIDE_JUNCTION = 1, FOOTWAY = 2;

function shapes({ points, x_dm, y_dm }) {
  let next = 0;
  return Array.from(points, (count) => {
    const shape = [];
    for (const end = next + count; next < end; next++) {
      const x = x_dm[next] / 10, y = y_dm[next] / 10, last = shape.at(-1);
      shape.push({ x, y, along: last ? last.along + Math.hypot(x - last.x, y - last.y) : 0 });
    }
    return shape;
  });
}

const pathOf = (shape) => (shape.length ? `M${shape.map(({ x, y }) => `${x} ${y}`).join("L")}` : "");

class Roads {
  static async of({ lanes, junctions }) {
    return new Roads(await unpack(lanes, Object.keys(lanes)), await unpack(junctions, Object.keys(junctions)));
  }

  constructor(lanes, junctions) {
    const { kind, length_dm, width_dm } = lanes;
    this.lanes = shapes(lanes).map((shape, at) => ({ kind: kind[at], length: length_dm[at] / 10, width: width_dm[at] / 10, shape }));
    this.junctions = shapes(junctions).map((shape) => new Path2D(pathOf(shape)));
  }

  // SUMO's positions count a lane's stated length, which its shape need not have.
  place(laneIndex, position) {
    const { shape, length } = this.lanes[laneIndex];
    const along = (position / (length || 1)) * shape.at(-1).along;
    let index = 1;
    while (index < shape.length - 1 && shape[index].along < along) index++;
    const from = shape[index - 1], to = shape[index] ?? from, span = to.along - from.along;
    const share = span ? (along - from.along) / span : 0;
    const heading = span ? Math.atan2(to.y - from.y, to.x - from.x) : NaN;
    return { x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y), heading };
  }

  outline(wanted) {
    return this.lanes.filter(wanted).map((lane) => pathOf(lane.shape)).join("");
  }

  // One path for each width of lane of this kind.
  strokes(kind) {
    const widths = new Set(this.lanes.filter((lane) => lane.kind === kind).map((lane) => lane.width));
    return [...widths].map((width) => ({
      width,
      path: new Path2D(this.outline((lane) => lane.width === width && lane.kind === kind)),
    }));
  }
}

// The box around the lights, with their approaches.
function boxAround(lights, margin) {
  const [xs, ys] = [0, 1].map((axis) => lights.map((light) => light.at_m[axis]));
  const [left, right, bottom, top] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  return { x: (left + right) / 2, y: (bottom + top) / 2, width: right - left + 2 * margin, height: top - bottom + 2 * margin };
}
