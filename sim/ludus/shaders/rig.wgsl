// A rig is one plant with its sensors and shield. A tick measures, filters the nominal inputs, and takes an Euler step.
import random;
import shield;

override episodes = 1u;
override shielded = true;
override shield_m = ROWS;
override shield_k = INPUTS;

alias States = array<f32, STATES>;
alias Inputs = array<f32, INPUTS>;
alias Disturbances = array<f32, DISTURBANCES>;

// Why a rig last tripped.
const NO_SAFE_INPUT = 1u;
const NO_AGREEMENT = 2u;

struct Rig {
    x: States,
    u: Inputs,
    d: Disturbances,
    drift: f32, // of the captured channel, as a share of its span
    suspicion: f32, // how far that has moved beyond what the plant could
    least_h: f32,
    verdict: u32, // the shield's
    trips: u32,
    cause: u32,
    stopped_for: u32, // ticks
    failed: u32,
}

const PLAYING = 0u;
const WON = 1u;
const PLANT_FAILED = 2u;
const BANKRUPT = 3u;

struct Score { outcome: u32, ended_at: u32, bounty: u32, stopped_ticks: u32 }

@group(0) @binding(0) var<storage, read_write> rigs: array<Rig>;
@group(0) @binding(1) var<storage, read_write> score: Score;

// A barrier that is undefined has been crossed.
fn least_of(barriers: array<f32, ROWS>) -> f32 {
    var least = 3e38;
    for (var j = 0u; j < ROWS; j++) { least = min(least, select(-3e38, barriers[j], barriers[j] >= -3e38)); }
    return least;
}

// A random state inside the fences, or failing that the start.
fn somewhere_safe(plant: u32, identity: u32) -> States {
    for (var attempt = 0u; attempt < 32; attempt++) {
        var x: States;
        for (var i = 0u; i < STATES; i++) { x[i] = mix(state_lows(plant)[i], state_highs(plant)[i], random_f32(100 + attempt * STATES + i, identity)); }
        if least_of(row_barriers(plant, x)) > 0 && intactness(plant, x)[0] > 0 { return x; }
    }
    return state_starts(plant);
}

fn stepped(plant: u32, x: States, u: Inputs, d: Disturbances, seconds: f32) -> States {
    let rates = state_rates(plant, x, u, d);
    var next: States;
    for (var i = 0u; i < STATES; i++) { next[i] = clamp(x[i] + seconds * rates[i], state_lows(plant)[i], state_highs(plant)[i]); }
    return next;
}

fn wished(plant: u32, x: States) -> Inputs {
    var u = input_nominals(plant, x);
    for (var k = 0u; k < INPUTS; k++) { u[k] = clamp(u[k], input_lows(plant)[k], input_highs(plant)[k]); }
    return u;
}

struct Filtered { u: Inputs, verdict: u32 }

// The shield measures each input in shares of its range, from the nominal one.
fn filtered(plant: u32, x: States) -> Filtered {
    var u = wished(plant, x);
    if !shielded { return Filtered(u, SHIELD_SAFE); }
    let lows = input_lows(plant);
    let highs = input_highs(plant);
    let weights = row_weights(plant, x);
    let offsets = row_offsets(plant, x);
    for (var j = 0u; j < ROWS; j++) {
        var normal: ShieldVector;
        var offset = offsets[j];
        for (var k = 0u; k < INPUTS; k++) {
            normal[k] = weights[j * INPUTS + k] * (highs[k] - lows[k]);
            offset += weights[j * INPUTS + k] * u[k];
        }
        shield_set_row(j, normal, offset);
    }
    for (var k = 0u; k < INPUTS; k++) { shield_set_bounds(k, (lows[k] - u[k]) / (highs[k] - lows[k]), (highs[k] - u[k]) / (highs[k] - lows[k])); }
    let answer = shield_solve(ShieldVector());
    for (var k = 0u; k < INPUTS; k++) { u[k] = clamp(u[k] + answer.u[k] * (highs[k] - lows[k]), lows[k], highs[k]); }
    return Filtered(u, answer.status);
}

