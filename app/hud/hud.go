// Package hud serves a live run to a browser: its picture, its receipts and a few controls.
package hud

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"image"
	"image/png"
	"io/fs"
	"net/http"
	"strconv"
	"time"

	"github.com/twinsim/twinsim/app"
	"github.com/twinsim/twinsim/sim"
)

//go:embed page/*.html page/*.css page/*.js
var page embed.FS

// Encode is how the HUD wants its pictures.
func Encode(frame *image.RGBA, _ bool) ([]byte, error) {
	var encoded bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, frame)
	return encoded.Bytes(), err
}

type api struct{ live *sim.Live }

// Handler serves the page and its API.
func Handler(live *sim.Live) http.Handler {
	a, mux := api{live}, http.NewServeMux()
	files, _ := fs.Sub(page, "page")
	mux.Handle("GET /", http.FileServerFS(files))
	mux.HandleFunc("GET /api/frame", a.frame)
	mux.Handle("GET /api/status", a.action(func(ctx context.Context, _ *http.Request) (any, error) { return live.Status(ctx) }))
	mux.Handle("GET /api/glance", a.action(a.glance))
	for name, control := range map[string]func(context.Context, *http.Request) error{
		"pause":          a.setPaused(true),
		"play":           a.setPaused(false),
		"step":           func(ctx context.Context, _ *http.Request) error { live.Paused = true; return live.Step(ctx, 1) },
		"reset":          func(ctx context.Context, _ *http.Request) error { live.Failure = nil; return live.Reset(ctx) },
		"backend/{name}": func(ctx context.Context, r *http.Request) error { return live.Switch(ctx, r.PathValue("name")) },
	} {
		mux.Handle("POST /api/"+name, a.action(func(ctx context.Context, r *http.Request) (any, error) {
			if err := control(ctx, r); err != nil {
				return nil, err
			}
			return a.glance(ctx, r)
		}))
	}
	return mux
}

func (a api) setPaused(paused bool) func(context.Context, *http.Request) error {
	return func(context.Context, *http.Request) error {
		a.live.Paused = paused
		return nil
	}
}

// glance is the status without the hash, which would cost a read of the whole state, and with the HUD's own state.
type glance struct {
	sim.Status
	Description string `json:"description"`
	Paused      bool   `json:"paused"`
	HasView     bool   `json:"has_view"`
	Failure     string `json:"failure,omitempty"`
}

func (a api) glance(ctx context.Context, _ *http.Request) (any, error) {
	g := glance{Status: a.live.Glance(), Description: a.live.Model().Description, Paused: a.live.Paused, HasView: true}
	observed, err := a.live.Observe(ctx)
	if g.Observables = sim.Finite(observed); err != nil || a.live.Failure != nil {
		g.Failure = cmp.Or(a.live.Failure, err).Error()
	}
	return g, nil
}

// action does something between two turns of the run, and sends the result from outside them.
func (a api) action(do func(context.Context, *http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var result any
		err := a.live.Do(r.Context(), func(ctx context.Context) (err error) {
			result, err = do(ctx, r)
			return err
		})
		if w.Header().Set("Content-Type", "application/json"); err != nil {
			w.WriteHeader([]int{1: http.StatusInternalServerError, 2: http.StatusBadRequest, 3: http.StatusConflict}[app.ExitStatus(err)])
			result = map[string]string{"error": err.Error()}
		}
		_ = json.NewEncoder(w).Encode(result) // a browser that has gone needs no answer
	}
}

func (a api) frame(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 15*time.Second)
	defer cancel()
	after, _ := strconv.Atoi(r.URL.Query().Get("after"))
	picture, err := a.live.PictureAfter(ctx, after)
	if err != nil {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	w.Header().Set("Content-Type", "image/png")
	w.Header().Set("Frame-Number", strconv.Itoa(picture.Number))
	w.Header().Set("Frame-Step", strconv.Itoa(picture.Step))
	_, _ = w.Write(picture.Bytes)
}
