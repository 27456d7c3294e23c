// A workgroup of WIDTH invocations owns a tile of a list, and each invocation a run of up to LONGEST_RUN elements.

override elements: u32;
override run = min((elements - 1) / WIDTH + 1, LONGEST_RUN);
override tile_size = WIDTH * run;
override tiles = (elements - 1) / tile_size + 1;

const ROW = WIDTH / 16;
var<workgroup> lane_sums: array<u32, WIDTH>;
var<workgroup> row_sums: array<u32, 16>;

// The sum of the earlier invocations' values, and of all. A barrier must come between two calls.
fn sum_before(lane: u32, value: u32) -> vec2u {
    lane_sums[lane] = value;
    workgroupBarrier();
    var sums = vec2u();
    for (var k = 0u; k < ROW - 1; k++) { sums.x += select(0, lane_sums[lane / ROW * ROW + k], k < lane % ROW); }
    if lane % ROW == ROW - 1 { row_sums[lane / ROW] = sums.x + value; }
    workgroupBarrier();
    for (var k = 0u; k < 16; k++) { sums += vec2(select(0, row_sums[k], k < lane / ROW), row_sums[k]); }
    return sums;
}
