package gpu

import (
	"iter"
	"math"

	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/wgsl/exact"
	"github.com/twinsim/twinsim/wgsl/program"
)

// A rough picture of a GPU, fitted to an H100. Rates are for one processor and one cycle.
const (
	processors, registersEach, sharedBytesEach = 132, 1 << 16, 48 << 10
	operationRate, byteRate, cachedBytes       = 90, 10.5, 30 << 20
	// A processor needs so many invocations to stay busy, and holds so many instructions in its cache.
	busyInvocations, cachedInstructions          = 384, 2400
	dispatchCycles, memoryCycles, exchangeCycles = 6000, 2000, 150
)

// planner chooses the tiling that should take the fewest cycles for a step.
type planner struct {
	Device
	*program.Stencil
	operations int
}

// plan finds no tiling where one step a dispatch looks best.
func (d Device) plan(s *program.Stencil) (best tiling, found bool) {
	if s.StandsFor != nil {
		best, found = d.plan(s.StandsFor)
		if best.Stencil = s; !found || best.kept(across) > 0 && best.kept(down) > 0 && best.mailboxBytes() <= d.MaxWorkgroupBytes {
			return best, found
		}
	}
	p := d.plannerFor(s)
	least := p.plainCycles()
	if found = false; d.Software() && s.Fields[0].Words > 1<<16 { // it gains nothing, and gets tilings only so that it can test them
		return best, false
	}
	for t := range p.layouts() {
		borrowed, mailbox := t.borrowed(), t.mailboxBytes()
		for t := range p.depths(t) {
			if cycles := p.cycles(t, borrowed, mailbox); cycles < least {
				best, least, found = t, cycles, true
			}
		}
	}
	return best, found
}

func (d Device) plannerFor(s *program.Stencil) planner {
	p := planner{Device: d, Stencil: s}
	ir.Walk(s.Inner.Body, func(in *ir.Inst) {
		if in.Op != ir.Param {
			p.operations++
		}
	})
	return p
}

// layouts lists patches and tiles.
func (p planner) layouts() iter.Seq[tiling] {
	mostCells, mostInvocations := cachedInstructions/max(p.operations, 1), min(512, p.MaxInvocations)
	if p.Software() { // which is slow to compile
		mostCells, mostInvocations = min(mostCells, 8), 64
	}
	return func(yield func(tiling) bool) {
		for _, columns := range []int{4, 2, 1} {
			t := tiling{Stencil: p.Stencil, shuffles: p.shuffles}
			t.axes, t.cells, t.threads = [3]int{0, 2, 1}, [3]int{columns, 1, 1}, [3]int{exact.SubgroupWidth, 1, 1}
			if p.Axes == 2 && columns <= mostCells && !yield(t) {
				return
			}
			for _, rows := range []int{1, 2, 3, 4, 6, 8, 12, 16} {
				for _, wide := range []int{8, 16, 32, divideUp(p.Size[0], columns)} {
					for _, tall := range []int{64 / wide, 128 / wide, 256 / wide, 384 / wide, 512 / wide, divideUp(p.Size[1], rows)} {
						t.axes, t.cells, t.threads = [3]int{0, 1, 2}, [3]int{columns, rows, 1}, [3]int{wide, tall, 1}
						if tall > 0 && t.invocations() <= mostInvocations && columns*rows <= mostCells && !yield(t) {
							return
						}
					}
				}
			}
		}
	}
}

// depths lists the steps and bands that suit a layout.
func (p planner) depths(t tiling) iter.Seq[tiling] {
	return func(yield func(tiling) bool) {
		code := t.cells[across] * t.cells[down] * p.operations
		for t.steps = 2; t.steps <= program.MostFused && (t.steps == 2 || !p.Software()); t.steps++ {
			if t.band, t.unroll = 1, 1; t.marches() {
				t.unroll = 2*t.Radius + 1 // so that planes come back to the registers where they began
			} else if t.steps%2 == 0 && 3*code < cachedInstructions { // two turns spare the moves between registers
				t.unroll = 2
			}
			if t.kept(across) < 1 || t.kept(down) < 1 || t.marches() && t.unroll*t.steps*code > cachedInstructions {
				return
			}
			for waves := 1; program.Round%t.steps == 0 && (waves == 1 || t.marches() && waves <= 8); waves *= 2 {
				bands := waves * processors * max(t.resident(0), 1) / t.groups(across) / t.groups(down)
				if t.band = divideUp(t.Size[t.axes[through]], max(bands, 1)); !yield(t) {
					return
				}
			}
		}
	}
}

// resident estimates how many workgroups a processor holds at once.
func (t tiling) resident(mailbox int) int {
	const overhead, mostRegisters, mostGroups = 25, 255, 32
	words := t.cells[across] * t.cells[down] * len(t.Fields)
	registers := overhead + words + 2*(2*t.Radius+1)*t.cells[across]*len(t.Fields)
	if t.marches() {
		registers = overhead + words*(2*t.Radius*t.steps+3)
	}
	if registers > mostRegisters {
		return 0
	}
	return min(registersEach/(divideUp(registers, 8)*8*t.lanes()), sharedBytesEach/max(mailbox, 1), mostGroups)
}

// memoryTime is the cycles for reading so many cells, and writing the grid.
func (p planner) memoryTime(cellsRead float64) float64 {
	bytesEach, cells := 4*float64(len(p.Fields)), float64(p.Fields[0].Words)
	cycles := bytesEach * (cells + (cells+cellsRead)/2) / (processors * byteRate) // a halo is often in the cache
	if 2*bytesEach*cells < cachedBytes {
		return cycles / 2
	}
	return cycles
}

func (p planner) plainCycles() float64 {
	cells := float64(p.Fields[0].Words)
	return dispatchCycles + max(p.memoryTime(cells), cells*float64(p.operations+4*len(p.Taps()))/(processors*operationRate))
}

func (p planner) cycles(t tiling, borrowed, mailbox int) float64 {
	resident, groups := t.resident(mailbox), t.groups(across)*t.groups(down)*t.groups(through)
	if resident == 0 || mailbox > p.MaxWorkgroupBytes {
		return math.Inf(1)
	}
	cells, planes, steps := t.cells[across]*t.cells[down], float64(t.band+2*t.halo(through)), float64(t.steps)
	accesses := 4 * cells * len(t.Fields)
	if !t.aligned() {
		accesses *= 2 * t.cells[across]
	}
	work := planes * (steps*float64(cells*p.operations+2*borrowed+4) + float64(accesses)) * float64(t.lanes()) / operationRate
	waits := memoryCycles + planes*steps*float64(min(mailbox, 1)*exchangeCycles)
	if !t.marches() { // nothing hides the tile's way in and out
		waits += float64(cells*len(t.Fields)*t.lanes()) * 8 / byteRate / 4
	}
	// The processor with the most workgroups runs full waves of them, and then the rest.
	wave := func(groups int) float64 {
		if groups == 0 {
			return 0
		}
		return max(work*float64(groups), work*math.Sqrt(float64(groups*busyInvocations)/float64(t.lanes()))) + waits/float64(groups)
	}
	most := divideUp(groups, processors)
	computing := float64(most/resident)*wave(resident) + wave(most%resident)
	return (dispatchCycles + math.Pow(math.Pow(computing, 6)+math.Pow(p.memoryTime(float64(groups*cells*t.invocations())*planes), 6), 1.0/6)) / steps
}
