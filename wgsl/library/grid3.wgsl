// A 3-D neighbour grid. One pass gives each point its grid3_cell; a `bin` pass then lists the points
// cell by cell; grid3_row gives the stretches of that list around a place.

struct Grid3 {
    origin: vec3f,
    cell_size: f32, // at least the search radius
    cells: vec3u,
}

// Points beyond the grid count as in its outermost cells, so none is lost.
fn grid3_coordinates(grid: Grid3, place: vec3f) -> vec3u {
    return min(vec3u((place - grid.origin) / grid.cell_size), grid.cells - 1);
}

fn grid3_cell(grid: Grid3, place: vec3f) -> u32 {
    let at = grid3_coordinates(grid, place);
    return (at.z * grid.cells.y + at.y) * grid.cells.x + at.x;
}

// The 3×3×3 cells around a place make nine rows, numbered from 0. Gives a row's first slot and its end.
fn grid3_row(grid: Grid3, starts: ptr<storage, array<u32>, read_write>, place: vec3f, row: u32) -> vec2u {
    let at = grid3_coordinates(grid, place);
    let across = at.yz + vec2(row % 3, row / 3) - 1;
    if any(across >= grid.cells.yz) { return vec2(0); }
    let first = (across.y * grid.cells.y + across.x) * grid.cells.x;
    return vec2(starts[first + max(at.x, 1) - 1], starts[first + min(at.x + 2, grid.cells.x)]);
}
