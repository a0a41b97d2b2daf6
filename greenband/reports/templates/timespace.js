// Time runs to the right and the corridor upwards, so a vehicle is a rising line.

const BAND_STEP_S = 0.25;

// The spans of time in which a driver who passes the first of these stop lines finds green at all of them.
function greenBands(film, stops, pace, duration) {
  const lags = stops.map((stop) => (stop.free_s - stops[0].free_s) / pace), horizon = duration - lags.at(-1);
  const bands = [];
  for (let time = 0; time < horizon; time += BAND_STEP_S) {
    if (!stops.every((stop, index) => stopColour(film, stop, time + lags[index]) === SIGNAL.green)) continue;
    if (bands.at(-1)?.to === time) bands.at(-1).to += BAND_STEP_S;
    else bands.push({ from: time, to: time + BAND_STEP_S });
  }
  return { bands, lags, share: horizon > 0 ? bands.reduce((sum, { from, to }) => sum + to - from, 0) / horizon : NaN };
}

// The most permissive of a movement's signals.
function stopColour(film, stop, time) {
  const colours = stop.signals.map((signal) => film.colour(signal, time));
  return Object.values(SIGNAL).find((colour) => colours.includes(colour));
}

class TimeSpace {
  constructor(section, streets) {
    Object.assign(this, { section, streets, corridor: section.querySelector(".corridor"), pace: section.querySelector(".pace") });
    const { corridors, lights } = streets.layout;
    this.corridor.append(...corridors.map(({ bound, stops }, index) => {
      const ends = [...new Set([stops[0].light, stops.at(-1).light])].map((light) => lightName(lights[light], 24));
      return new Option(`${bound}: ${ends.join(" → ")}`, index);
    }));
    section.hidden = !corridors.length;
    section.onchange = () => this.draw();
  }

  draw() {
    if (this.section.hidden) return;
    this.section.querySelectorAll("figure").forEach((figure, side) => {
      const { film } = this.streets.pair[side], note = figure.querySelector("small");
      const canvas = figure.querySelector("canvas"), context = blankContext(canvas);
      const share = film ? this.drawSide(context, canvas.clientWidth, canvas.clientHeight, film) : NaN;
      note.textContent = film ? (share >= 0 ? `green all the way ${Math.round(100 * share)}% of the time` : "") : NO_FILM;
    });
  }

  drawSide(context, width, height, film) {
    const { layout, duration } = this.streets, corridor = layout.corridors[this.corridor.value], { stops } = corridor;
    const low = Math.max(0, stops[0].at_m - 180), high = Math.min(corridor.length_m, stops.at(-1).at_m + 90);
    const frame = { left: 56, right: width - 24, top: 20, bottom: height - 30 };
    const x = (time) => frame.left + (time / duration) * (frame.right - frame.left);
    const y = (metres) => frame.bottom - ((metres - low) / (high - low)) * (frame.bottom - frame.top);
    this.drawAxes(context, frame, x, y, film, stops);

    context.save();
    context.beginPath();
    context.rect(frame.left, frame.top, frame.right - frame.left, frame.bottom - frame.top);
    context.clip();
    for (let index = 1; index < stops.length; index++) this.drawBands(context, x, y, film, stops.slice(index - 1, index + 1), "#dff3e7");
    const share = this.drawBands(context, x, y, film, stops, "#8fdcb0");
    this.drawTracks(context, x, y, film, new Map(corridor.lane_starts_m));
    for (const stop of stops) {
      for (let time = 0; time < duration; time++) {
        context.fillStyle = stopColour(film, stop, time);
        context.fillRect(x(time), y(stop.at_m) - 5, x(time + 1) - x(time) + 0.6, 4);
      }
    }
    context.restore();
    this.drawNames(context, frame, y, stops);
    return share;
  }

  drawAxes(context, frame, x, y, film, stops) {
    const { duration } = this.streets, step = duration > 120 ? 60 : 15;
    context.textAlign = "center";
    for (let time = (step - (film.from_s % step)) % step; time <= duration; time += step) {
      context.fillStyle = "#eceef2";
      context.fillRect(x(time), frame.top, 1, frame.bottom - frame.top + 4);
      context.fillStyle = "#5b6675";
      context.fillText(clock(film.from_s + time).slice(0, step < 60 ? 8 : 5), x(time), frame.bottom + 18);
    }
    context.textAlign = "right";
    for (const stop of spacedOut(stops, y)) context.fillText(`${whole(stop.at_m - stops[0].at_m)} m`, frame.left - 6, y(stop.at_m) + 1);
  }

  drawNames(context, frame, y, stops) {
    Object.assign(context, { textAlign: "left", lineWidth: 4, lineJoin: "round", strokeStyle: "#fff", fillStyle: "#1a2330" });
    for (const stop of spacedOut(stops, y)) {
      const place = [lightName(this.streets.layout.lights[stop.light], 36), frame.left + 4, y(stop.at_m) - 10];
      context.strokeText(...place);
      context.fillText(...place);
    }
  }

  drawBands(context, x, y, film, stops, colour) {
    const { bands, lags, share } = greenBands(film, stops, Number(this.pace.value), this.streets.duration);
    context.beginPath();
    for (const { from, to } of bands) {
      const edge = (time) => stops.map((stop, index) => [x(time + lags[index]), y(stop.at_m)]);
      [...edge(from), ...edge(to).reverse()].forEach((point, index) => context[index ? "lineTo" : "moveTo"](...point));
    }
    context.fillStyle = colour;
    context.fill();
    return share;
  }

  drawTracks(context, x, y, film, laneStarts) {
    context.beginPath();
    for (const { start, first, count } of film.tracks) {
      for (let index = 0, drawing = false; index < count; index++) {
        const metres = laneStarts.get(film.lane[start + index]) + film.position_dm[start + index] / 10;
        if (metres >= 0) context[drawing ? "lineTo" : "moveTo"](x(first + index), y(metres));
        drawing = metres >= 0;
      }
    }
    Object.assign(context, { strokeStyle: "#24344d99", lineWidth: 0.7 });
    context.stroke();
  }
}

// The stop lines that have room for a label.
function spacedOut(stops, y) {
  return stops.reduce((kept, stop) => (kept.length && y(kept.at(-1).at_m) - y(stop.at_m) < 18 ? kept : [...kept, stop]), []);
}
