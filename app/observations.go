package app

import (
	"bufio"
	"context"
	"encoding/csv"
	"errors"
	"os"
	"strconv"
	"strings"

	"github.com/twinsim/twinsim/sim"
)

// observations is the table of observables. A nil one records nothing.
type observations struct {
	file   *os.File
	writer *csv.Writer
	names  []string
	last   int
}

// openObservations keeps the whole rows that an earlier attempt wrote before a step.
func openObservations(name string, names []string, step int) (*observations, error) {
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	kept, reader := 0, bufio.NewReader(file)
	for {
		line, err := reader.ReadString('\n')
		first, _, _ := strings.Cut(line, ",")
		if at, _ := strconv.Atoi(first); err != nil || at >= step {
			break
		}
		kept += len(line)
	}
	t := &observations{file: file, writer: csv.NewWriter(file), names: names, last: -1}
	if err = os.Truncate(name, int64(kept)); err == nil && kept == 0 {
		header := []string{"step"}
		for _, name := range names {
			header = append(header, AsText(name))
		}
		err = t.writer.Write(header)
	}
	return t, err
}

// AsText keeps a spreadsheet from taking a name for a formula.
func AsText(name string) string {
	if strings.IndexAny(name, "=+-@\t\r") == 0 {
		return "'" + name
	}
	return name
}

func (t *observations) add(ctx context.Context, run *sim.Run) error {
	if t == nil || t.last == run.Steps() {
		return nil
	}
	values, err := run.Observe(ctx)
	if err != nil {
		return err
	}
	row := []string{strconv.Itoa(run.Steps())}
	for _, name := range t.names {
		row = append(row, strconv.FormatFloat(float64(values[name]), 'g', -1, 32))
	}
	t.last = run.Steps()
	return t.writer.WriteAll([][]string{row})
}

func (t *observations) sync() error {
	if t == nil {
		return nil
	}
	t.writer.Flush()
	return errors.Join(t.writer.Error(), t.file.Sync())
}

// close follows a sync, or a failure that has been reported.
func (t *observations) close() {
	if t != nil {
		_ = t.file.Close()
	}
}
