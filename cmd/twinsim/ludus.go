package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/twinsim/twinsim/app"
	"github.com/twinsim/twinsim/sim"
	"github.com/twinsim/twinsim/sim/ludus"
)

type ludusCommand struct {
	Contract string  `arg:"" optional:"" help:"A manifest, or one of ${contracts} (default the first)."`
	Script   string  `placeholder:"FILE" help:"Patches to apply, each line a step and a patch. Needs --steps."`
	Speed    float64 `default:"1" help:"Seconds of a live game in each real one."`
	runFlags

	contract *ludus.Contract
	moves    []ludus.Move
	game     *ludus.Game
}

func (c *ludusCommand) Run(ctx context.Context) (err error) {
	if c.Script != "" && c.Steps == nil {
		return badInput("--script needs --steps")
	} else if !(c.Speed > 0 && c.Speed <= 100) {
		return badInput("--speed must be above 0 and at most 100")
	}
	name := cmp.Or(c.Contract, ludus.Contracts()[0])
	if c.contract, err = ludus.Load(name); err == nil && c.Script != "" {
		c.moves, err = ludus.ReadScript(c.Script)
	}
	if err != nil {
		return sim.BadInput(err)
	}
	return (&runCommand{Model: name, runFlags: c.runFlags, ludus: c}).Run(ctx)
}

// takeOver makes a game of a run that has been opened.
func (c *ludusCommand) takeOver(run *sim.Run, job *app.Job) (err error) {
	if c.game, err = ludus.Play(run, c.contract); err != nil {
		return err
	}
	printVerdicts(os.Stderr, c.game.Verdicts)
	// Games that start alike may be patched differently, so none may replace another's results unasked.
	job.Intervene, job.Repeatable = c.game.Follow(c.moves, os.Stderr), false
	return nil
}

func printVerdicts(w io.Writer, verdicts []ludus.Verdict) {
	for _, verdict := range verdicts {
		fmt.Fprintln(w, verdict)
	}
}

// checkManifest fails unless every gate is certified.
func checkManifest(name string, options sim.Options) error {
	contract, err := ludus.Load(name)
	if err != nil {
		return err
	}
	m, err := contract.Model()
	if err == nil {
		err = sim.Check(m, options)
	}
	if err != nil {
		return err
	}
	verdicts := contract.Prove()
	printVerdicts(os.Stdout, verdicts)
	for _, verdict := range verdicts {
		if verdict.Status != ludus.Certified {
			return fmt.Errorf("%s: the gate %s is %s", name, verdict.Gate, verdict.Status)
		}
	}
	return nil
}
