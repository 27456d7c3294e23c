package hud

import (
	"context"
	"encoding/json"
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/twinsim/twinsim/internal/testbed"
	"github.com/twinsim/twinsim/sim"
)

func serve(t *testing.T) string {
	live, server := sim.NewLive(testbed.Run(t, "grayscott", 0, sim.Options{Params: testbed.Params{"size": 64}}), Encode), testbed.Must(Listen("0"))
	server.Serve(live)
	ended := make(chan error)
	go func() { ended <- live.Play(t.Context(), func(context.Context) error { return nil }) }()
	t.Cleanup(func() {
		assert.NoError(t, <-ended)
		server.Close()
	})
	return server.URL
}

func TestStatusHasTheHashOfTheUnwatchedRun(t *testing.T) {
	address := serve(t)
	require.Regexp(t, `^http://127\.0\.0\.1:\d+/$`, address)
	var status sim.Status
	for _, path := range []string{"api/frame", "api/frame?after=1", "api/status"} {
		response, err := http.Get(address + path)
		require.NoError(t, err)
		if require.Equal(t, http.StatusOK, response.StatusCode); path == "api/status" {
			require.NoError(t, json.NewDecoder(response.Body).Decode(&status))
		}
		require.NoError(t, response.Body.Close())
	}
	assert.Equal(t, testbed.Hash(t, testbed.Run(t, "grayscott", status.Steps, sim.Options{Params: testbed.Params{"size": 64}})), status.Hash)
}

func TestGuard(t *testing.T) {
	for _, c := range []struct {
		token, url, origin string
		want               int
	}{
		{"", "http://localhost:9999/", "http://localhost:9999", 200}, {"", "http://[::1]:1/", "", 200},
		{"", "http://rebound.test:8642/", "", 403}, {"", "http://localhost:9999/", "http://other.test", 403},
		{"secret", "http://node.test/?token=secret", "", 200}, {"secret", "http://node.test/?token=guess", "", 401}, {"secret", "http://localhost/", "", 401},
	} {
		request, response := httptest.NewRequest(http.MethodPost, c.url, nil), httptest.NewRecorder()
		request.Header.Set("Origin", c.origin)
		guard(c.token, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})).ServeHTTP(response, request)
		assert.Equal(t, c.want, response.Code, c)
	}
}

var screenshot = flag.String("screenshot", "", "save the page as this file")

func TestControlsInABrowser(t *testing.T) {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		testbed.Lacking(t, err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(browser), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	defer closeBrowser()
	ctx, closePage := chromedp.NewContext(ctx)
	defer closePage()
	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(1280, 860), chromedp.Navigate(serve(t))))
	after := func(button, condition string) {
		require.NoError(t, chromedp.Do(ctx, chromedp.Click(button)))
		for !testbed.Must(chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))) {
			time.Sleep(20 * time.Millisecond)
		}
	}
	after("#model", "picture.dataset.step > 500 && candidates.textContent.includes('cpu · running')")
	after("#pause", "pause.textContent == 'Play'")
	after("#reset", "steps.textContent == '0' && picture.dataset.step == '0'")
	after("#step", "steps.textContent == '1' && picture.dataset.step == '1'")
	after("[value=ref]", "decision.textContent.includes('ref: switched by hand') && steps.textContent == '1'")
	if testbed.GPUs()[0].Missing == nil {
		after("[value=gpu]", "candidates.textContent.includes('gpu · running') && candidates.textContent.includes('Parity passed')")
	}
	after("#pause", "picture.dataset.step > 1500 && error.hidden")
	if *screenshot != "" {
		require.NoError(t, os.WriteFile(*screenshot, testbed.Must(chromedp.Run(ctx, chromedp.CaptureScreenshot())), 0o600))
	}
}
