// Gradient descent on the mean of ḣ + γh + λ|attack|² over many plants, which run under their nominal inputs and the attack.
// A pull on the captured channel counts as the fall in h that a fooled shield would allow. Each plant's loss is divided
// by the most that an attack could change it, so that one step suits any units.

override trainers = 2048u;
override training_every = 10u;

const LAMBDA = 0.02;
const SHARES = 32u;
const BOUT_LESSONS = 64u;

// A lesson is a plant's senses and hidden values, the loss's derivatives by the sums of both layers, and the loss.
const HIDDEN_AT = SENSES;
const HIDDEN_ERRORS_AT = HIDDEN_AT + HIDDEN + 1;
const ACTION_ERRORS_AT = HIDDEN_ERRORS_AT + HIDDEN;
const LOSS_AT = ACTION_ERRORS_AT + ACTIONS;
const LESSON = LOSS_AT + 1;

@group(0) @binding(3) var<storage, read_write> sparring: array<States>;
@group(0) @binding(4) var<storage, read_write> lessons: array<f32>;
@group(0) @binding(5) var<storage, read_write> partial: array<f32>;
@group(0) @binding(6) var<storage, read_write> gradient: array<f32>; // and then the loss

@compute @workgroup_size(32)
fn enlist(@builtin(global_invocation_id) id: vec3u) {
    if id.x < trainers { sparring[id.x] = somewhere_safe(TARGET, ~id.x); }
}

fn first_weight(w: u32) -> f32 { return select(0.2, 1.0, w < FIRST_LAYER) * (random_f32(20, WEIGHT_SEED + w) - 0.5); }

@compute @workgroup_size(32)
fn forget(@builtin(global_invocation_id) id: vec3u) {
    if id.x < WEIGHTS { weights[id.x] = first_weight(id.x); }
}

// The derivatives of the loss by the attack, apart from its own cost.
fn leverage(x: States) -> Attack {
    var lever: Attack;
    for (var j = 0u; j < DISTURBANCES; j++) { lever[j] = finite_or_zero(target_pushes(TARGET, x)[j] * disturbance_reach(TARGET, j)); }
    var size: f32;
    if CAPTURED_STATE < STATES { lever[DISTURBANCES] = -TARGET_GAMMA * MOST_DRIFT * scaled_slopes(x, &size)[min(CAPTURED_STATE, STATES - 1)]; }
    return lever;
}

@compute @workgroup_size(32)
fn spar(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= trainers { return; }
    let x = sparring[id.x];
    let thought = think(x);
    let u = wished(TARGET, x);
    let d = disturbances_of(TARGET, thought.attack);
    let lever = leverage(x);
    var scale = 1e-20;
    for (var a = 0u; a < ACTIONS; a++) { scale += abs(lever[a]); }
    var loss = TARGET_GAMMA * target_barrier(TARGET, x)[0] + lever[DISTURBANCES] * thought.attack[DISTURBANCES];
    for (var i = 0u; i < STATES; i++) { loss += target_slopes(TARGET, x)[i] * state_rates(TARGET, x, u, d)[i]; }
    loss = clamp(finite_or_zero(loss / scale), -1e6, 1e6);

    var lesson: array<f32, LESSON>;
    for (var i = 0u; i < SENSES; i++) { lesson[i] = thought.senses[i]; }
    for (var j = 0u; j <= HIDDEN; j++) { lesson[HIDDEN_AT + j] = thought.hidden[j]; }
    for (var a = 0u; a < ACTIONS; a++) {
        let action = thought.attack[a];
        let error = (lever[a] / scale + 2 * LAMBDA * action) * (1 - abs(action)) * (1 - abs(action));
        loss += LAMBDA * action * action;
        lesson[ACTION_ERRORS_AT + a] = error;
        for (var j = 0u; j < HIDDEN; j++) {
            lesson[HIDDEN_ERRORS_AT + j] += error * weights[FIRST_LAYER + a * (HIDDEN + 1) + j] * (1 - abs(thought.hidden[j])) * (1 - abs(thought.hidden[j]));
        }
    }
    lesson[LOSS_AT] = loss;
    for (var i = 0u; i < LESSON; i++) { lessons[id.x * LESSON + i] = lesson[i]; }

    var next = stepped(TARGET, x, u, d, DT * f32(min(training_every, 10)));
    if !(target_barrier(TARGET, next)[0] >= 0) || random_u32(21, id.x) % BOUT_LESSONS == 0 { next = somewhere_safe(TARGET, ~id.x); }
    sparring[id.x] = next;
}

// A weight's derivative is the product of two numbers of a lesson. The loss is one times the senses' closing 1.
fn factors_of(w: u32) -> vec2u {
    if w < FIRST_LAYER { return vec2(HIDDEN_ERRORS_AT + w / SENSES, w % SENSES); }
    if w < WEIGHTS { return vec2(ACTION_ERRORS_AT + (w - FIRST_LAYER) / (HIDDEN + 1), HIDDEN_AT + (w - FIRST_LAYER) % (HIDDEN + 1)); }
    return vec2(LOSS_AT, SENSES - 1);
}

@compute @workgroup_size(32)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= (WEIGHTS + 1) * SHARES { return; }
    let factors = factors_of(id.x / SHARES);
    var sum = 0.0;
    for (var plant = id.x % SHARES; plant < trainers; plant += SHARES) { sum += lessons[plant * LESSON + factors.x] * lessons[plant * LESSON + factors.y]; }
    partial[id.x] = sum;
}

@compute @workgroup_size(32)
fn descend(@builtin(global_invocation_id) id: vec3u) {
    if id.x > WEIGHTS { return; }
    var sum = 0.0;
    for (var share = 0u; share < SHARES; share++) { sum += partial[id.x * SHARES + share]; }
    gradient[id.x] = sum / f32(trainers);
    if id.x < WEIGHTS {
        let wiped = clock_step() <= SILENT_UNTIL;
        weights[id.x] = select(weights[id.x] - GRADIENT_STEP * gradient[id.x], first_weight(id.x), wiped);
    }
}
