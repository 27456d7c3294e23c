package model

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/twinsim/twinsim/internal/source"
)

// Bundle is the text of a model file and of its sources, by their names within it. Checkpoints and run records carry one.
type Bundle struct {
	File  string            `json:"file"`
	Texts map[string]string `json:"texts"`
}

// opener opens a file that a model names, and gives its name for messages.
type opener func(name string) (file io.ReadCloser, shown string, err error)

func (open opener) read(name string) (*source.File, error) {
	f, shown, err := open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return source.Read(shown, f)
}

func within(files fs.FS, folder string) opener {
	return func(name string) (io.ReadCloser, string, error) {
		f, err := files.Open(path.Join(folder, name))
		return f, path.Join(folder, name), err
	}
}

// Load reads a model from a file system, such as an embedded one.
func Load(files fs.FS, name string) (*Model, error) {
	return load(within(files, path.Dir(name)), path.Base(name))
}

// LoadFile reads a model from disk. The names of its sources are relative to its folder.
func LoadFile(file string) (*Model, error) {
	paths := map[string]string{}
	m, err := load(func(name string) (io.ReadCloser, string, error) {
		if paths[name] = filepath.FromSlash(strings.ReplaceAll(name, `\`, "/")); !filepath.IsAbs(paths[name]) {
			paths[name] = filepath.Join(filepath.Dir(file), paths[name])
		}
		f, err := os.Open(paths[name])
		return f, paths[name], err
	}, filepath.Base(file))
	if err != nil {
		return nil, err
	}
	m.Paths = paths
	return m, nil
}

// Load reads a model from the bundle alone.
func (b Bundle) Load() (*Model, error) {
	return load(func(name string) (io.ReadCloser, string, error) {
		text, ok := b.Texts[name]
		if !ok {
			return nil, name, errors.New("the text of " + name + " is missing")
		}
		return io.NopCloser(strings.NewReader(text)), name, nil
	}, b.File)
}
