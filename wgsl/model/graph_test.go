package model_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	vectors "gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/community"
	"gonum.org/v1/gonum/graph/network"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/twinsim/twinsim/cpuref/interp"
	"github.com/twinsim/twinsim/cpuref/vector"
	"github.com/twinsim/twinsim/internal/testbed"
	"github.com/twinsim/twinsim/parity"
	"github.com/twinsim/twinsim/wgsl/model"
	"github.com/twinsim/twinsim/wgsl/program"
)

// The friendships of Zachary's karate club (Journal of Anthropological Research 33, 1977).
var karate = map[int64][]int64{
	0: {1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 17, 19, 21, 31}, 1: {2, 3, 7, 13, 17, 19, 21, 30}, 2: {3, 7, 8, 9, 13, 27, 28, 32},
	3: {7, 12, 13}, 4: {6, 10}, 5: {6, 10, 16}, 6: {16}, 8: {30, 32, 33}, 9: {33}, 13: {33}, 14: {32, 33}, 15: {32, 33}, 18: {32, 33}, 19: {33},
	20: {32, 33}, 22: {32, 33}, 23: {25, 27, 29, 32, 33}, 24: {25, 27, 31}, 25: {31}, 26: {29, 33}, 27: {33}, 28: {31, 33}, 29: {32, 33}, 30: {32, 33}, 31: {32, 33}, 32: {33},
}

// analyse gives each node's community and rank after two epochs, so that the first must leave nothing behind.
func analyse(t *testing.T, d program.Device, g graph.Graph, seed uint32) (communities [][]graph.Node, ranks []float64) {
	const degree = 24
	n := g.Nodes().Len()
	links := slices.Repeat([]uint32{1<<32 - 1}, n*degree)
	for from := range n {
		for k, to := range graph.NodesOf(g.From(int64(from))) {
			links[from*degree+k] = uint32(to.ID())
		}
		slices.Sort(links[from*degree:][:degree])
	}
	p := testbed.Must(testbed.Model(t, fmt.Sprintf(`
buffers = { graph_links.shape = [%d], graph_nodes.shape = [%[1]d], graph_sums.shape = [%[1]d], graph_moves = { shape = [%[2]d], role = "scratch" } }
step = [{ entry = "graph_choose", over = [%[2]d] }, { entry = "graph_commit", over = [%[2]d] }, { entry = "graph_spread", over = [%[2]d] }]`, n, n/4+1),
		fmt.Sprintf("import graph; const GRAPH_DEGREE = %du;", degree)).Compile(model.Settings{}))
	nodes := testbed.Finish(t, d, parity.Trial{Program: p, Seed: seed, Steps: 960, Loaded: program.Contents{p.Find("graph_links"): links}})["graph_nodes"]
	communities = make([][]graph.Node, n)
	for i := range n {
		communities[nodes[2*i]], ranks = append(communities[nodes[2*i]], simple.Node(i)), append(ranks, program.Decode('f', nodes[2*i+1]))
	}
	vectors.Scale(1/vectors.Sum(ranks), ranks)
	return communities, ranks
}

func karateClub() *simple.UndirectedGraph {
	g := simple.NewUndirectedGraph()
	for from, friends := range karate {
		for _, to := range friends {
			g.SetEdge(simple.Edge{F: simple.Node(from), T: simple.Node(to)})
		}
	}
	return g
}

func TestLouvainOnTheKarateClub(t *testing.T) {
	var qualities []float64
	for seed := range uint32(100) {
		communities, _ := analyse(t, vector.Device{}, karateClub(), seed)
		qualities = append(qualities, community.Q(karateClub(), communities, 1))
	}
	slices.Sort(qualities)
	short, _ := slices.BinarySearch(qualities, 0.41)
	t.Logf("modularity: least %.4f, median %.4f, below 0.41 for %d seeds; the optimum is 0.4198", qualities[0], qualities[50], short)
	assert.Less(t, short, 25, "Louvain is a heuristic, and some orders of moves end in a local optimum")
	want, _ := analyse(t, vector.Device{}, karateClub(), 0)
	testbed.On(t, append(testbed.GPUs(), testbed.Backend{Name: "checked", Device: interp.Device{Check: true}}), func(t *testing.T, d program.Device) {
		communities, _ := analyse(t, d, karateClub(), 0)
		assert.Equal(t, want, communities)
	})
}

func TestGraphKernelsAgainstGonum(t *testing.T) {
	const n = 1500
	random, directed, undirected := rand.New(rand.NewPCG(1, 2)), simple.NewDirectedGraph(), simple.NewUndirectedGraph()
	for i := range n {
		for k := range 4 { // a ring, with a few short cuts
			edge := simple.Edge{F: simple.Node(i), T: simple.Node((i + 1 + random.IntN([]int{5, 9, 20, 20 + i%10/9*1000}[k])) % n)}
			if undirected.SetEdge(edge); i%50 != 49 {
				directed.SetEdge(edge)
			} else if directed.Node(edge.F.ID()) == nil {
				directed.AddNode(edge.F)
			}
		}
	}
	communities, _ := analyse(t, vector.Device{}, undirected, 0)
	ours, theirs := community.Q(undirected, communities, 1), community.Q(undirected, community.Modularize(undirected, 1, random).Communities(), 1)
	t.Logf("modularity %.4f, and gonum's %.4f", ours, theirs)
	assert.Greater(t, ours, theirs-0.02)
	_, ranks := analyse(t, vector.Device{}, directed, 0)
	for node, rank := range network.PageRankSparse(directed, 0.85, 1e-10) {
		assert.InEpsilon(t, rank, ranks[node], 0.01)
	}
}
