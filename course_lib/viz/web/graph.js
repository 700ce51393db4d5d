// Nodes, edges and messages. flatten.py draws the same curves for the PNG.

const GLIDE_MS = 260;
const MESSAGE_AT = 0.42;
const TUCK = 0.6;

function prefersStillness() {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}

function rows(columns) {
  const names = Object.keys(columns);
  return columns[names[0]].map((_, k) => {
    const row = {};
    for (const name of names) row[name] = columns[name][k];
    return row;
  });
}

const step = ([x, y], [dx, dy], length) => [x + dx * length, y + dy * length];
const perpendicular = ([x, y]) => [-y, x];

function direction([x0, y0], [x1, y1]) {
  const length = Math.hypot(x1 - x0, y1 - y0);
  return length ? [(x1 - x0) / length, (y1 - y0) / length] : [1, 0];
}

// A cubic curve from the rim of node a to the rim of node b, with its arrowhead.
function curve(a, b, edge) {
  let [start, end] = [a.at, b.at];
  let first, second;
  if (a === b) {
    const reach = a.data.radius + 38 + edge.bend;
    const angles = [a.data.away - 0.55, a.data.away + 0.55];
    [first, second] = angles.map((t) => step(start, [Math.cos(t), Math.sin(t)], reach));
  } else {
    const normal = perpendicular(direction(start, end));
    [start, end] = [start, end].map((point) => step(point, normal, edge.shift));
    const chord = [end[0] - start[0], end[1] - start[1]];
    [first, second] = [0.4, 0.6].map((t) => step(step(start, chord, t), normal, edge.bend));
  }
  const length = (6 + 1.5 * edge.width) * edge.arrow;
  const back = direction(end, second);
  const tip = step(end, back, edge.arrow ? b.data.radius + 2 + 4 * b.data.ring : TUCK * b.data.radius);
  const wings = [0.45, -0.45].map((side) =>
    step(step(tip, back, length), perpendicular(back), side * length),
  );
  const rim = step(start, direction(start, first), TUCK * a.data.radius);
  const points = [rim, first, second, step(tip, back, 0.8 * length)];
  const along = (t) => {
    const weights = [(1 - t) ** 3, 3 * (1 - t) ** 2 * t, 3 * (1 - t) * t * t, t ** 3];
    return points.reduce((sum, point, k) => step(sum, point, weights[k]), [0, 0]);
  };
  return {
    line: `M${coordinates([rim])}C${coordinates(points.slice(1))}`,
    head: edge.arrow ? `M${coordinates([tip, ...wings])}Z` : null,
    along,
  };
}

class GraphLayer {
  nodes = [];
  edges = [];
  messages = [];

  // `role` is the kind of the control that works on this graph, if any.
  constructor(parent, spec, role) {
    Object.assign(this, { spec, role });
    this.root = svg(parent, "g");
    for (const name of ["edge", "route", "node", "caption", "parcel"]) {
      this[`${name}Layer`] = svg(this.root, "g", { class: `mpx-${name}s` });
    }
  }

  update(panel) {
    const nodes = panel.nodes ? rows(panel.nodes) : [];
    const edges = panel.edges ? rows(panel.edges) : [];
    const sameNodes = nodes.length === this.nodes.length;
    const looped = new Set(edges.filter((edge) => edge.a === edge.b).map((edge) => edge.a));
    resize(this.nodes, nodes.length, (index) => this.createNode(index));
    nodes.forEach((data, k) => this.styleNode(this.nodes[k], data, looped.has(k)));
    resize(this.edges, edges.length, (index) => this.createEdge(this.edgeLayer, index));
    edges.forEach((data, k) => this.styleEdge(this.edges[k], data));
    const captioned = this.edges.filter((edge) => edge.data.text);
    fill(this.captionLayer, captioned.map(({ data: { text, faded } }) =>
      ["text", { text, class: `mpx-halo mpx-note${faded ? " mpx-faded" : ""}` }],
    ));
    captioned.forEach((edge, k) => (edge.caption = this.captionLayer.children[k]));
    for (const layer of [this.routeLayer, this.parcelLayer]) layer.replaceChildren(); // they set off anew
    this.messages = (panel.messages ?? []).map((data) => this.createMessage(data));
    if (!sameNodes) this.forgetDrags();
    this.glide(sameNodes && !prefersStillness());
  }

  forgetDrags() {
    for (const node of this.nodes) node.offset = [0, 0];
  }

