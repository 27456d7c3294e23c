package ludus

import (
	"context"
	"regexp"
	"strconv"

	"github.com/twinsim/twinsim/sim"
)

// Game is a run of a contract's model.
type Game struct {
	*sim.Run
	Contract *Contract
	Verdicts []Verdict
}

var patchPattern = regexp.MustCompile(`(?m)^` + patchComment + `(\d+) (".*")$`)

// Play takes over a run that was opened with a contract's model. One that comes from a checkpoint may have been patched since.
func Play(run *sim.Run, c *Contract) (g *Game, err error) {
	draft := *c
	for _, match := range patchPattern.FindAllStringSubmatch(run.Model().Bundle.Texts["contract.wgsl"], -1) {
		var applied Applied
		applied.Step, _ = strconv.Atoi(match[1])
		applied.Line, _ = strconv.Unquote(match[2])
		if applied.patch, err = c.readLine(applied.Line); err != nil {
			return nil, sim.BadInput(err)
		}
		draft.Applied = append(draft.Applied, applied)
	}
	if c, err = resolve(&draft); err != nil {
		return nil, sim.BadInput(err)
	}
	return &Game{run, c, c.Prove()}, nil
}

// Rejection is why a patch changed nothing.
type Rejection struct{ error }

// Patch proves a line, and swaps it in between two ticks. The state stays.
func (g *Game) Patch(ctx context.Context, line string) error {
	rigs, err := g.rigs(ctx)
	if err != nil {
		return err
	}
	next, verdicts, err := g.Contract.withPatch(line, g.Steps(), mapped(rigs, func(r rig) []float64 { return r.point }))
	if err != nil {
		return Rejection{err}
	}
	m, err := next.Model()
	if err == nil {
		err = g.Edit(ctx, m)
	}
	if err == nil {
		g.Contract, g.Verdicts = next, verdicts
	}
	return err
}
