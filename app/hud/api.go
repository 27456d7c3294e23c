package hud

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strconv"
	"time"

	"github.com/twinsim/twinsim/app"
	"github.com/twinsim/twinsim/sim"
)

//go:embed page/*.html page/*.css page/*.js page/ludus
var page embed.FS

const (
	mostCommandBytes = 64 << 10
	mostEditBytes    = 16 << 20
)

type nothing struct{}

func (s *Session) handler() http.Handler {
	mux := http.NewServeMux()
	files, _ := fs.Sub(page, "page")
	mux.Handle("GET /", http.FileServerFS(files))
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET /api/frame":       s.frame,
		"GET /api/status":      answer(s, 0, func(ctx context.Context, _ nothing) (any, error) { return s.Status(ctx) }),
		"GET /api/glance":      answer(s, 0, s.glance),
		"GET /api/model":       answer(s, 0, s.describe),
		"GET /api/history":     answer(s, 0, func(context.Context, nothing) (any, error) { return s.history.copy(), nil }),
		"GET /api/log":         answer(s, 0, func(ctx context.Context, _ nothing) (any, error) { return s.Log(ctx) }),
		"GET /api/save/{what}": s.save,
		"POST /api/inspect":    answer(s, mostCommandBytes, s.inspect),
		"POST /api/edit":       answer(s, mostEditBytes, s.edit),
		"POST /api/pace":       command(s, s.pace),
		"POST /api/reset":      command(s, s.reset),
		"POST /api/set":        command(s, s.set),
		"POST /api/camera":     command(s, s.move),
		"POST /api/resize":     command(s, s.resize),
		"POST /api/paint":      command(s, s.paint),
		"POST /api/backend":    command(s, s.switchBackend),
	} {
		mux.Handle(pattern, handler)
	}
	return mux
}

func sendJSON(w http.ResponseWriter, result any, err error) {
	if w.Header().Set("Content-Type", "application/json"); err != nil {
		status := []int{1: http.StatusInternalServerError, 2: http.StatusBadRequest, 3: http.StatusConflict}[app.ExitStatus(err)]
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			status = http.StatusRequestEntityTooLarge
		}
		w.WriteHeader(status)
		result = map[string]string{"error": err.Error()}
	}
	_ = json.NewEncoder(w).Encode(result) // a browser that has gone needs no answer
}

// answer does something between two turns of the run. It reads and writes outside them, so that no browser can hold the run up.
func answer[Request any](s *Session, mostBytes int64, do func(context.Context, Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request Request
		var result any
		decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, mostBytes))
		decoder.DisallowUnknownFields()
		err := decoder.Decode(&request)
		if err != nil && !errors.Is(err, io.EOF) {
			sendJSON(w, nil, sim.BadInput(fmt.Errorf("the request: %w", err)))
			return
		}
		err = s.Do(r.Context(), func(ctx context.Context) (err error) {
			result, err = do(ctx, request)
			return err
		})
		sendJSON(w, result, err)
	}
}

// command answers with how things stand afterwards.
func command[Request any](s *Session, do func(context.Context, Request) error) http.HandlerFunc {
	return answer(s, mostCommandBytes, func(ctx context.Context, request Request) (any, error) {
		if err := do(ctx, request); err != nil {
			return nil, err
		}
		return s.look(), nil
	})
}

func (s *Session) frame(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 15*time.Second)
	defer cancel()
	after, _ := strconv.Atoi(r.URL.Query().Get("after"))
	picture, err := s.PictureAfter(ctx, after)
	if err != nil {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	w.Header().Set("Content-Type", http.DetectContentType(picture.Bytes))
	w.Header().Set("Frame-Number", strconv.Itoa(picture.Number))
	w.Header().Set("Frame-Step", strconv.Itoa(picture.Step))
	_, _ = w.Write(picture.Bytes)
}