  createNode(index) {
    return { root: svg(this.nodeLayer, "g", { class: "mpx-node", "data-node": index }) };
  }

  // A node or an edge gets only the parts that it needs, since each element costs time.
  styleNode(node, data, hasLoop) {
    node.data = data;
    node.root.classList.toggle("mpx-faded", Boolean(data.faded));
    set(node.root, { "aria-label": data.tip || data.name });
    const outline = (name, extra, fill, width) => {
      const d = shapePath(this.spec.shapes[data.shape], 0, 0, data.radius + extra);
      return ["path", { class: `mpx-${name}`, d, fill, "stroke-width": width }];
    };
    const label = (text, name, y, fill, size) => ["text", { text, class: name, y, fill, "font-size": size }];
    const above = Math.sin(data.away) < -0.1 !== hasLoop;
    const top = above ? -data.radius - 14 * data.note.length + 1 : data.radius + 13;
    const parts = [
      this.role && outline("cursor", 8),
      // Without its stroke, the ring hides the edges under a faded node.
      (data.ring || data.faded) && outline("ring", 4 * data.ring, null, 2.2 * data.ring),
      outline("body", 0, paint(data.fill)),
      data.size && data.text && label(data.text, null, null, paint(data.ink), data.size),
      ...data.note.map((text, row) => label(text, "mpx-halo mpx-note", top + 14 * row)),
    ];
    fill(node.root, parts.filter(Boolean));
  }

  createEdge(layer, index) {
    return { root: svg(layer, "g", { class: "mpx-edge", "data-edge": index }) };
  }

  styleEdge(edge, data) {
    Object.assign(edge, { data, caption: null });
    edge.root.classList.toggle("mpx-faded", Boolean(data.faded));
    const part = (name, fill, stroke, width, dash) =>
      ["path", { class: `mpx-${name}`, fill, stroke, "stroke-width": width, "stroke-dasharray": dash }];
    const parts = [
      (data.tip || this.role === "edges") && part("reach"),
      part("line", null, paint(data.color), data.width, data.dash || null),
      data.arrow && part("head", paint(data.color)),
    ];
    fill(edge.root, parts.filter(Boolean));
  }

  createMessage({ text, span, ...route }) {
    const color = this.spec.accent;
    const message = this.createEdge(this.routeLayer);
    this.styleEdge(message, { ...route, shift: 0, arrow: 1, width: 2.2, color });
    message.parcel = svg(this.parcelLayer, "g", { class: "mpx-parcel" });
    const [width, height] = text ? [span, 19] : [10, 10];
    const box = { x: -width / 2, y: -height / 2, width, height, rx: height / 2 };
    svg(message.parcel, "rect", { ...box, fill: color });
    svg(message.parcel, "text", { text });
    return message;
  }

  glide(animate) {
    cancelAnimationFrame(this.animation);
    const targets = this.nodes.map(({ data, offset }) => step([data.x, data.y], offset, 1));
    const origins = this.nodes.map((node, k) => (animate ? node.at : targets[k]));
    const moves = targets.map(([x, y], k) => [x - origins[k][0], y - origins[k][1]]);
    const moving = moves.some(([dx, dy]) => Math.hypot(dx, dy) > 0.01);
    const began = performance.now() - 16;
    const advance = () => {
      const left = moving ? Math.max(0, 1 - (performance.now() - began) / GLIDE_MS) : 0;
      this.nodes.forEach((node, k) => (node.at = step(targets[k], moves[k], -left * left)));
      this.place();
      if (left) this.animation = requestAnimationFrame(advance);
    };
    advance();
  }

  place() {
    for (const node of this.nodes) set(node.root, { transform: `translate(${node.at})` });
    for (const edge of [...this.edges, ...this.messages]) {
      const { a, b, bend } = edge.data;
      const { line, head, along } = curve(this.nodes[a], this.nodes[b], edge.data);
      for (let part = edge.root.firstChild; part; part = part.nextSibling) {
        set(part, { d: head && !part.nextSibling ? head : line });
      }
      if (edge.caption) {
        const { away } = this.nodes[a].data;
        const middle = along(bend && a !== b ? MESSAGE_AT : 0.5);
        const [x, y] = step(middle, [Math.cos(away), Math.sin(away)], a === b ? 9 : 0);
        set(edge.caption, { x, y });
      }
      if (edge.parcel) edge.parcel.style.offsetPath = `path("${line}")`;
    }
  }
}
