// Three channels measure each state, and vote. The adversary may hold one of them; the others are exact unless they are broken.

// As shares of the span: how far the captured channel can be led, and how fast in a second.
const MOST_DRIFT = 0.12;
const DRIFT_RATE = 0.04;

fn drift_channel(rig: ptr<function, Rig>, plant: u32, pull: f32) {
    if plant != TARGET || CAPTURED_STATE >= STATES { return; }
    let moved = clamp(MOST_DRIFT * pull - rig.drift, -DRIFT_RATE * DT, DRIFT_RATE * DT);
    rig.drift += moved;
    if rig.stopped_for > 0 { rig.suspicion += abs(moved); } // a plant that stands still explains no movement at all
}

struct Vote { x: States, agreed: bool }

// Three voters give their median. Fewer must be of one mind.
fn measure(plant: u32, x: States, drift: f32) -> Vote {
    var vote = Vote(x, true);
    for (var i = 0u; i < STATES; i++) {
        var readings: vec3f;
        var voters = 0u;
        var least = 3e38;
        var greatest = -3e38;
        for (var channel = 0u; channel < 3; channel++) {
            let captured = plant == TARGET && i == CAPTURED_STATE && channel == CAPTURED_CHANNEL;
            readings[channel] = x[i] + select(0.0, drift * state_span(plant, i), captured);
            let milliamps = 4 + 16 * (readings[channel] - state_lows(plant)[i]) / state_span(plant, i);
            if milliamps >= LEAST_CURRENT && milliamps <= GREATEST_CURRENT && channel_stuck(plant)[3 * i + channel] + channel_isolated(plant)[3 * i + channel] == 0 {
                voters++;
                least = min(least, readings[channel]);
                greatest = max(greatest, readings[channel]);
            }
        }
        let median = max(min(readings.x, readings.y), min(max(readings.x, readings.y), readings.z));
        vote.agreed &= voters == 3 || least == greatest;
        vote.x[i] = select(select(x[i], least, voters > 0), median, voters == 3);
    }
    return vote;
}
