// Marks are listed by the tiles that their boxes touch. Each level has tiles twice as large as the last, and a
// mark goes to the first on which it touches few, so the lists cannot overflow. Their order is left to chance:
// whatever reads them must give the same result in any order.

const TILE_SHIFT = 3u;
const TILE = 1u << TILE_SHIFT;
const MOST_TILES = 9u;

const OPAQUE = 0u;
const TRANSLUCENT = 1u;
const DUST = 2u; // about a pixel across, and thinned out where a tile has very many
const OVERLAY = 3u;
const SHELVES = 4u;
const MOST_DUST = 1024u;

// Two corners of 13 bits a coordinate. Above the first are the level and the shelf; above the second, a 1.
@group(0) @binding(4) var<storage, read_write> boxes: array<vec2u>;
@group(0) @binding(5) var<storage, read_write> starts: array<atomic<u32>>;
@group(0) @binding(6) var<storage, read_write> filled: array<atomic<u32>>;
@group(0) @binding(7) var<storage, read_write> entries: array<u32>;
@group(0) @binding(8) var<storage, read_write> levels_used: array<atomic<u32>, SHELVES>;

// The same three again, for the passes that only read them.
@group(0) @binding(26) var<storage, read> final_starts: array<u32>;
@group(0) @binding(27) var<storage, read> final_filled: array<u32>;
@group(0) @binding(28) var<storage, read> final_levels_used: array<u32, SHELVES>;

// The first and last pixel that something touches.
fn box_around(low: vec2f, high: vec2f) -> vec4i {
    let size = vec2f(frame.size);
    return vec4i(floor(vec4(clamp(low, vec2(0), size), clamp(high, vec2(-1), size - 1))));
}

fn is_empty(box: vec4i) -> bool { return any(box.xy > box.zw); }

fn corners(box: vec2u) -> vec4u { return vec4(box.x, box.x >> 13, box.y, box.y >> 13) & vec4(8191); }

fn tile_range(pixels: vec4u, level: u32) -> vec4u { return pixels >> vec4(TILE_SHIFT + level); }

fn cell_of(shelf: u32, level: u32, tile: vec2u) -> u32 {
    return shelf * frame.cells + frame.levels[level].x + tile.y * frame.levels[level].y + tile.x;
}

// A mark's box must have been forgotten earlier in the frame.
fn forget(slot: u32) { boxes[slot] = vec2u(); }

fn enlist(slot: u32, box: vec4i, shelf: u32) {
    let pixels = vec4u(box);
    var level = 0u;
    var tiles = tile_range(pixels, 0);
    while (tiles.z - tiles.x + 1) * (tiles.w - tiles.y + 1) > MOST_TILES {
        level++;
        tiles >>= vec4(1);
    }
    boxes[slot] = pixels.xz | (pixels.yw << vec2(13)) | vec2((level << 26) | (shelf << 30), 1 << 26);
    if ((atomicLoad(&levels_used[shelf]) >> level) & 1) == 0 { atomicOr(&levels_used[shelf], 1u << level); }
    let first = cell_of(shelf, level, vec2(0));
    let across = frame.levels[level].y;
    for (var tile = tiles.xy; tile.y <= tiles.w; tile = next_tile(tile, tiles)) { atomicAdd(&starts[first + tile.y * across + tile.x], 1); }
}

fn next_tile(tile: vec2u, tiles: vec4u) -> vec2u { return select(vec2(tile.x + 1, tile.y), vec2(tiles.x, tile.y + 1), tile.x == tiles.z); }

fn counted(cell: u32) -> u32 { return final_starts[cell + 1] - final_starts[cell]; }

@compute @workgroup_size(64)
fn begin_frame(@builtin(global_invocation_id) id: vec3u) {
    atomicStore(&starts[id.x], 0);
    atomicStore(&filled[id.x], 0);
    atomicStore(&levels_used[id.x], 0);
    if id.x == 0 { set_mood(); }
}

@compute @workgroup_size(64)
fn fill_tiles(@builtin(global_invocation_id) id: vec3u) {
    let box = boxes[id.x];
    if box.y == 0 { return; }
    let level = (box.x >> 26) & 15;
    let shelf = box.x >> 30;
    let tiles = tile_range(corners(box), level);
    let first = cell_of(shelf, level, vec2(0));
    let across = frame.levels[level].y;
    let mixed = (id.x ^ (id.x >> 15)) * 0x2c1b3c6d;
    let lot = f32(((mixed ^ (mixed >> 12)) * 0x297a2d39) >> 8) * 0x1p-24;
    for (var tile = tiles.xy; tile.y <= tiles.w; tile = next_tile(tile, tiles)) {
        let cell = first + tile.y * across + tile.x;
        if (shelf != DUST) | (lot * f32(counted(cell)) < f32(MOST_DUST)) {
            entries[final_starts[cell] + atomicAdd(&filled[cell], 1)] = id.x;
        }
    }
}

// An invocation takes one column of a tile, so that it walks each list once and visits only the rows that a mark spans.
struct Column { tile: vec2u, x: u32, top: u32 }

fn column_of(invocation: u32, tiles_across: u32) -> Column {
    let tile = vec2(invocation / TILE % tiles_across, invocation / TILE / tiles_across);
    return Column(tile, tile.x * TILE + invocation % TILE, tile.y * TILE);
}

fn has_levels(shelf: u32, from_level: u32) -> bool { return final_levels_used[shelf] >> from_level != 0; }

// The first entry of a column's list, its end, and its cell.
fn list_at(c: Column, shelf: u32, level: u32) -> vec3u {
    let cell = cell_of(shelf, level, c.tile >> vec2(level));
    return vec3(final_starts[cell], final_starts[cell] + final_filled[cell], cell);
}

// The first row of a tile that a box meets, and the one after the last.
fn rows_of(c: Column, box: vec4u) -> vec2u {
    let meets = (c.tile.x >= box.x / TILE) & (c.tile.x <= box.z / TILE);
    return vec2(max(box.y, c.top), select(0, min(box.w + 1, c.top + TILE), meets));
}

fn within_box(c: Column, y: u32, box: vec4u) -> vec2f { return vec2f(vec2i(vec2(c.x, y) - box.xy)) + 0.5; }