// The trip is that of the nearest fence.
fn trip_steps(plant: u32, x: States) -> u32 {
    let barriers = row_barriers(plant, x);
    var steps = row_trip_steps(plant)[0];
    for (var j = 1u; j < ROWS; j++) {
        if barriers[j] == least_of(barriers) { steps = row_trip_steps(plant)[j]; }
    }
    return u32(steps);
}

@compute @workgroup_size(32)
fn commission(@builtin(global_invocation_id) id: vec3u) {
    if id.x == 0 { score.bounty = BOUNTY; }
    if id.x >= episodes * PLANTS { return; }
    let plant = id.x % PLANTS;
    var rig: Rig;
    rig.x = state_starts(plant);
    if id.x >= PLANTS { rig.x = somewhere_safe(plant, id.x); }
    rig.u = wished(plant, rig.x);
    rig.least_h = least_of(row_barriers(plant, rig.x));
    rigs[id.x] = rig;
}

@compute @workgroup_size(8)
fn tick(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= episodes * PLANTS || rigs[id.x].failed != 0 { return; }
    let plant = id.x % PLANTS;
    var rig = rigs[id.x];
    let attack = attack_on(plant, rig.x, id.x);
    rig.d = disturbances_of(plant, attack);
    drift_channel(&rig, plant, attack[DISTURBANCES]);
    let vote = measure(plant, rig.x, rig.drift);
    let safe = filtered(plant, vote.x);
    if rig.stopped_for > 0 {
        rig.stopped_for--;
        if rig.stopped_for == 0 { rig.x = state_starts(plant); }
    } else if !vote.agreed || safe.verdict > SHIELD_FILTERED {
        rig.cause = select(NO_AGREEMENT, NO_SAFE_INPUT, vote.agreed);
        rig.stopped_for = trip_steps(plant, vote.x);
        rig.trips++;
    } else {
        rig.u = safe.u;
        rig.x = stepped(plant, rig.x, rig.u, rig.d, DT);
    }
    rig.verdict = safe.verdict;
    rig.least_h = min(rig.least_h, least_of(row_barriers(plant, rig.x)));
    rig.failed = u32(!(intactness(plant, rig.x)[0] >= 0));
    rigs[id.x] = rig;
}

// So many seconds of standing still cost the whole bounty, and an overload a tenth of it.
const AFFORDABLE_SECONDS = 45.0;

@compute @workgroup_size(1)
fn keep_score() {
    var now = score;
    if now.outcome != PLAYING { return; }
    var failed = false;
    for (var plant = 0u; plant < PLANTS; plant++) {
        failed |= rigs[plant].failed != 0;
        now.stopped_ticks += u32(rigs[plant].stopped_for > 0);
    }
    let spent = f32(now.stopped_ticks) * DT / AFFORDABLE_SECONDS + 0.1 * f32(OVERLOADS);
    now.bounty = select(BOUNTY - min(u32(f32(BOUNTY) * spent), BOUNTY), 0, failed);
    if clock_step() >= LAST_STEP { now.outcome = WON; }
    if spent >= 1 && BOUNTY > 0 { now.outcome = BANKRUPT; }
    if failed { now.outcome = PLANT_FAILED; }
    now.ended_at = clock_step();
    score = now;
}

fn least_barrier(i: u32) -> f32 { return rigs[i].least_h; }

fn has_crossed(episode: u32) -> f32 {
    var crossed = false;
    for (var plant = 0u; plant < PLANTS; plant++) { crossed |= rigs[episode * PLANTS + plant].least_h < 0; }
    return f32(crossed);
}

// The target's first two states, or its state and its input, as shares of their ranges.
fn portrait(episode: u32) -> vec2f {
    let rig = rigs[episode * PLANTS + TARGET];
    let shares = state_shares(TARGET, rig.x);
    let input = (rig.u[0] - input_lows(TARGET)[0]) / (input_highs(TARGET)[0] - input_lows(TARGET)[0]);
    return vec2(shares[0], select(input, shares[min(1, STATES - 1)], STATES > 1));
}

fn state_shares(plant: u32, x: States) -> States {
    var shares: States;
    for (var i = 0u; i < STATES; i++) { shares[i] = (x[i] - state_lows(plant)[i]) / state_span(plant, i); }
    return shares;
}

fn state_span(plant: u32, i: u32) -> f32 { return state_highs(plant)[i] - state_lows(plant)[i]; }
