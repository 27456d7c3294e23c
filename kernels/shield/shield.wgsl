// Minimises |u − nominal|² subject to a·u + b ≥ 0 and lo ≤ u ≤ hi, by the dual active-set method of
// Goldfarb and Idnani (1983). Each turn works afresh from the set of active rows, so no error builds up.
// When the rows contradict one another, all are relaxed by the least amount that the contradiction demands.

override n = 4096u;
override m = 8u;
override k = 4u;

@group(0) @binding(0) var<storage, read_write> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> nominal: array<f32>;
@group(0) @binding(3) var<storage, read_write> lo: array<f32>;
@group(0) @binding(4) var<storage, read_write> hi: array<f32>;
@group(0) @binding(5) var<storage, read_write> u: array<f32>;
@group(0) @binding(6) var<storage, read_write> status: array<u32>;

const SAFE = 0u;
const FILTERED = 1u;
const INFEASIBLE = 2u;
const INVALID = 3u;

const TOLERANCE = 1e-4;
// Rounding leaves about this much of a point's size in a row's value.
const NOISE = 3e-7;
// A unit row this close, squared, to the span of the active rows counts as lying in it.
const DEPENDENT = 1e-11;
const SPARE = 2e-6;
const FAR = 3e38;
const NONE = 255u;

alias Vector = array<f32, k>;

// normal·u + offset + give·relaxation ≥ 0. Bounds have no give. An empty slot is all zeros.
struct Row { normal: Vector, offset: f32, give: f32 }

// The problem's rows at unit length, then its bounds.
var<private> rows: array<Row, m + 2 * k>;
var<private> slots: array<Row, k>;
var<private> relaxation: f32;
// The active normals, as the upper triangle `mixture` times the orthonormal `basis`.
var<private> basis: array<Vector, k>;
var<private> mixture: array<Vector, k>;
var<private> inverse_diagonal: Vector;

fn finite(x: f32) -> bool { return x - x == 0; }

fn inner(x: Vector, y: Vector) -> f32 {
    var sum = x[0] * y[0];
    for (var d = 1u; d < k; d++) { sum += x[d] * y[d]; }
    return sum;
}

fn add_multiple(x: ptr<function, Vector>, scale: f32, y: Vector) {
    for (var d = 0u; d < k; d++) { x[d] += scale * y[d]; }
}

fn magnitude(x: Vector) -> f32 {
    var sum = 0.0;
    for (var d = 0u; d < k; d++) { sum += abs(x[d]); }
    return sum;
}

fn slack(row: Row, point: Vector) -> f32 { return inner(row.normal, point) + (row.offset + row.give * relaxation); }

// Gives INVALID, INFEASIBLE if some row can never hold, or else SAFE.
fn read_rows(problem: u32) -> u32 {
    var verdict = SAFE;
    for (var j = 0u; j < m; j++) {
        var row = Row(Vector(), b[problem * m + j], 1);
        var largest = 0.0;
        var valid = finite(row.offset);
        for (var d = 0u; d < k; d++) { row.normal[d] = a[(problem * m + j) * k + d]; }
        for (var d = 0u; d < k; d++) {
            valid &= finite(row.normal[d]);
            largest = max(largest, abs(row.normal[d]));
        }
        // Scaling by a power of two first keeps the squares within range.
        let scale = bitcast<f32>(0x7f000000 - min(bitcast<u32>(largest) & 0x7f800000, 0x7e800000));
        for (var d = 0u; d < k; d++) { row.normal[d] *= scale; }
        let shrink = inverseSqrt(inner(row.normal, row.normal));
        for (var d = 0u; d < k; d++) { row.normal[d] *= shrink; }
        let offset = row.offset * scale * shrink;
        let hopeless = select(offset < -1e30, row.offset < 0, largest == 0);
        verdict = max(verdict, select(INVALID, select(SAFE, INFEASIBLE, hopeless), valid));
        row.offset = clamp(offset, -1e30, FAR);
        if largest == 0 { row = Row(Vector(), FAR, 1); }
        rows[j] = row;
    }
    return verdict;
}

// Fills in the nominal point and the bounds' rows, and tells whether they are valid.
fn read_box(problem: u32, wish: ptr<function, Vector>) -> bool {
    var valid = true;
    for (var d = 0u; d < k; d++) {
        let least = lo[problem * k + d];
        let most = hi[problem * k + d];
        wish[d] = nominal[problem * k + d];
        valid &= finite(wish[d]) & (least <= most);
        rows[m + d].normal[d] = 1;
        rows[m + d].offset = select(FAR, -least, finite(least));
        rows[m + k + d].normal[d] = -1;
        rows[m + k + d].offset = select(FAR, most, finite(most));
    }
    return valid;
}

