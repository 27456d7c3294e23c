package kernels_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/twinsim/twinsim/internal/testbed"
	"github.com/twinsim/twinsim/sim"
	"github.com/twinsim/twinsim/sim/data"
)

func TestLinksEqualABruteForceSearch(t *testing.T) {
	const links, budget, radius, none = 12, 64, 32, 0xffffffff
	type node struct{ x, y, z, _ float32 }
	run := testbed.Run(t, "connectome", 3, sim.Options{Params: testbed.Params{"n": 3000, "extent": 720}})
	nodes := data.View[node](testbed.Must(run.Read(t.Context(), "nodes")))
	found := data.View[[links]uint32](testbed.Must(run.Read(t.Context(), "links")))
	cell := func(x float32) int { return int((x + 34*radius) / radius) }
	compared, full := 0, 0
	for i, a := range nodes {
		squares, candidates := make([]float32, len(nodes)), 0
		var near []uint32
		for j, b := range nodes {
			dx, dy, dz := b.x-a.x, b.y-a.y, b.z-a.z
			if squares[j] = float32(dx*dx) + float32(dy*dy) + float32(dz*dz); j != i && squares[j] < radius*radius {
				near = append(near, uint32(j))
			}
			if across, along := cell(a.x)-cell(b.x), cell(a.z)-cell(b.z); across*across <= 1 && along*along <= 1 {
				candidates++
			}
		}
		if candidates > budget {
			require.Subset(t, append(near, none), found[i][:])
			continue
		}
		slices.SortStableFunc(near, func(j, k uint32) int { return cmp.Compare(squares[j], squares[k]) })
		require.Equal(t, append(near, slices.Repeat([]uint32{none}, links)...)[:links], found[i][:], "node %d", i)
		compared, full = compared+1, full+min(len(near)/links, 1)
	}
	assert.Greater(t, full, 1000)
	assert.Less(t, compared, len(nodes), "the budget should bind somewhere")
}
