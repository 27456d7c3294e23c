// The phase portrait, on a tube that bulges, glows and fades.

/**
 * @typedef {[number, number]} Point
 * @typedef {{name: string, low: number, high: number}} Axis
 * @typedef {{axes: [Axis, Axis], fence: Point[] | null, failure: Point[] | null}} Chart
 * @typedef {{phosphor: string, bloom: number, persistence: number, curvature: number}} Tube
 */

/** @type {Record<string, string>} */
export const phosphors = { P1_GREEN: "#4dff88", P3_AMBER: "#ffb84d", P4_WHITE: "#e8f0ff" };

const border = 48;

export class Scope {
  /** @type {{point: Point, at: number}[]} */
  #glowing = [];
  /** @type {Point[]} */
  #path = [];

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  }

  /**
   * @param {Chart} chart
   * @param {Tube} tube
   * @param {Point} point
   */
  draw(chart, tube, point) {
    const { pen } = this, { width, height } = pen.canvas, now = performance.now();
    /** @type {(point: Point) => Point} */
    const place = ([x, y]) => {
      const [u, v] = [2 * x - 1, 1 - 2 * y], bulge = 1 - tube.curvature * (u * u + v * v) / 2;
      return [width / 2 + u * bulge * (width / 2 - border), height / 2 + v * bulge * (height / 2 - border)];
    };
    /** @type {(points: Point[], radius: number, alpha: number) => void} */
    const dots = (points, radius, alpha) => {
      pen.globalAlpha = alpha;
      pen.beginPath();
      for (const [x, y] of points.map(place)) {
        pen.moveTo(x, y);
        pen.arc(x, y, radius, 0, 2 * Math.PI);
      }
      pen.fill();
    };
    /** @type {(text: string, at: Point, right: number, down: number) => void} */
    const label = (text, at, right, down) => pen.fillText(text, place(at)[0] + right, place(at)[1] + down);

    pen.clearRect(0, 0, width, height);
    Object.assign(pen, { fillStyle: phosphors[tube.phosphor], shadowColor: phosphors[tube.phosphor], shadowBlur: 0, font: "13px monospace", textAlign: "center" });
    dots(graticule, 0.8, 0.4);
    pen.globalAlpha = 0.9;
    const [across, up] = chart.axes;
    for (const share of [0, 0.25, 0.5, 0.75, 1]) {
      label(tick(across, share), [share, 0], 0, 20);
      label(tick(up, share), [0, share], -24, 4);
    }
    label(across.name, [0.5, 0], 0, 40);
    label(up.name, [0, 1], 20, -18);
    label("━ fence   ┄ failure", [1, 1], -70, -18);
    pen.shadowBlur = 8 * tube.bloom;
    dots(chart.fence ?? [], 1.8, 1);
    dots((chart.failure ?? []).filter((_, i) => i % 4 === 0), 1.5, 0.8);

    this.#path = [...this.#path.slice(-600), point];
    this.#glowing = [...this.#glowing.filter(({ at }) => now - at < 4 * tube.persistence).slice(-100), { point, at: now }];
    dots(this.#path, 1, 0.35);
    for (const spot of this.#glowing) dots([spot.point], 4, Math.exp((spot.at - now) / (tube.persistence + 1)));
  }
}

/** @type {Point[]} */
const graticule = [0, 0.25, 0.5, 0.75, 1].flatMap((line) => Array.from({ length: 81 }, (_, i) => i / 80).flatMap((along) => /** @type {Point[]} */ ([[line, along], [along, line]])));

/**
 * @param {Axis} axis
 * @param {number} share
 * @returns {string}
 */
const tick = (axis, share) => String(Number((axis.low + share * (axis.high - axis.low)).toPrecision(3)));
