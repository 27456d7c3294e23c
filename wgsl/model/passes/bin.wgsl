// Lists points by cell, and then by index. Tickets from an atomic put each point somewhere in its cell's stretch,
// and it finds its rank by looking at the others there.
//
// A crowded cell is first cut into as many parts as it has points, by ranges of their indices. No part can then
// have more than the square root of all points, and most have about one.

const CROWD = 64u;

@group(0) @binding(0) var<storage, read_write> cells: array<u32>;
@group(0) @binding(1) var<storage, read_write> order: array<u32>;
@group(0) @binding(2) var<storage, read_write> starts: array<u32>;
@group(0) @binding(3) var<storage, read_write> cell_counts: array<atomic<u32>>; // starts, before its scan
@group(0) @binding(4) var<storage, read_write> parts: array<u32>;
@group(0) @binding(5) var<storage, read_write> part_counts: array<atomic<u32>>; // likewise
@group(0) @binding(6) var<storage, read_write> tickets: array<u32>;
@group(0) @binding(7) var<storage, read_write> members: array<vec2u>; // a point and its cell
@group(0) @binding(8) var<storage, read_write> crowded: u32;

fn points() -> u32 { return arrayLength(&cells); }

// The last entry of starts is no cell: points sent there come last, and are nobody's neighbours.
fn cell_of(point: u32) -> u32 { return min(cells[point], arrayLength(&starts) - 1); }

fn stretch_of_cell(cell: u32) -> vec2u {
    let last = arrayLength(&starts) - 1;
    return vec2(starts[min(cell, last)], select(points(), starts[min(cell + 1, last)], cell < last));
}

fn part_of(point: u32, stretch: vec2u) -> u32 {
    let count = stretch.y - stretch.x;
    return stretch.x + select(0, point / ((points() - 1) / count + 1), count > CROWD);
}

fn stretch_of(point: u32, cell: u32) -> vec2u {
    let stretch = stretch_of_cell(cell);
    if crowded == 0 { return stretch; }
    let part = part_of(point, stretch);
    return vec2(parts[part], parts[part + 1]);
}

@compute @workgroup_size(256)
fn clear_counts(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&starts) { starts[id.x] = 0; }
    if id.x < arrayLength(&parts) { parts[id.x] = 0; }
    if id.x == 0 { crowded = 0; }
}

@compute @workgroup_size(256)
fn take_tickets(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= points() { return; }
    let ticket = atomicAdd(&cell_counts[cell_of(id.x)], 1);
    tickets[id.x] = ticket;
    if ticket == CROWD { crowded = 1; }
}

@compute @workgroup_size(256)
fn split_crowds(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= points() { return; }
    let stretch = stretch_of_cell(cell_of(id.x));
    if stretch.y - stretch.x > CROWD {
        tickets[id.x] = atomicAdd(&part_counts[part_of(id.x, stretch)], 1);
    } else if tickets[id.x] == 0 {
        atomicStore(&part_counts[stretch.x], stretch.y - stretch.x);
    }
}

@compute @workgroup_size(256)
fn seat_points(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= points() { return; }
    let cell = cell_of(id.x);
    members[stretch_of(id.x, cell).x + tickets[id.x]] = vec2(id.x, cell);
}

@compute @workgroup_size(256)
fn rank_points(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= points() { return; }
    let member = members[id.x];
    let stretch = stretch_of(member.x, member.y);
    var place = stretch.x;
    for (var slot = stretch.x; slot < stretch.y; slot++) { place += u32(members[min(slot, points() - 1)].x < member.x); }
    order[place] = member.x;
    cells[id.x] = member.y;
}
