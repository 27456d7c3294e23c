override size = 256u;

@group(0) @binding(0) var<storage, read_write> dye: array<f32>;

struct Cell { dye: f32 }

fn spread(near: array<array<Cell, 3>, 3>) -> Cell {
    let sides = near[1][0].dye + near[1][2].dye + near[0][1].dye + near[2][1].dye;
    let corners = near[0][0].dye + near[0][2].dye + near[2][0].dye + near[2][2].dye;
    return Cell(0.5 * near[1][1].dye + 0.1 * sides + 0.025 * corners);
}
