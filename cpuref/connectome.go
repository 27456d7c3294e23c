package cpuref

import (
	"math"
	"slices"
)

const (
	linkRadius    = 32
	maxLinks      = 12
	maxCandidates = 64
	noLink        = math.MaxUint32
)

type node struct {
	place  vec3
	weight float32
}

func (n node) flushed() node { return node{n.place.flushed(), flush(n.weight)} }

func connectomeRoom(s *scene) vec3 { return vec3{s.number("extent"), 24, s.number("extent")} }

func connectomeSetup(s *scene) {
	nodes, room := buffer[node](s, "nodes"), connectomeRoom(s)
	for i := 0; i < len(nodes) && !s.Given; i++ {
		for axis, side := range room {
			nodes[i].place[axis] = mul(side, sub(s.chance(uint32(axis), i), 0.5))
		}
		nodes[i].weight = s.chance(3, i)
	}
	links := buffer[uint32](s, "links")
	for i := range links {
		links[i] = noLink
	}
}

// cellLists holds the nodes of each cell of the level grid.
type cellLists struct {
	across  int
	members [][]uint32
}

func (g cellLists) coordinates(place vec3) (x, z int) {
	along := func(at float32) int {
		return min(int(toUnsigned(div(add(at, float32(g.across*linkRadius/2)), linkRadius))), g.across-1)
	}
	return along(place[0]), along(place[2])
}

func (g cellLists) appendAround(candidates []uint32, place vec3) []uint32 {
	x, z := g.coordinates(place)
	for row := max(z-1, 0); row < min(z+2, g.across); row++ {
		for column := max(x-1, 0); column < min(x+2, g.across); column++ {
			candidates = append(candidates, g.members[row*g.across+column]...)
		}
	}
	return candidates
}

// nearest takes evenly spaced candidates, and keeps the nearest of them.
func nearest(nodes []node, i int, candidates []uint32, random uint32) (links [maxLinks]uint32) {
	found := make([]uint64, 0, maxCandidates)
	for j := range min(len(candidates), maxCandidates) {
		other := candidates[j]
		if total := len(candidates); total > maxCandidates {
			other = candidates[(j*total+int(random)%total)/maxCandidates]
		}
		if square := nodes[other].place.minus(nodes[i].place).square(); square < linkRadius*linkRadius && int(other) != i {
			found = append(found, uint64(math.Float32bits(square))<<32|uint64(other))
		}
	}
	slices.Sort(found)
	for rank := range links {
		if links[rank] = noLink; rank < len(found) {
			links[rank] = uint32(found[rank])
		}
	}
	return links
}

func waveBetween(a, b node, i, j, t float32) (points [5]vec3) {
	span := b.place.minus(a.place)
	d := sqrt(span.square())
	fire := affine(0.5, 0.5, sin(affine(affine(mul(38, t), 6, add(a.weight, b.weight)), 0.7, i)))
	retract := affine(0.25, 0.75, sin(affine(affine(mul(16, t), 0.55, d), 0.3, i)))
	phase := affine(affine(affine(mul(0.13, a.place[0]), 0.17, b.place[2]), 0.0007, i), 0.0011, j)
	amplitude := mul(pick(d < 11.25, mul(0.22, d), 2.35), affine(0.26, 0.74, retract))
	amplitude = mul(mul(amplitude, affine(0.55, 0.45, sub(1, div(d, linkRadius)))), affine(0.85, 0.35, fire))
	along, side := vec3{}, vec3{1, 0, 0}
	if d > 1e-4 {
		along = vec3{div(span[0], d), div(span[1], d), div(span[2], d)}
	}
	if level := sqrt(affine(mul(along[0], along[0]), along[2], along[2])); level >= 1e-4 {
		side = vec3{div(-along[2], level), 0, div(along[0], level)}
	}
	for point := range points {
		u := div(float32(point+1), 6)
		sideways := sin(add(affine(mul(2*math.Pi, u), 22, t), phase))
		upwards := mul(0.6, cos(affine(affine(mul(3*math.Pi, u), 17, t), 1.3, phase)))
		envelope := mul(amplitude, sin(mul(math.Pi, u)))
		for axis := range span {
			next, last := (axis+1)%3, (axis+2)%3
			up := sub(mul(along[next], side[last]), mul(along[last], side[next]))
			points[point][axis] = affine(affine(a.place[axis], u, span[axis]), envelope, affine(mul(side[axis], sideways), up, upwards))
		}
	}
	return points
}

// connectomeNodes moves the nodes of the default scene, and returns all nodes with their cells.
func connectomeNodes(s *scene) ([]node, cellLists) {
	stored, across, room, drift := buffer[node](s, "nodes"), s.count("cells_across"), connectomeRoom(s), s.number("drift")
	nodes, grid := make([]node, len(stored)), cellLists{across, make([][]uint32, across*across)}
	for i := range nodes {
		for axis := 0; axis < len(room) && !s.Given; axis++ {
			moved := affine(flush(stored[i].place[axis]), drift, sub(s.chance(uint32(axis), i), 0.5))
			stored[i].place[axis] = clamp(moved, mul(-0.5, room[axis]), mul(0.5, room[axis]))
		}
		nodes[i] = stored[i].flushed()
		x, z := grid.coordinates(nodes[i].place)
		grid.members[z*across+x] = append(grid.members[z*across+x], uint32(i))
	}
	return nodes, grid
}

func connectomeStep(s *scene) {
	nodes, grid := connectomeNodes(s)
	activation, links, waves := buffer[float32](s, "activation"), buffer[[maxLinks]uint32](s, "links"), buffer[[maxLinks][5]vec3](s, "waves")
	earlier, dt, drive := slices.Clone(activation), s.number("dt"), s.number("drive")
	gain, t := mul(0.045, least(1, mul(60, dt))), mul(float32(s.step), dt)
	var candidates []uint32
	for i, self := range nodes {
		candidates = grid.appendAround(candidates[:0], self.place)
		links[i], waves[i] = nearest(nodes, i, candidates, s.bits(4, i)), [maxLinks][5]vec3{}
		var inflow float32
		for rank, j := range links[i] {
			if j != noLink {
				inflow = affine(inflow, mul(0.5, add(self.weight, nodes[j].weight)), flush(earlier[j]))
				waves[i][rank] = waveBetween(self, nodes[j], float32(i), float32(j), t)
			}
		}
		level := affine(affine(mul(0.975, flush(earlier[i])), gain, inflow), drive, sub(s.chance(5, i), 0.5))
		activation[i] = most(least(level, 4), -4)
	}
}
