override size = 64u;
override loss = 0.002;

@group(0) @binding(0) var<storage, read_write> temperature: array<f32>;
@group(0) @binding(1) var<storage, read> power: f32;

struct Cell { temperature: f32 }

// The heater fills one corner, a sixteenth of the room.
fn conduct(near: array<array<Cell, 3>, 3>, at: vec2u) -> Cell {
    let here = near[1][1].temperature;
    let around = (near[1][0].temperature + near[1][2].temperature) + (near[0][1].temperature + near[2][1].temperature);
    return Cell(here + 0.2 * (around - 4 * here) - loss * here + select(0, power, all(at < vec2(size / 4))));
}
