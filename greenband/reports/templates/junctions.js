// The maps of delay, the table of junctions and the table of movements.

const LEVELS = [
  { name: "A", upTo: 10, fill: "#0b7a55", ink: "#fff" },
  { name: "B", upTo: 20, fill: "#6cc08b", ink: "#10281b" },
  { name: "C", upTo: 35, fill: "#f2e07a", ink: "#3a3205" },
  { name: "D", upTo: 55, fill: "#f5a44a", ink: "#3d2202" },
  { name: "E", upTo: 80, fill: "#d6452c", ink: "#fff" },
  { name: "F", upTo: Infinity, fill: "#7d1128", ink: "#fff" },
];
const levelOf = (delay) => LEVELS.find((level) => Number(delay.toFixed(1)) <= level.upTo);
const chip = ({ name, fill, ink }) => html("span", { className: "level", style: `background:${fill};color:${ink}` }, name);

// Each light's summed delay and its delay per vehicle, which is NaN where nobody came.
function lightDelays(layout, controller) {
  const totals = layout.lights.map(() => 0);
  layout.movements.forEach(({ light }, index) => (totals[light] += controller.total_delay_s[index]));
  return totals.map((total, light) => ({ total, mean: total / (controller.light_vehicles[light] || NaN) }));
}

// Nudge points until no marker hides another.
function apart(points, gap) {
  for (let round = 0; round < Math.min(20, 2e6 / points.length ** 2 - 1); round++) {
    for (const one of points) {
      for (const other of points) {
        const [dx, dy] = [other[0] - one[0], other[1] - one[1] || 0.01], overlap = (gap / Math.hypot(dx, dy) - 1) / 2;
        if (one === other || overlap <= 0) continue;
        [one[0], one[1], other[0], other[1]] = [one[0] - dx * overlap, one[1] - dy * overlap, other[0] + dx * overlap, other[1] + dy * overlap];
      }
    }
  }
  return points;
}

class Junctions {
  constructor(root, streets) {
    Object.assign(this, { root, streets });
    this.outline = streets.roads.outline((lane) => lane.kind <= INSIDE_JUNCTION);
    const range = (level, index) => (level.upTo < Infinity ? `up to ${level.upTo} s` : `over ${LEVELS[index - 1].upTo} s`);
    root.querySelector(".levels").append(...LEVELS.map((level, index) => html("span", {}, chip(level), range(level, index))));
  }

  draw() {
    const { layout, pair, lights } = this.streets;
    const delays = pair.map((controller) => lightDelays(layout, controller));
    this.root.querySelectorAll(".maps figure").forEach((figure, side) => this.drawMap(figure, delays[side]));
    this.root.querySelector(".junctions tbody").replaceChildren(...lights.map((light) => this.row(light, delays)));
  }

  drawMap(figure, delays) {
    const { lights } = this.streets, box = boxAround(lights, 130), width = 580;
    const scale = Math.min((width - 50) / box.width, (lights.length > 1 ? 470 : 200) / box.height), height = Math.max(200, box.height * scale + 50);
    const radius = Math.max(5, Math.min(19, 62 / Math.sqrt(lights.length)));
    const places = apart(lights.map(({ at_m }) => [width / 2 + (at_m[0] - box.x) * scale, height / 2 - (at_m[1] - box.y) * scale]), 2 * radius);
    const markers = lights.filter((light) => delays[light.index].mean >= 0).reverse().map((light) => {
      const { mean } = delays[light.index], level = levelOf(mean);
      const marker = svg("g", { class: "marker", transform: `translate(${places[lights.indexOf(light)]})`, tabindex: 0, role: "button" },
        svg("title", {}, `${lightName(light, 80)}: ${mean.toFixed(1)} s, level ${level.name}`),
        svg("circle", { r: radius, fill: level.fill }),
        svg("text", { y: radius * 0.3, fill: level.ink, "font-size": radius * 0.84 }, radius > 8 ? whole(mean) : ""));
      return this.choosing(marker, light);
    });
    const transform = `translate(${width / 2} ${height / 2}) scale(${scale} ${-scale}) translate(${-box.x} ${-box.y})`;
    const ruler = roundBelow(110 / scale), map = figure.querySelector("svg");
    map.setAttribute("viewBox", `0 0 ${width} ${height}`);
    map.replaceChildren(
      svg("path", { d: this.outline, transform, "stroke-width": Math.max(3.4, 1.3 / scale) }),
      svg("rect", { x: 16, y: height - 14, width: ruler * scale, height: 2, fill: "#5b6675" }),
      svg("text", { x: 16, y: height - 20, fill: "#5b6675", "font-size": 11 }, `${whole(ruler)} m`),
      ...markers);
    const counts = LEVELS.map((level) => [delays.filter(({ mean }) => levelOf(mean) === level).length, level.name]);
    figure.querySelector("small").textContent = counts.filter(([count]) => count).map((each) => each.join(" at ")).join(", ");
  }

