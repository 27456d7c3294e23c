package hud

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"image/png"
	"io"
	"mime"
	"net/http"
	"strconv"

	"github.com/twinsim/twinsim/app"
	"github.com/twinsim/twinsim/internal/suggest"
	"github.com/twinsim/twinsim/sim"
)

// take copies what a download needs, and gives the end of the file's name and what writes the file.
func (s *Session) take(ctx context.Context, what, chart string) (suffix string, write func(io.Writer) error, err error) {
	switch what {
	case "picture":
		frame, err := s.Frame(ctx, &s.Viewer)
		return ".png", func(w io.Writer) error { return png.Encode(w, frame) }, err
	case "checkpoint":
		write, err = s.TakeCheckpoint(ctx)
		return ".ckpt", write, err
	case "run":
		status, err := s.Status(ctx)
		return "-run.json", func(w io.Writer) error { return app.WriteJSON(w, status) }, err
	case "receipts":
		receipts := s.Receipts()
		return "-receipts.json", func(w io.Writer) error { return app.WriteJSON(w, receipts) }, nil
	case "log":
		entries, err := s.Log(ctx)
		table := [][]string{{"step", "event"}}
		for _, entry := range entries {
			table = append(table, []string{strconv.Itoa(entry.Step), app.AsText(entry.Text)})
		}
		return "-log.csv", func(w io.Writer) error { return csv.NewWriter(w).WriteAll(table) }, err
	case "chart":
		history, names := s.history.copy(), s.Model().Charts()[chart]
		return "-" + chart + ".csv", func(w io.Writer) error { return history.writeCSV(w, names) }, nil
	}
	return "", nil, sim.BadInput(suggest.Unknown("download", what, []string{"picture", "checkpoint", "run", "receipts", "log", "chart"}))
}

// save sends a file to the browser. Nothing is written on this machine.
func (s *Session) save(w http.ResponseWriter, r *http.Request) {
	if what := r.PathValue("what"); what == "checkpoint" || what == "picture" {
		select {
		case s.saving <- struct{}{}:
			defer func() { <-s.saving }()
		default:
			sendJSON(w, nil, sim.Unavailable(errors.New("another download has not finished")))
			return
		}
	}
	var name string
	var write func(io.Writer) error
	err := s.Do(r.Context(), func(ctx context.Context) (err error) {
		name, write, err = s.take(ctx, r.PathValue("what"), r.URL.Query().Get("chart"))
		name = fmt.Sprint(s.Program().Name, "-", s.Steps(), name)
		return err
	})
	if err != nil {
		sendJSON(w, nil, err)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	_ = write(w) // a browser that has gone needs no file
}
