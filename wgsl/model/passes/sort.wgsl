// One digit of a stable radix sort. Each tile is sorted in workgroup memory, four bits at a time, so that it leaves
// in stretches. A scan of the counts, which are kept digit by digit, says where each stretch goes.

const WIDTH = 256u;
const LONGEST_RUN = 11u; // odd, so that runs lie in different banks
override shift: u32;
override bits: u32;
override digits = 1u << bits;

@group(0) @binding(0) var<storage, read> keys: array<u32>;
@group(0) @binding(1) var<storage, read> values: array<u32>;
@group(0) @binding(2) var<storage, read_write> sorted_keys: array<u32>;
@group(0) @binding(3) var<storage, read_write> sorted_values: array<u32>;
@group(0) @binding(4) var<storage, read_write> counts: array<u32>;

// A tile meets memory in stripes, where neighbours take neighbouring elements.
fn striped(lane: u32, k: u32) -> u32 { return k * WIDTH + lane; }

fn digit_of(key: u32) -> u32 { return (key >> shift) & (digits - 1); }

var<workgroup> histogram: array<atomic<u32>, digits>;

@compute @workgroup_size(WIDTH)
fn count_digits(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) lane: u32) {
    for (var k = 0u; k < run; k++) {
        let i = tile.x * tile_size + striped(lane, k);
        let key = keys[min(i, elements - 1)];
        if i < elements { atomicAdd(&histogram[digit_of(key)], 1); }
    }
    workgroupBarrier();
    for (var digit = lane; digit < digits; digit += WIDTH) { counts[digit * tiles + tile.x] = atomicLoad(&histogram[digit]); }
}

// Holds tickets, each a digit above the place in the tile from which it came. While they are out, its row r counts
// each invocation's nibbles r and r + 8, in halves of a word: a second array would leave room for fewer workgroups.
var<workgroup> staged: array<u32, max(tile_size, 8 * WIDTH)>;

fn sort_nibble(lane: u32, lowest_bit: u32) {
    var tickets: array<u32, LONGEST_RUN>;
    var ranks: array<u32, LONGEST_RUN>;
    var seen = vec2u(); // sixteen counters of four bits
    for (var k = 0u; k < run; k++) {
        tickets[k] = staged[lane * run + k];
        let at = 4 * ((tickets[k] >> lowest_bit) & 7);
        let upper = ((tickets[k] >> lowest_bit) & 8) != 0;
        ranks[k] = (select(seen.x, seen.y, upper) >> at) & 15;
        seen += select(vec2(1u << at, 0), vec2(0, 1u << at), upper);
    }
    workgroupBarrier();
    for (var r = 0u; r < 8; r++) { staged[striped(lane, r)] = ((seen.x >> (4 * r)) & 15) | (((seen.y >> (4 * r)) & 15) << 16); }
    workgroupBarrier();
    var before: array<u32, 9>;
    for (var k = 0u; k < 8; k++) { before[k + 1] = before[k] + staged[8 * lane + k]; }
    let sums = sum_before(lane, before[8]);
    for (var k = 0u; k < 8; k++) { staged[8 * lane + k] = before[k] + sums.x + (sums.y << 16); }
    workgroupBarrier();
    for (var k = 0u; k < run; k++) {
        let nibble = tickets[k] >> lowest_bit;
        ranks[k] += (staged[striped(lane, nibble & 7)] >> (2 * (nibble & 8))) & 0xffff;
    }
    workgroupBarrier();
    for (var k = 0u; k < run; k++) { staged[ranks[k]] = tickets[k]; }
    workgroupBarrier();
}

// What to add to a place in the sorted tile, for each digit.
var<workgroup> offsets: array<u32, digits>;

alias Stripes = array<u32, LONGEST_RUN>;

fn in_ticket_order(lane: u32, words: Stripes, tickets: Stripes) -> Stripes {
    workgroupBarrier();
    for (var k = 0u; k < run; k++) { staged[striped(lane, k)] = words[k]; }
    workgroupBarrier();
    var ordered: Stripes;
    for (var k = 0u; k < run; k++) { ordered[k] = staged[tickets[k] & 0xffff]; }
    return ordered;
}

@compute @workgroup_size(WIDTH)
fn scatter(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tile = tiles - 1 - group.x; // the last tiles are still in the cache
    let first = tile * tile_size;
    var words: Stripes;
    for (var k = 0u; k < run; k++) {
        let place = striped(lane, k);
        words[k] = keys[min(first + place, elements - 1)];
        // Places beyond the end take the last digit, and so stay last.
        staged[place] = (select(digits - 1, digit_of(words[k]), first + place < elements) << 16) | place;
    }
    for (var digit = lane; digit < digits; digit += WIDTH) { offsets[digit] = counts[digit * tiles + tile]; }
    workgroupBarrier();
    for (var bit = 0u; bit < bits; bit += 4) { sort_nibble(lane, 16 + bit); }
    var tickets: Stripes;
    for (var k = 0u; k < run; k++) {
        let place = striped(lane, k);
        tickets[k] = staged[place];
        if (tickets[k] ^ staged[max(place, 1) - 1]) > 0xffff { offsets[tickets[k] >> 16] -= place; }
    }
    words = in_ticket_order(lane, words, tickets);
    for (var k = 0u; k < run; k++) {
        let place = striped(lane, k);
        if first + place < elements { sorted_keys[offsets[tickets[k] >> 16] + place] = words[k]; }
        words[k] = values[min(first + place, elements - 1)];
    }
    words = in_ticket_order(lane, words, tickets);
    for (var k = 0u; k < run; k++) {
        let place = striped(lane, k);
        if first + place < elements { sorted_values[offsets[tickets[k] >> 16] + place] = words[k]; }
    }
}

@compute @workgroup_size(WIDTH)
fn copy_back(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= elements { return; }
    sorted_keys[id.x] = keys[id.x];
    sorted_values[id.x] = values[id.x];
}
