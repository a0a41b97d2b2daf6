// Ties a case's figures to the two controllers and the junction that the reader has chosen.

class Streets {
  static async open(root) {
    const data = JSON.parse(root.querySelector("script").textContent);
    for (const controller of data.controllers) controller.film = await Film.of(controller.film);
    return new Streets(root, data, await Roads.of(data.layout));
  }

  constructor(root, { layout, controllers, pair }, roads) {
    Object.assign(this, { root, layout, controllers, roads });
    const delays = lightDelays(layout, controllers[pair[0]]);
    this.lights = layout.lights
      .map((light, index) => ({ ...light, index }))
      .filter((light) => light.at_m)
      .sort((one, other) => delays[other.index].total - delays[one.index].total);

    this.sides = [...root.querySelectorAll("select.controller")];
    this.sides.forEach((select, side) => {
      select.append(...controllers.map(({ name }, index) => new Option(name, index, false, index === pair[side])));
      select.onchange = () => this.compare();
    });
    this.pickers = [...root.querySelectorAll("select.junction")];
    this.pickers[1].append(new Option("All junctions", -1));
    for (const select of this.pickers) {
      select.append(...this.lights.map((light) => new Option(lightName(light, 60), light.index)));
      select.onchange = () => (select.value < 0 ? this.replay.aim() : this.choose(Number(select.value)));
    }

    this.junctions = new Junctions(root, this);
    this.timeSpace = new TimeSpace(root.querySelector(".timespace"), this);
    this.replay = new Replay(root.querySelector(".replay"), this);
    this.readPair();
    this.choose(this.lights[0].index);
    this.compare();
    new ResizeObserver(() => [this.timeSpace, this.replay].forEach((figure) => figure.draw())).observe(root);
    root.classList.add("ready");
  }

  readPair() {
    this.pair = this.sides.map((select) => this.controllers[select.value]);
    this.duration = Math.max(1, Math.min(...this.pair.map(({ film }) => (film ? film.frames - 1 : 3600))));
    for (const label of this.root.querySelectorAll("[data-name]")) label.textContent = this.pair[label.dataset.name].name;
  }

  compare() {
    this.readPair();
    for (const figure of [this.junctions, this.timeSpace, this.replay]) figure.draw();
    this.junctions.drawMovements(Number(this.pickers[0].value));
  }

  choose(light) {
    for (const select of this.pickers) select.value = light;
    this.junctions.drawMovements(light);
    this.replay.aim(this.layout.lights[light]);
  }
}

document.querySelectorAll(".streets").forEach(Streets.open);