  row(light, delays) {
    const [before, after] = delays.map((each) => each[light.index].mean), change = after - before;
    const cell = (mean) => html("td", {}, ...(mean >= 0 ? [`${mean.toFixed(1)} s`, chip(levelOf(mean))] : ["–"]));
    const signed = Number.isNaN(change) ? "–" : `${change < 0 ? "−" : "+"}${Math.abs(change).toFixed(1)} s`;
    const row = html("tr", {},
      html("td", { title: light.id }, lightName(light, 70), html("small", {}, light.streets && shortened(light.id, 70))),
      html("td", {}, whole(this.streets.pair[0].light_vehicles[light.index] ?? 0)), cell(before), cell(after),
      html("td", { className: change <= -1 ? "gain" : change >= 1 ? "loss" : "" }, signed));
    return this.choosing(row, light);
  }

  choosing(element, light) {
    element.dataset.light = light.index;
    element.onclick = () => this.streets.choose(light.index);
    element.onkeydown = (event) => event.key === "Enter" && element.onclick();
    return element;
  }

  drawMovements(light) {
    const { layout, pair } = this.streets;
    for (const each of this.root.querySelectorAll("[data-light]")) each.classList.toggle("chosen", +each.dataset.light === light);
    const rank = ({ bound, from, turn }) => [bound, from, ["U-turn", "left", "half left", "through", "half right", "right"].indexOf(turn)].join();
    const movements = layout.movements
      .map((movement, index) => ({ ...movement, index }))
      .filter((movement) => movement.light === light && pair.some((each) => each.vehicles[movement.index]))
      .sort((one, other) => rank(one).localeCompare(rank(other)));
    const delays = movements.map(({ index }) => pair.map((each) => each.total_delay_s[index] / (each.vehicles[index] || NaN)));
    const queues = movements.map(({ index }) => pair.map((each) => each.queue_m[index]));
    const bars = (all, row, label) => {
      const top = Math.max(1, ...all.flat().filter(Number.isFinite));
      return html("td", {}, ...all[row].map((value, side) => html("div", { className: "bar" },
        html("i", { className: side ? "second" : "first", style: `width:calc((100% - 100px) * ${value / top || 0})` }),
        ...(value >= 0 ? label(value) : ["–"]))));
    };
    this.root.querySelector(".movements tbody").replaceChildren(...movements.map((movement, row) => html("tr", {},
      html("td", {}, `${movement.bound} ${movement.turn}`, html("small", {}, `${movement.from} → ${movement.to}`)),
      html("td", { className: "count" }, whole(Math.max(...pair.map((each) => each.vehicles[movement.index])))),
      bars(delays, row, (delay) => [`${delay.toFixed(1)} s`, chip(levelOf(delay))]),
      bars(queues, row, (queue) => [queue > layout.before_m - 10 ? `${layout.before_m - 10} m or more` : `${whole(queue)} m`]))));
  }
}
