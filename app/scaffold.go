package app

import (
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/twinsim/twinsim/sim"
)

//go:embed template
var template embed.FS

// NewModel writes a working model into a folder of its name, and returns its files.
func NewModel(folder string) (files []string, err error) {
	folder = strings.TrimSuffix(filepath.Clean(folder), ".toml")
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	for _, extension := range []string{".toml", ".wgsl"} {
		if files = append(files, filepath.Join(folder, filepath.Base(absolute)+extension)); exists(files[len(files)-1]) {
			return nil, sim.BadInput(fmt.Errorf("%s exists already", files[len(files)-1]))
		}
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, sim.BadInput(err)
	}
	for _, name := range files {
		text, _ := template.ReadFile("template/model" + filepath.Ext(name))
		if err := os.WriteFile(name, text, 0o666); err != nil {
			return nil, err
		}
	}
	return files, nil
}