// Takes out of x its parts along the first `count` basis vectors, and gives their sizes.
fn split(x: ptr<function, Vector>, count: u32) -> Vector {
    var parts: Vector;
    // The second sweep removes what rounding left of the first.
    for (var sweep = 0; sweep < 2; sweep++) {
        for (var i = 0u; i < count; i++) {
            let part = inner(basis[i], *x);
            add_multiple(x, -part, basis[i]);
            parts[i] += part;
        }
    }
    return parts;
}

fn factorise() {
    for (var i = 0u; i < k; i++) {
        var rest = slots[i].normal;
        mixture[i] = split(&rest, i);
        let square = inner(rest, rest);
        inverse_diagonal[i] = select(0.0, inverseSqrt(square), square > 0);
        for (var d = 0u; d < k; d++) { basis[i][d] = rest[d] * inverse_diagonal[i]; }
    }
}

// Moves a point onto the active rows by the shortest way, and gives the move in terms of the basis.
fn project(point: ptr<function, Vector>) -> Vector {
    var parts: Vector;
    for (var i = 0u; i < k; i++) {
        parts[i] = -(slack(slots[i], *point) + inner(mixture[i], parts)) * inverse_diagonal[i];
    }
    for (var i = 0u; i < k; i++) { add_multiple(point, parts[i], basis[i]); }
    return parts;
}

// Turns a vector in terms of the basis into one in terms of the active normals.
fn in_normals(parts: Vector) -> Vector {
    var rest = parts;
    var weights: Vector;
    for (var i = k - 1; i < k; i--) {
        weights[i] = rest[i] * inverse_diagonal[i];
        add_multiple(&rest, -weights[i], mixture[i]);
    }
    return weights;
}

fn most_violated(point: Vector, tolerance: f32) -> u32 {
    var worst = NONE;
    var least = -tolerance;
    for (var j = 0u; j < m + 2 * k; j++) {
        let value = slack(rows[j], point);
        if value < least {
            least = value;
            worst = j;
        }
    }
    return worst;
}

// One move towards making a violated row active. Tells whether another row had to make way first.
fn admit(row: Row, violation: f32, multipliers: Vector) -> bool {
    var direction = row.normal;
    let rates = in_normals(split(&direction, k));
    let square = inner(direction, direction);
    var reach = select(FAR, violation / square, square > DEPENDENT);
    var leaving = NONE;
    var vacant = NONE;
    var give = row.give;
    for (var i = 0u; i < k; i++) {
        if rates[i] > 0 && multipliers[i] / rates[i] < reach {
            reach = multipliers[i] / rates[i];
            leaving = i;
        }
        if inverse_diagonal[i] == 0 { vacant = i; }
        give -= rates[i] * slots[i].give;
    }
    let contradiction = leaving == NONE && !(square > DEPENDENT);
    // A little more than the least relaxation leaves room for rounding, where the least would leave a single point.
    if contradiction { relaxation += violation / max(give, 1e-6) + SPARE * (1 + relaxation); }
    for (var i = 0u; i < k; i++) {
        if i == vacant && leaving == NONE { slots[i] = row; }
        if i == leaving || contradiction { slots[i] = Row(); }
    }
    return leaving != NONE;
}

fn nearest_allowed(wish: Vector) -> Vector {
    var point = wish;
    var entering = most_violated(point, min(NOISE * magnitude(point), TOLERANCE));
    var multipliers: Vector;
    for (var turn = 0u; turn < 16 * (m + k) && entering != NONE; turn++) {
        let row = rows[entering];
        let still_entering = admit(row, -slack(row, point), multipliers);
        factorise();
        point = wish;
        multipliers = in_normals(project(&point));
        _ = project(&point);
        if !still_entering { entering = most_violated(point, NOISE * (magnitude(point) + relaxation) + 1e-7); }
    }
    return point;
}

@compute @workgroup_size(32)
fn solve(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= n { return; }
    var wish: Vector;
    var point: Vector;
    var verdict = max(read_rows(id.x), select(INVALID, SAFE, read_box(id.x, &wish)));
    if verdict != INVALID {
        point = nearest_allowed(wish);
        for (var d = 0u; d < k; d++) {
            point[d] = clamp(point[d], -rows[m + d].offset, rows[m + k + d].offset);
            if point[d] != wish[d] { verdict = max(verdict, FILTERED); }
        }
        // The verdict rests on the answer itself, however the search went.
        relaxation = 0;
        if most_violated(point, TOLERANCE + 2 * NOISE * magnitude(point)) != NONE { verdict = INFEASIBLE; }
    }
    for (var d = 0u; d < k; d++) { u[id.x * k + d] = point[d]; }
    status[id.x] = verdict;
}
