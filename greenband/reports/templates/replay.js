// Two films side by side, on one clock and through one camera.

const NO_FILM = "no replay: the page had no room for it";
const PACES = [
  { name: "standing", below: 0.5, colour: "#d6452c" },
  { name: "under 20 km/h", below: 20 / 3.6, colour: "#e89a0c" },
  { name: "moving", below: Infinity, colour: "#1f4e8c" },
];
const JUNCTION_VIEW_M = 200;

class Replay {
  constructor(section, streets) {
    const part = (selector) => section.querySelector(selector), { roads } = streets;
    Object.assign(this, { streets, time: 0, playing: false, figures: [...section.querySelectorAll("figure")] });
    Object.assign(this, { button: part(".play"), slider: part("input"), clock: part("output"), speed: part(".speed") });
    this.ground = document.createElement("canvas");
    this.strokes = { footways: roads.strokes(FOOTWAY), roads: roads.strokes(ROAD), junctions: roads.strokes(INSIDE_JUNCTION) };
    part(".paces").append(...PACES.map(({ name, colour }) => html("span", {}, html("i", { style: `background:${colour}` }), name)));

    this.button.onclick = () => this.play(!this.playing);
    this.slider.oninput = () => this.show(Number(this.slider.value));
    for (const button of section.querySelectorAll(".zoom")) button.onclick = () => this.move(0, 0, Number(button.value));
    for (const canvas of section.querySelectorAll("canvas")) {
      canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
      canvas.onpointermove = (event) => event.buttons && this.move(-event.movementX, -event.movementY, 1);
      canvas.ondblclick = (event) => this.move(event.offsetX - this.width / 2, event.offsetY - this.height / 2, 2);
    }
  }

  // At one light, or at them all.
  aim(light) {
    const box = light ? boxAround([light], 0) : boxAround(this.streets.lights, 150);
    this.view = { x: box.x, y: box.y, span: Math.max(JUNCTION_VIEW_M, box.width, (box.height * 4) / 3) };
    this.draw();
  }

  move(right, down, zoom) {
    const { x, y, span } = this.view;
    this.view = { x: x + right / this.scale, y: y - down / this.scale, span: Math.min(Math.max(span / zoom, 40), 50000) };
    this.draw();
  }

  play(playing) {
    this.playing = playing;
    this.button.textContent = playing ? "Pause" : "Play";
    cancelAnimationFrame(this.request);
    let last;
    const tick = (now) => {
      const passed = Math.min((now - (last ?? now)) / 1000, 0.25);
      last = now;
      this.show((this.time + passed * this.speed.value) % this.streets.duration);
      this.request = requestAnimationFrame(tick);
    };
    if (playing) this.request = requestAnimationFrame(tick);
  }

  enterView(context) {
    context.translate(this.width / 2, this.height / 2);
    context.scale(this.scale, -this.scale);
    context.translate(-this.view.x, -this.view.y);
  }

  // The roads are drawn once for each view, and copied into every frame.
  draw() {
    const canvases = this.figures.map((figure) => figure.querySelector("canvas"));
    [this.width, this.height] = [canvases[0].clientWidth, canvases[0].clientHeight];
    this.scale = this.width / this.view.span;
    this.contexts = canvases.map((canvas) => blankContext(canvas));
    const context = blankContext(this.ground, this.width, this.height), ruler = roundBelow(this.view.span / 5);
    context.fillStyle = "#f0f4ee";
    context.fillRect(0, 0, this.width, this.height);
    context.save();
    this.enterView(context);
    const { footways, roads, junctions } = this.strokes, seam = this.scale > 1.2 ? 0.3 : 0;
    const layers = [[footways, "#e3e6e2", 0], [roads, "#fff", 0.3], [junctions, "#cbd1d8", 0.3], [roads, "#cbd1d8", -seam]];
    Object.assign(context, { lineJoin: "round", fillStyle: "#cbd1d8" });
    for (const junction of this.streets.roads.junctions) context.fill(junction);
    for (const [strokes, colour, extra] of layers) {
      for (const { width, path } of strokes) {
        Object.assign(context, { strokeStyle: colour, lineWidth: Math.max(width + extra, 1.2 / this.scale) });
        context.stroke(path);
      }
    }
    context.restore();
    context.fillStyle = "#5b6675";
    context.fillRect(16, this.height - 14, ruler * this.scale, 2);
    context.fillText(`${whole(ruler)} m`, 16, this.height - 20);
    this.slider.max = this.streets.duration;
    this.show(Math.min(this.time, this.streets.duration));
  }

  show(time) {
    this.time = this.slider.value = time;
    this.contexts.forEach((context, side) => {
      const { film } = this.streets.pair[side];
      context.drawImage(this.ground, 0, 0, this.width, this.height);
      context.save();
      this.enterView(context);
      this.figures[side].querySelector("small").textContent = film ? this.drawVehicles(context, film) : NO_FILM;
      if (film) this.drawSignals(context, film);
      context.restore();
      if (film) this.clock.value = clock(film.from_s + time);
    });
  }

  drawVehicles(context, film) {
    const paths = PACES.map(() => new Path2D()), counts = PACES.map(() => 0);
    for (const { x, y, heading, speed, length } of film.vehicles(this.streets.roads, this.time)) {
      if (Math.abs(x - this.view.x) * this.scale > this.width / 2 || Math.abs(y - this.view.y) * this.scale > this.height / 2) continue;
      const pace = PACES.findIndex(({ below }) => speed < below), drawn = Math.max(length - 0.4, 3 / this.scale);
      paths[pace].moveTo(x, y);
      paths[pace].lineTo(x - drawn * Math.cos(heading), y - drawn * Math.sin(heading));
      counts[pace]++;
    }
    context.lineWidth = Math.max(2, 2.4 / this.scale);
    for (const pace of [2, 1, 0]) {
      context.strokeStyle = PACES[pace].colour;
      context.stroke(paths[pace]);
    }
    return `standing vehicles: ${counts[0]} of ${counts[0] + counts[1] + counts[2]} in view`;
  }

  // A bar across each lane's end, shared out among its signals.
  drawSignals(context, film) {
    const { roads, layout } = this.streets;
    const thickness = Math.max(1.2, 3 / this.scale);
    for (const [lane, signals] of layout.heads) {
      const { width, length } = roads.lanes[lane], { x, y, heading } = roads.place(lane, length + 1);
      const at = (part) => {
        const left = (part / signals.length - 0.5) * width;
        return [x - left * Math.sin(heading), y + left * Math.cos(heading)];
      };
      const bar = (from, to, strokeStyle, lineWidth) => {
        Object.assign(context, { strokeStyle, lineWidth }).beginPath();
        context.moveTo(...at(from));
        context.lineTo(...at(to));
        context.stroke();
      };
      bar(0, signals.length, "#1a2330", thickness + 0.8);
      signals.forEach((signal, part) => bar(part, part + 1, film.colour(signal, this.time), thickness));
    }
  }
}
