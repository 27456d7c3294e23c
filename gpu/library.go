package gpu

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/twinsim/twinsim/gpu/internal/webgpu"
)

// LibraryVariable, when set, is the only place where wgpu-native is looked for.
const LibraryVariable = "TWINSIM_WGPU_LIB"

// LibraryVersion is the release of wgpu-native that twinsim needs.
const LibraryVersion = webgpu.Version

var libraryName = cmp.Or(map[string]string{"darwin": "libwgpu_native.dylib", "windows": "wgpu_native.dll"}[runtime.GOOS], "libwgpu_native.so")

func cachedLibrary() (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "twinsim", "wgpu-native-"+LibraryVersion, libraryName), err
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// FindLibrary looks for wgpu-native beside the executable, then in the user's cache.
func FindLibrary() (string, error) {
	if path, set := os.LookupEnv(LibraryVariable); set {
		if !isFile(path) {
			return "", fmt.Errorf("%s is %q, which is no file; correct it, or unset it and run `twinsim setup`", LibraryVariable, path)
		}
		return filepath.Abs(path)
	}
	if executable, err := os.Executable(); err == nil && isFile(filepath.Join(filepath.Dir(executable), libraryName)) {
		return filepath.Join(filepath.Dir(executable), libraryName), nil
	}
	if path, err := cachedLibrary(); err == nil && isFile(path) {
		return path, nil
	}
	return "", fmt.Errorf("wgpu-native %s is not installed; run `twinsim setup`", LibraryVersion)
}
