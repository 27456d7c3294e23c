// Minimises |u − nominal|² subject to a·u + b ≥ 0 and lo ≤ u ≤ hi, by the dual active-set method of
// Goldfarb and Idnani (1983). Each turn works afresh from the set of active rows, so no error builds up.
// When the rows contradict one another, all are relaxed by the least amount that the contradiction demands.
//
// Declare shield_m, the number of rows, and shield_k, the number of inputs. An invocation solves one problem:
// it sets every row and every input's bounds, and then calls shield_solve.

const SHIELD_SAFE = 0u;
const SHIELD_FILTERED = 1u;
const SHIELD_INFEASIBLE = 2u;
const SHIELD_INVALID = 3u;

const SHIELD_TOLERANCE = 1e-4;
// Rounding leaves about this much of a point's size in a row's value.
const SHIELD_NOISE = 3e-7;
// A unit row this close, squared, to the span of the active rows counts as lying in it.
const SHIELD_DEPENDENT = 1e-11;
const SHIELD_SPARE = 2e-6;
const SHIELD_FAR = 3e38;
const SHIELD_NONE = 255u;

alias ShieldVector = array<f32, shield_k>;

// normal·u + offset + give·relaxation ≥ 0. Bounds have no give. An empty slot is all zeros.
struct ShieldRow { normal: ShieldVector, offset: f32, give: f32 }

// The problem's rows at unit length, then its bounds.
var<private> shield_rows: array<ShieldRow, shield_m + 2 * shield_k>;
var<private> shield_slots: array<ShieldRow, shield_k>;
var<private> shield_relaxation: f32;
// The active normals, as the upper triangle `mixture` times the orthonormal `basis`.
var<private> shield_basis: array<ShieldVector, shield_k>;
var<private> shield_mixture: array<ShieldVector, shield_k>;
var<private> shield_inverse_diagonal: ShieldVector;
// What the rows and bounds alone say.
var<private> shield_verdict: u32;

struct ShieldAnswer { u: ShieldVector, status: u32 }

fn shield_finite(x: f32) -> bool { return x - x == 0; }

fn shield_inner(x: ShieldVector, y: ShieldVector) -> f32 {
    var sum = x[0] * y[0];
    for (var d = 1u; d < shield_k; d++) { sum += x[d] * y[d]; }
    return sum;
}

fn shield_add_multiple(x: ptr<function, ShieldVector>, scale: f32, y: ShieldVector) {
    for (var d = 0u; d < shield_k; d++) { x[d] += scale * y[d]; }
}

fn shield_magnitude(x: ShieldVector) -> f32 {
    var sum = 0.0;
    for (var d = 0u; d < shield_k; d++) { sum += abs(x[d]); }
    return sum;
}

fn shield_slack(row: ShieldRow, point: ShieldVector) -> f32 { return shield_inner(row.normal, point) + (row.offset + row.give * shield_relaxation); }

fn shield_set_row(j: u32, a: ShieldVector, b: f32) {
    var row = ShieldRow(a, b, 1);
    var largest = 0.0;
    var valid = shield_finite(row.offset);
    for (var d = 0u; d < shield_k; d++) {
        valid &= shield_finite(row.normal[d]);
        largest = max(largest, abs(row.normal[d]));
    }
    // Scaling by a power of two first keeps the squares within range.
    let scale = bitcast<f32>(0x7f000000 - min(bitcast<u32>(largest) & 0x7f800000, 0x7e800000));
    for (var d = 0u; d < shield_k; d++) { row.normal[d] *= scale; }
    let shrink = inverseSqrt(shield_inner(row.normal, row.normal));
    for (var d = 0u; d < shield_k; d++) { row.normal[d] *= shrink; }
    let offset = row.offset * scale * shrink;
    let hopeless = select(offset < -1e30, row.offset < 0, largest == 0);
    shield_verdict = max(shield_verdict, select(SHIELD_INVALID, select(SHIELD_SAFE, SHIELD_INFEASIBLE, hopeless), valid));
    row.offset = clamp(offset, -1e30, SHIELD_FAR);
    if largest == 0 { row = ShieldRow(ShieldVector(), SHIELD_FAR, 1); }
    shield_rows[j] = row;
}

// An infinite bound means none.
fn shield_set_bounds(d: u32, least: f32, most: f32) {
    shield_verdict = select(SHIELD_INVALID, shield_verdict, least <= most);
    shield_rows[shield_m + d].normal[d] = 1;
    shield_rows[shield_m + d].offset = select(SHIELD_FAR, -least, shield_finite(least));
    shield_rows[shield_m + shield_k + d].normal[d] = -1;
    shield_rows[shield_m + shield_k + d].offset = select(SHIELD_FAR, most, shield_finite(most));
}

// Takes out of x its parts along the first `count` basis vectors, and gives their sizes.
fn shield_split(x: ptr<function, ShieldVector>, count: u32) -> ShieldVector {
    var parts: ShieldVector;
    // The second sweep removes what rounding left of the first.
    for (var sweep = 0; sweep < 2; sweep++) {
        for (var i = 0u; i < count; i++) {
            let part = shield_inner(shield_basis[i], *x);
            shield_add_multiple(x, -part, shield_basis[i]);
            parts[i] += part;
        }
    }
    return parts;
}

