package hud

import (
	"context"
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/twinsim/twinsim/app"
	"github.com/twinsim/twinsim/sim"
)

// history is the observables over the whole run, in a bounded number of rows.
type history struct {
	Names []string `json:"names"`
	Steps []int    `json:"steps"`
	// A value that is not finite is nil.
	Rows [][]*float32 `json:"rows"`

	latest map[string]*float32
	// gap is the least steps between rows, and due the time of the next sample.
	gap, sampled int
	due          time.Time
}

func everyOther[T any](all []T) (half []T) {
	for i := 0; i < len(all); i += 2 {
		half = append(half, all[i])
	}
	return half
}

// sample takes at most a twentieth of the run's time.
func (h *history) sample(ctx context.Context, run *sim.Run) {
	const mostRows, shortestWait, costShare = 600, 50 * time.Millisecond, 20
	if names := run.Program().Observables; !slices.Equal(names, h.Names) {
		*h = history{Names: names}
	}
	began := time.Now()
	if began.Before(h.due) || h.latest != nil && h.sampled == run.Steps() {
		return
	}
	observed, err := run.Observe(ctx)
	if h.due = time.Now().Add(max(shortestWait, costShare*time.Since(began))); err != nil {
		return
	}
	if h.latest, h.sampled = sim.Finite(observed), run.Steps(); h.Steps != nil && h.sampled-h.Steps[len(h.Steps)-1] < h.gap {
		return
	}
	row := make([]*float32, len(h.Names))
	for i, name := range h.Names {
		row[i] = h.latest[name]
	}
	if h.Steps, h.Rows = append(h.Steps, h.sampled), append(h.Rows, row); len(h.Rows) > mostRows {
		h.Steps, h.Rows = everyOther(h.Steps), everyOther(h.Rows)
		h.gap = (h.sampled - h.Steps[0]) / len(h.Steps)
	}
}

func (h *history) copy() history {
	return history{Names: append([]string{}, h.Names...), Steps: append([]int{}, h.Steps...), Rows: append([][]*float32{}, h.Rows...)}
}

// writeCSV writes the columns with some names.
func (h *history) writeCSV(w io.Writer, names []string) error {
	table := [][]string{{"step"}}
	for _, step := range h.Steps {
		table = append(table, []string{strconv.Itoa(step)})
	}
	for column, name := range h.Names {
		if !slices.Contains(names, name) {
			continue
		}
		table[0] = append(table[0], app.AsText(name))
		for i, row := range h.Rows {
			if table[i+1] = append(table[i+1], ""); row[column] != nil {
				table[i+1][len(table[0])-1] = strconv.FormatFloat(float64(*row[column]), 'g', -1, 32)
			}
		}
	}
	return csv.NewWriter(w).WriteAll(table)
}
