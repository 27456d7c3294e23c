package gpu

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// maxArchiveBytes is several times the size of any release, and of the library within.
const maxArchiveBytes = 256 << 20

// releaseArchive is the address of the makers' own build for this system.
func releaseArchive() string {
	system := cmp.Or(map[string]string{"darwin": "macos"}[runtime.GOOS], runtime.GOOS)
	processor := cmp.Or(map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH], runtime.GOARCH)
	return fmt.Sprintf("https://github.com/gfx-rs/wgpu-native/releases/download/v%s.0/wgpu-%s-%s%s-release.zip",
		LibraryVersion, system, processor, map[string]string{"windows": "-msvc"}[system])
}

// Install puts wgpu-native in the user's cache and returns its path. from is a release archive or the
// library itself, as a file or a URL; if it is empty, a conda package manager is asked.
func Install(ctx context.Context, from string) (string, error) {
	path, err := cachedLibrary()
	if err != nil {
		return "", err
	}
	if from == "" && isFile(path) && verify(ctx, path) == nil {
		return path, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	staging, err := os.MkdirTemp(filepath.Dir(path), "staging")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(staging)
	var library []byte
	if from == "" {
		library, err = fromConda(ctx, filepath.Join(staging, "environment"))
	} else if library, err = fromArchive(ctx, from); err != nil {
		err = fmt.Errorf("%s: %w", from, err)
	}
	if err != nil {
		return "", err
	}
	candidate := filepath.Join(staging, libraryName)
	if err := os.WriteFile(candidate, library, 0o644); err != nil {
		return "", err
	}
	if err := verify(ctx, candidate); err != nil {
		return "", errors.New(strings.ReplaceAll(err.Error(), candidate, cmp.Or(from, "the package")))
	}
	return path, os.Rename(candidate, path)
}

func verify(ctx context.Context, library string) error {
	process, _, err := start(ctx, library)
	if err == nil {
		process.Close()
	}
	return err
}

func fromConda(ctx context.Context, prefix string) ([]byte, error) {
	failure := "found none of micromamba, mamba and conda"
	for _, manager := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(manager); err != nil {
			continue
		}
		output, err := exec.CommandContext(ctx, manager, "create", "--yes", "--quiet", "--no-deps", "--prefix", prefix,
			"--override-channels", "--channel", "conda-forge", "wgpu-native="+LibraryVersion).CombinedOutput()
		if err == nil {
			return readLibrary(os.DirFS(prefix))
		}
		failure = fmt.Sprintf("%s failed: %v\n%s", manager, err, bytes.TrimSpace(output))
		break
	}
	return nil, fmt.Errorf("%s\nTo use the makers' own build instead, run:\n  twinsim setup --from %s", failure, releaseArchive())
}

func readCapped(r io.ReadCloser, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data, err := io.ReadAll(io.LimitReader(r, maxArchiveBytes+1))
	if len(data) > maxArchiveBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxArchiveBytes>>20)
	}
	return data, err
}

func readLibrary(files fs.FS) ([]byte, error) {
	for _, folder := range []string{"", "*/", "*/*/"} {
		if matches, _ := fs.Glob(files, folder+libraryName); matches != nil {
			return readCapped(files.Open(matches[0]))
		}
	}
	return nil, fmt.Errorf("it holds no %s", libraryName)
}

func openSource(ctx context.Context, from string) (io.ReadCloser, error) {
	if !strings.HasPrefix(from, "https://") && !strings.HasPrefix(from, "http://") {
		return os.Open(from)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, from, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.Join(errors.New("the server answered "+response.Status), response.Body.Close())
	}
	return response.Body, nil
}

func fromArchive(ctx context.Context, from string) ([]byte, error) {
	data, err := readCapped(openSource(ctx, from))
	if err != nil || filepath.Ext(from) == filepath.Ext(libraryName) {
		return data, err
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	return readLibrary(archive)
}