fn shield_factorise() {
    for (var i = 0u; i < shield_k; i++) {
        var rest = shield_slots[i].normal;
        shield_mixture[i] = shield_split(&rest, i);
        let square = shield_inner(rest, rest);
        shield_inverse_diagonal[i] = select(0.0, inverseSqrt(square), square > 0);
        for (var d = 0u; d < shield_k; d++) { shield_basis[i][d] = rest[d] * shield_inverse_diagonal[i]; }
    }
}

// Moves a point onto the active rows by the shortest way, and gives the move in terms of the basis.
fn shield_project(point: ptr<function, ShieldVector>) -> ShieldVector {
    var parts: ShieldVector;
    for (var i = 0u; i < shield_k; i++) {
        parts[i] = -(shield_slack(shield_slots[i], *point) + shield_inner(shield_mixture[i], parts)) * shield_inverse_diagonal[i];
    }
    for (var i = 0u; i < shield_k; i++) { shield_add_multiple(point, parts[i], shield_basis[i]); }
    return parts;
}

// Turns a vector in terms of the basis into one in terms of the active normals.
fn shield_in_normals(parts: ShieldVector) -> ShieldVector {
    var rest = parts;
    var weights: ShieldVector;
    for (var i = shield_k - 1; i < shield_k; i--) {
        weights[i] = rest[i] * shield_inverse_diagonal[i];
        shield_add_multiple(&rest, -weights[i], shield_mixture[i]);
    }
    return weights;
}

fn shield_most_violated(point: ShieldVector, tolerance: f32) -> u32 {
    var worst = SHIELD_NONE;
    var least = -tolerance;
    for (var j = 0u; j < shield_m + 2 * shield_k; j++) {
        let value = shield_slack(shield_rows[j], point);
        if value < least {
            least = value;
            worst = j;
        }
    }
    return worst;
}

// One move towards making a violated row active. Tells whether another row had to make way first.
fn shield_admit(row: ShieldRow, violation: f32, multipliers: ShieldVector) -> bool {
    var direction = row.normal;
    let rates = shield_in_normals(shield_split(&direction, shield_k));
    let square = shield_inner(direction, direction);
    var reach = select(SHIELD_FAR, violation / square, square > SHIELD_DEPENDENT);
    var leaving = SHIELD_NONE;
    var vacant = SHIELD_NONE;
    var give = row.give;
    for (var i = 0u; i < shield_k; i++) {
        if rates[i] > 0 && multipliers[i] / rates[i] < reach {
            reach = multipliers[i] / rates[i];
            leaving = i;
        }
        if shield_inverse_diagonal[i] == 0 { vacant = i; }
        give -= rates[i] * shield_slots[i].give;
    }
    let contradiction = leaving == SHIELD_NONE && !(square > SHIELD_DEPENDENT);
    // A little more than the least relaxation leaves room for rounding, where the least would leave a single point.
    if contradiction { shield_relaxation += violation / max(give, 1e-6) + SHIELD_SPARE * (1 + shield_relaxation); }
    for (var i = 0u; i < shield_k; i++) {
        if i == vacant && leaving == SHIELD_NONE { shield_slots[i] = row; }
        if i == leaving || contradiction { shield_slots[i] = ShieldRow(); }
    }
    return leaving != SHIELD_NONE;
}

fn shield_nearest_allowed(wish: ShieldVector) -> ShieldVector {
    var point = wish;
    var entering = shield_most_violated(point, min(SHIELD_NOISE * shield_magnitude(point), SHIELD_TOLERANCE));
    var multipliers: ShieldVector;
    for (var turn = 0u; turn < 16 * (shield_m + shield_k) && entering != SHIELD_NONE; turn++) {
        let row = shield_rows[entering];
        let still_entering = shield_admit(row, -shield_slack(row, point), multipliers);
        shield_factorise();
        point = wish;
        multipliers = shield_in_normals(shield_project(&point));
        _ = shield_project(&point);
        if !still_entering { entering = shield_most_violated(point, SHIELD_NOISE * (shield_magnitude(point) + shield_relaxation) + 1e-7); }
    }
    return point;
}

fn shield_solve(wish: ShieldVector) -> ShieldAnswer {
    var point: ShieldVector;
    var verdict = shield_verdict;
    for (var d = 0u; d < shield_k; d++) { verdict = select(SHIELD_INVALID, verdict, shield_finite(wish[d])); }
    if verdict != SHIELD_INVALID {
        point = shield_nearest_allowed(wish);
        for (var d = 0u; d < shield_k; d++) {
            point[d] = clamp(point[d], -shield_rows[shield_m + d].offset, shield_rows[shield_m + shield_k + d].offset);
            if point[d] != wish[d] { verdict = max(verdict, SHIELD_FILTERED); }
        }
        // The verdict rests on the answer itself, however the search went.
        shield_relaxation = 0;
        if shield_most_violated(point, SHIELD_TOLERANCE + 2 * SHIELD_NOISE * shield_magnitude(point)) != SHIELD_NONE { verdict = SHIELD_INFEASIBLE; }
    }
    return ShieldAnswer(point, verdict);
}
