// A few minutes of one SUMO run: every vehicle and signal, once a second.

class Film {
  static async of(packed) {
    const names = ["first_frame", "frame_count", "length_dm", "lane", "position_dm", "letters"];
    return packed && new Film({ ...packed, ...(await unpack(packed, names)) });
  }

  constructor(data) {
    Object.assign(this, data);
    let start = 0;
    this.tracks = Array.from(data.frame_count, (count, index) => {
      start += count;
      return { start: start - count, first: data.first_frame[index], count, length: data.length_dm[index] / 10 };
    });
  }

  // A frame holds the letters of the second that ended with it.
  colour(signal, time) {
    return signalColour(this.letters[signal * this.frames + Math.min(Math.floor(time) + 1, this.frames - 1)]);
  }

  // Where each vehicle is at this many seconds into the film, between two frames.
  *vehicles(roads, time) {
    for (const { start, first, count, length } of this.tracks) {
      if (time < first || time > first + count - 1) continue;
      const before = start + Math.max(0, Math.min(Math.floor(time - first), count - 2));
      const after = Math.min(before + 1, start + count - 1), share = time - first - (before - start);
      if (this.lane[before] < 0 || this.lane[after] < 0) continue;
      const [from, to] = [before, after].map((at) => roads.place(this.lane[at], this.position_dm[at] / 10));
      const speed = Math.hypot(to.x - from.x, to.y - from.y), course = Math.atan2(to.y - from.y, to.x - from.x);
      const [one, other] = [from, to].map(({ heading }) => (Number.isNaN(heading) ? course : heading));
      const heading = one + share * Math.atan2(Math.sin(other - one), Math.cos(other - one));
      yield { x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y), heading, speed, length };
    }
  }
}
