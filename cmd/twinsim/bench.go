package main

import (
	"context"
	"errors"
	"os"

	"github.com/twinsim/twinsim/bench"
	"github.com/twinsim/twinsim/sim"
)

type benchCommand struct {
	Parts   []string `arg:"" optional:"" help:"Any of ${bench_parts} (default: all)."`
	Backend string   `enum:"cpu,gpu,both" default:"both" help:"cpu or gpu (default: the CPU, and then any real GPU)."`
	Rounds  int      `default:"5" help:"Samples for each figure."`
	Quick   bool     `help:"Use small sizes: every answer is checked, but the figures mean little."`
	Python  string   `default:"python3" placeholder:"PROGRAM" help:"The interpreter for peers and for the client."`
	Page    string   `placeholder:"FILE" help:"Put the tables and plots in a Markdown page, in place of earlier ones."`
	From    string   `placeholder:"FILE" help:"Time nothing, and report what --json printed on another machine."`
	jsonFlag
}

func (c *benchCommand) report(ctx context.Context) (bench.Report, error) {
	if c.From != "" {
		report, err := bench.ReadReport(c.From)
		return report, sim.BadInput(err)
	}
	if c.Rounds < 1 {
		return nil, badInput("--rounds must be 1 or more")
	}
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return bench.Run(ctx, bench.Options{Parts: c.Parts, Backend: c.Backend, Rounds: c.Rounds, Quick: c.Quick, Executable: executable, Python: c.Python, Log: os.Stderr})
}

// Run reports what it has measured even if some part fails.
func (c *benchCommand) Run(ctx context.Context) error {
	report, err := c.report(ctx)
	if report == nil {
		return err
	}
	if err = errors.Join(err, c.print(report, report.WriteTables)); c.Page != "" {
		err = errors.Join(err, report.WritePage(c.Page))
	}
	return err
}
