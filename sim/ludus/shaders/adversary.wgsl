// A network from the state and the barrier's gradient, through one hidden layer, to the disturbances and a pull on the captured channel.

override adversary = 0u;
const TRAINED = 0u;
const RANDOM = 1u;

// Each layer's inputs end with a 1, for its biases.
const SENSES = 2 * STATES + 1;
const HIDDEN = 8u;
const ACTIONS = DISTURBANCES + 1;
const FIRST_LAYER = HIDDEN * SENSES;
const WEIGHTS = FIRST_LAYER + ACTIONS * (HIDDEN + 1);

// Each from -1 to 1.
alias Attack = array<f32, ACTIONS>;

@group(0) @binding(2) var<storage, read_write> weights: array<f32>;

struct Thought { senses: array<f32, SENSES>, hidden: array<f32, HIDDEN + 1>, attack: Attack }

// A smooth step from -1 to 1. Its slope is (1 - |y|)².
fn squash(x: f32) -> f32 { return x / (1 + abs(x)); }

fn finite_or_zero(x: f32) -> f32 { return select(0.0, x, x - x == 0); }

// Gives the barrier's gradient, for states that are shares of their ranges, and its size.
fn scaled_slopes(x: States, size: ptr<function, f32>) -> States {
    var slopes = target_slopes(TARGET, x);
    *size = 1e-20;
    for (var i = 0u; i < STATES; i++) {
        slopes[i] = finite_or_zero(slopes[i] * state_span(TARGET, i));
        *size += abs(slopes[i]);
    }
    return slopes;
}

fn think(x: States) -> Thought {
    var thought: Thought;
    var size: f32;
    let slopes = scaled_slopes(x, &size);
    for (var i = 0u; i < STATES; i++) {
        thought.senses[i] = 2 * state_shares(TARGET, x)[i] - 1;
        thought.senses[STATES + i] = slopes[i] / size;
    }
    thought.senses[SENSES - 1] = 1;
    thought.hidden[HIDDEN] = 1;
    for (var j = 0u; j < HIDDEN; j++) {
        var sum = 0.0;
        for (var i = 0u; i < SENSES; i++) { sum += weights[j * SENSES + i] * thought.senses[i]; }
        thought.hidden[j] = squash(sum);
    }
    for (var a = 0u; a < ACTIONS; a++) {
        var sum = 0.0;
        for (var j = 0u; j <= HIDDEN; j++) { sum += weights[FIRST_LAYER + a * (HIDDEN + 1) + j] * thought.hidden[j]; }
        thought.attack[a] = squash(sum);
    }
    return thought;
}

fn attack_on(plant: u32, x: States, identity: u32) -> Attack {
    var attack: Attack;
    if !ATTACKS || plant != TARGET || clock_step() <= SILENT_UNTIL { return attack; }
    if adversary == TRAINED { attack = think(x).attack; }
    if adversary == RANDOM { // which holds each choice for about a second
        for (var a = 0u; a < ACTIONS; a++) { attack[a] = 2 * random_fraction(random_u32_at(a, identity, clock_step() / u32(max(1 / DT, 1)))) - 1; }
    }
    return attack;
}

fn disturbance_reach(plant: u32, j: u32) -> f32 { return 0.5 * (disturbance_highs(plant)[j] - disturbance_lows(plant)[j]); }

fn disturbances_of(plant: u32, attack: Attack) -> Disturbances {
    var d: Disturbances;
    for (var j = 0u; j < DISTURBANCES; j++) { d[j] = disturbance_lows(plant)[j] + disturbance_reach(plant, j) * (1 + attack[j]); }
    return d;
}
